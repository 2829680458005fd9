"""What a job needs that the container action lacks, as far as its file and the scripts that it calls show."""

import re
from collections.abc import Collection, Iterator, Sequence

from firstbad.errors import FirstbadError
from firstbad.report.messages.init import HostNeed
from firstbad.text import decode
from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill_text
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.command_roles import command_roles
from firstbad.workflow.steps.commands import commands, started_commands
from firstbad.workflow.steps.publishing import publishing
from firstbad.workflow.steps.ranges import default_range, may_run
from firstbad.workflow.steps.roles import Role
from firstbad.workflow.steps.root_commands import may_work_without_root, works_without_root
from firstbad.workflow.steps.sure_lines import possible_lines, sure_lines, with_constants
from firstbad.workflow.syntax.model import StepDefinition, mapping

Need = tuple[HostNeed, str]
_PREFERRED = (
    HostNeed.RUST,
    HostNeed.VERSIONS,
)  # The container can replay such a job, and the host does so better.

_HOSTED_LABEL = re.compile(r"(?i)ubuntu|windows|macos|\ue000|\$\{\{")
_DOCKER = re.compile(r"(?:docker|docker-compose|podman|cross|cibuildwheel|kind|k3d|minikube|act)(?: |$)")
_CALLS_SUDO = re.compile(r"playwright install(?:-deps| .*--with-deps)|snap install")
# The versions that Debian 13 lacks.
_COMPILER = r"(?:g(?:cc|\+\+|fortran)-(?!1[2-4])|clang[a-z+-]*-(?!1[7-9]))\d+(?![\w])"
_RUNNER_SOFTWARE = re.compile(rf"(?:service|brew|sdkmanager|cypress run|karma|wdio|{_COMPILER})(?= |$)")
_INSTALLS_COMPILER = re.compile(rf"apt(?:-get)? (?:.* )?install (?:.* )?({_COMPILER})")
_PICKS_COMPILER = re.compile(rf"""(?:\b(?:CC|CXX|FC)|_COMPILER)=["']?(?:/usr/bin/)?({_COMPILER})""")
_RUNNER_FOLDERS = re.compile(
    r"\$\{?(?:ANDROID_\w+|VCPKG_INSTALLATION_ROOT|CHROMEWEBDRIVER|JAVA_HOME_\d+\w*)\b|/opt/hostedtoolcache"
)
_DOCKER_ACTIONS = re.compile(
    r"docker/(?!login|metadata)|helm/kind-action|.*/setup-(?:kind|minikube|k3d)|pypa/cibuildwheel|uraimo/run-on-arch"
    r"|supercharge/|.*compose-action|addnab/docker-run|devcontainers/ci|pyo3/maturin-action|localstack/"
    r"|google/(?:oss-fuzz|clusterfuzzlite)/"
)
_ROOT_ACTIONS = re.compile(
    r"haskell(?:-actions|/actions)/setup|r-lib/actions/setup-r|ocaml/setup-ocaml|.*/(?:install-nix|nix-installer|nix-quick-install|setup-swift|setup-lxd)"
    r"|browser-actions/|nanasess/setup-chromedriver|cypress-io/|.*android|vmactions/"
    r"|cross-platform-actions/|ankane/setup-|ikalnytskyi/action-setup-postgres|homebrew/|ruby/setup-ruby-pkgs"
    r"|egor-tensin/setup-|aminya/setup-cpp|taiki-e/setup-cross-toolchain|.*/setup-(?:mysql|postgresql|texlive)"
)
_PHP = "shivammathur/setup-php"
# The container has some of their versions, and none that these patterns match.
_LANGUAGE_ACTIONS = {
    "ruby/setup-ruby": ("Ruby", "ruby-version", re.compile(r"jruby|truffleruby|head|debug|asan")),
    _PHP: ("PHP", "php-version", re.compile(r"nightly|master|^[57]\.")),
}
# These often do without what they seem to need.
_MAY_DO_WITHOUT = re.compile(
    r"pyo3/maturin-action|browser-actions/|cypress|karma|wdio|playwright|cibuildwheel .*--print|.* (?:--)?version$"
)
_CHANNEL = re.compile(r"\b(nightly|beta)\b")
_PICKS_RUST = re.compile(
    r"(?:cargo|rustc|rustdoc) \+\S+|rustup (?:toolchain|default|override|update|install|run) .*"
)
_REACHES_HOST = re.compile(r"--(?:privileged|cap-add|device|(?:pid|network|ipc)[= ]host)")


