"""What a job needs that the container action lacks, as far as its file and the scripts that it calls show."""

import re
from collections.abc import Collection, Iterator, Sequence

from firstbad.errors import FirstbadError
from firstbad.report.messages.init import HostNeed
from firstbad.text import decode
from firstbad.workflow.expressions.template import fill_text
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.commands import commands, started_commands
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.publishing import publishing
from firstbad.workflow.steps.ranges import default_range, may_run
from firstbad.workflow.syntax.model import StepDefinition, mapping

Need = tuple[HostNeed, str]

_HOSTED_LABEL = re.compile(r"(?i)ubuntu|windows|macos|\ue000|\$\{\{")
_DOCKER = re.compile(r"(?:docker|docker-compose|podman|cross|cibuildwheel|kind|k3d|minikube|act)(?: |$)")
# The container action installs system packages for tested code. Making room on the disk is needless there.
_SUDO_NOT_NEEDED = re.compile(
    r"sudo(?: -\w+| \w+=\S*| env)* (?:apt(?:-get)?(?: -\S+| \S+=\S+)* (?:install(?!.*\.deb)|update|clean|upgrade)"
    r"|rm -\w*f|pip3? |npm |python3? -m pip)"
)
_CALLS_SUDO = re.compile(r"playwright install(?:-deps| .*--with-deps)|snap install")
_RUNNER_SOFTWARE = re.compile(
    r"(?:service|brew|sdkmanager|cypress run|karma|wdio|g(?:cc|\+\+|fortran)-(?!14)\d+|clang[\w+-]*-(?!19)\d+)(?= |$)"
)
_RUNNER_FOLDERS = re.compile(
    r"\$\{?(?:CONDA|ANDROID_\w+|VCPKG_INSTALLATION_ROOT|CHROMEWEBDRIVER|JAVA_HOME_\d+\w*)\b"
)
_DOCKER_ACTIONS = re.compile(
    r"docker/(?!login|metadata)|helm/kind-action|.*/setup-(?:kind|minikube|k3d)|pypa/cibuildwheel|uraimo/run-on-arch"
    r"|supercharge/|.*compose-action|addnab/docker-run|devcontainers/ci|pyo3/maturin-action|localstack/"
)
_ROOT_ACTIONS = re.compile(
    r"ruby/setup-ruby|shivammathur/setup-php|erlef/setup-beam|actions/setup-dotnet|haskell(?:-actions|/actions)/setup"
    r"|r-lib/actions/setup-r|ocaml/setup-ocaml|.*/(?:install-nix|nix-installer|nix-quick-install|setup-swift|setup-lxd)"
    r"|conda-incubator/setup-miniconda|browser-actions/|nanasess/setup-chromedriver|cypress-io/|.*android|vmactions/"
    r"|cross-platform-actions/|awalsh128/cache-apt-pkgs|ankane/setup-|ikalnytskyi/action-setup-postgres|homebrew/"
    r"|egor-tensin/setup-|aminya/setup-cpp|taiki-e/setup-cross-toolchain|.*/setup-(?:mysql|postgresql|texlive)"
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


def steps_need(leg: Leg, runner_programs: Collection[str], last: int | None = None) -> Need | None:
    """Of the steps up to `last`, or to the last check. Only the runner has `runner_programs`."""
    data = leg.job.data
    for container in (data.get("container"), *mapping(data.get("services")).values()):
        if found := _REACHES_HOST.search(to_text(mapping(container).get("options"))):
            return HostNeed.SERVICE, found[0]
    if data.get("container"):  # Its steps run as root in that image, under either action.
        return None
    whole = default_range(leg.job.steps, leg.name_scope)
    last = whole.last if last is None else last
    own = [step for step in whole.steps[: last + 1 or None] if may_run(step, leg.name_scope)]
    inner = [
        each
        for step in own
        for each in step.inner_steps
        if not re.search(r"(?i)windows|macos", each.text("if"))
    ]
    steps = [with_known_values(step, leg.name_scope) for step in (*own, *inner) if not publishing(step)]
    return next(_needs(leg, steps, runner_programs), None)


def needs_root(step: StepDefinition) -> bool:
    """Whether it uses an action that is built for the runner: it calls `sudo`, or takes Ubuntu for granted."""
    return not step.is_local and bool(_ROOT_ACTIONS.match(step.action))


def _needs(leg: Leg, steps: Sequence[StepDefinition], runner_programs: Collection[str]) -> Iterator[Need]:
    for step in steps:
        yield from _action_needs(leg, step) if step.uses else _script_needs(step.run, runner_programs)
        if step.text("shell").startswith("pwsh"):
            yield HostNeed.SOFTWARE, "pwsh"
    for step in steps:
        for called in called_scripts(step):
            # A script that also serves developers mentions `brew` and the like for their machines.
            yield from (need for need in _script_needs(called.text, runner_programs) if need[1] != "brew")
    uses_cargo = any(re.search(r"\bcargo\b", step.run) for step in steps)
    if uses_cargo and (channel := _CHANNEL.search(_default_toolchain(leg))):
        yield HostNeed.RUST, channel[1]


def _action_needs(leg: Leg, step: StepDefinition) -> Iterator[Need]:
    if step.is_local:
        return
    if _DOCKER_ACTIONS.match(step.action):
        yield HostNeed.DOCKER, step.action
    if needs_root(step):
        yield HostNeed.ACTION, step.action
    if re.search(r"rust|actions-rs/toolchain", step.action):
        asked = [step.inputs.get(name) for name in ("toolchain", "rust-version", "channel")]
        text = " ".join(_filled(leg, each) for each in asked).strip() or step.uses.partition("@")[2]
        if channel := _CHANNEL.search(text):
            yield HostNeed.RUST, channel[1]


def _script_needs(script: str, runner_programs: Collection[str]) -> Iterator[Need]:
    for command in started_commands(script):
        if command.startswith("sudo ") and not _SUDO_NOT_NEEDED.match(command):
            yield HostNeed.ROOT, command
    for command in commands(script):
        program = command.partition(" ")[0]
        if _DOCKER.match(command):
            yield HostNeed.DOCKER, command
        elif _CALLS_SUDO.search(command):
            yield HostNeed.ROOT, command
        elif (picks := _PICKS_RUST.match(command)) and (channel := _CHANNEL.search(picks[0])):
            yield HostNeed.RUST, channel[1]
        elif program in runner_programs or _RUNNER_SOFTWARE.match(command):
            yield HostNeed.SOFTWARE, program
    if folder := _RUNNER_FOLDERS.search(script):
        yield HostNeed.SOFTWARE, folder[0].replace("{", "")


def _default_toolchain(leg: Leg) -> str:
    if chosen := leg.name_scope.contexts["env"].get("RUSTUP_TOOLCHAIN"):
        return str(chosen)
    texts = (decode(leg.workflow.read(name) or b"") for name in ("rust-toolchain.toml", "rust-toolchain"))
    return re.sub(r"#.*", "", "\n".join(texts))


def _filled(leg: Leg, value: object) -> str:
    try:
        return fill_text(value, leg.name_scope)
    except FirstbadError:
        return ""