def runner_need(leg: Leg) -> Need | None:
    """Why the job does not run on the usual hosted Linux machine."""
    labels = " ".join(leg.labels).lower()
    if leg.system not in (None, "Linux"):
        return HostNeed.SYSTEM, leg.system or ""
    if "self-hosted" in labels or (labels and not _HOSTED_LABEL.search(labels)):
        return HostNeed.SELF_HOSTED, ""
    return (HostNeed.ARCHITECTURE, "") if re.search(r"\barm(?:64)?\b|aarch64", labels) else None


def steps_need(leg: Leg, runner_programs: Collection[str]) -> Need | None:
    """Of the steps up to the last check. Only the runner has `runner_programs`."""
    data = leg.job.data
    for container in (data.get("container"), *mapping(data.get("services")).values()):
        if found := _REACHES_HOST.search(to_text(mapping(container).get("options"))):
            return HostNeed.SERVICE, found[0]
    if data.get("container"):  # Its steps run as root in that image, under either action.
        return None
    whole = default_range(leg.job.steps, leg.name_scope)
    own = [step for step in whole.steps[: whole.last + 1 or None] if may_run(step, leg.name_scope)]
    inner = [
        each
        for step in own
        for each in step.inner_steps
        if not re.search(r"(?i)windows|macos", each.text("if"))
    ]
    scope, steps = leg.name_scope, []
    for step in (step for step in (*own, *inner) if not publishing(step)):
        steps.append(possible_lines(step, scope))
        scope = with_constants(scope, [(step, scope, True)])
    return next(_needs(leg, steps, runner_programs), None)


def needs_root(step: StepDefinition) -> bool:
    """Whether it uses an action that is built for the runner: it calls `sudo`, or takes Ubuntu for granted."""
    return not step.is_local and bool(_ROOT_ACTIONS.match(step.action))


def has_fewer_versions(step: StepDefinition) -> bool:
    """Whether it sets up a language with an action that needs root, so that the container has a stand-in."""
    return step.action in _LANGUAGE_ACTIONS


def php_distance(step: StepDefinition, scope: Scope) -> int:
    """How far its PHP is from what can be had without root: Debian and conda-forge have 8.4 and later."""
    version = _filled(scope, step.inputs.get("php-version")) if step.action == _PHP else ""
    return 2 if re.match(r"[57]\.", version) else int(bool(re.match(r"8\.[0-3]\b", version)))


def step_needs(
    step: StepDefinition, scope: Scope, runner_programs: Collection[str], earlier: Sequence[StepDefinition]
) -> Iterator[Need]:
    """All that it may need, itself or through the files that it calls, and that no earlier step installs."""
    needs = [*(_action_needs(step, scope) if step.uses else _script_needs(step.run, runner_programs))]
    for called in called_scripts(step):
        # A script that also serves developers mentions `brew` and the like for their machines.
        needs += [need for need in _script_needs(called.text, runner_programs) if need[1] != "brew"]
    if command_roles(step.run) & {Role.BUILD, Role.TEST}:
        settings = (f"{name}={value}" for name, value in mapping(step.data.get("env")).items())
        needs += [
            (HostNeed.SOFTWARE, name) for name in _PICKS_COMPILER.findall(" ".join((step.run, *settings)))
        ]
    before = "\n".join(f"{each.uses} {each.inputs} {each.run}" for each in (*earlier, step)) if needs else ""
    for kind, subject in needs:
        installs = rf"(?i)(?:install|setup|download|curl|wget)\b.*{re.escape(subject.lstrip('$'))}"
        if not (kind is HostNeed.SOFTWARE and re.search(installs, before)):
            yield kind, subject


def certain_need(
    step: StepDefinition, scope: Scope, runner_programs: Collection[str], earlier: Sequence[StepDefinition]
) -> Need | None:
    """One without which the step is sure to fail. `step` has the lines that may run."""
    needs = step_needs(sure_lines(step), scope, runner_programs, (*earlier, step))
    return next((need for need in needs if not _may_do_without(*need)), None)


def _may_do_without(kind: HostNeed, subject: str) -> bool:
    return kind in _PREFERRED or bool(_MAY_DO_WITHOUT.match(subject)) or may_work_without_root(subject)


def _needs(leg: Leg, steps: Sequence[StepDefinition], runner_programs: Collection[str]) -> Iterator[Need]:
    found = [
        need
        for at, step in enumerate(steps)
        for need in step_needs(step, leg.name_scope, runner_programs, steps[:at])
    ]
    yield from sorted(found, key=lambda need: need[0] in _PREFERRED)
    uses_cargo = any(re.search(r"\bcargo\b", step.run) for step in steps)
    if uses_cargo and (channel := _CHANNEL.search(_default_toolchain(leg))):
        yield HostNeed.RUST, channel[1]


def _action_needs(step: StepDefinition, scope: Scope) -> Iterator[Need]:
    if step.is_local:
        return
    if _DOCKER_ACTIONS.match(step.action):
        yield HostNeed.DOCKER, step.action
    if needs_root(step):
        yield HostNeed.ACTION, step.action
    if has_fewer_versions(step):
        language, name, only_there = _LANGUAGE_ACTIONS[step.action]
        version = _filled(scope, step.inputs.get(name))
        yield (
            (HostNeed.BUILD, f"{language} {version}")
            if only_there.search(version)
            else (HostNeed.VERSIONS, language)
        )
    if re.search(r"rust|actions-rs/toolchain", step.action):
        asked = [step.inputs.get(name) for name in ("toolchain", "rust-version", "channel")]
        text = " ".join(_filled(scope, each) for each in asked).strip() or step.uses.partition("@")[2]
        if channel := _CHANNEL.search(text):
            yield HostNeed.RUST, channel[1]


def _script_needs(script: str, runner_programs: Collection[str]) -> Iterator[Need]:
    for command in started_commands(script):
        if command.startswith("sudo ") and not works_without_root(command):
            yield HostNeed.ROOT, command
    for command in commands(script):
        program = command.partition(" ")[0]
        if _DOCKER.match(command):
            yield HostNeed.DOCKER, command
        elif _CALLS_SUDO.search(command):
            yield HostNeed.ROOT, command
        elif (picks := _PICKS_RUST.match(command)) and (channel := _CHANNEL.search(picks[0])):
            yield HostNeed.RUST, channel[1]
        elif compiler := _INSTALLS_COMPILER.match(command):
            yield HostNeed.BUILD, compiler[1]
        elif program in runner_programs or _RUNNER_SOFTWARE.match(command):
            yield HostNeed.SOFTWARE, program
    if folder := _RUNNER_FOLDERS.search(re.sub(r"\b(?:rm|du|echo) .*", "", script)):
        yield HostNeed.SOFTWARE, folder[0].replace("{", "")


def _default_toolchain(leg: Leg) -> str:
    if chosen := leg.name_scope.contexts["env"].get("RUSTUP_TOOLCHAIN"):
        return str(chosen)
    texts = (decode(leg.workflow.read(name) or b"") for name in ("rust-toolchain.toml", "rust-toolchain"))
    return re.sub(r"#.*", "", "\n".join(texts))


def _filled(scope: Scope, value: object) -> str:
    try:
        return fill_text(value, scope)
    except FirstbadError:
        return ""
