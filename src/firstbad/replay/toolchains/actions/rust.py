"""Stand-ins for the actions that choose a Rust toolchain: through rustup where it is, else conda-forge."""

import contextlib
import os
import re
import shlex
import shutil
from pathlib import Path

from firstbad.replay.toolchains.launchers import beside, on_path, write_script
from firstbad.replay.toolchains.setup_step import LACKED, WINDOWS, Provided, SetupStep
from firstbad.replay.toolchains.tools import (
    Installation,
    Tool,
    find,
    find_installed,
    install_packages,
    release_in_ci,
)
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import NEWEST, dotted, version_in, version_range
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem
from firstbad.text import decode

TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
_PROGRAMS = ("cargo", "cargo-clippy", "cargo-fmt", "clippy-driver", "rustc", "rustdoc", "rustfmt")

# Steps often call rustup only to make sure of the toolchain that they already have.
_RUSTUP = """for word; do
  case $word in
    {names}) ;;
    stable|beta*|nightly*|[0-9]*.[0-9]*)
      echo "{refusal}" >&2; true 2>/dev/null > {mark}; exit 1 ;;
  esac
done
case $1 in
  run) shift 2; exec "$@" ;;
  which) for word; do :; done; command -v "$word" ;;
  *) rustc --version ;;
esac"""
_PROXY = 'case $1 in +*) rustup default "${{1#+}}" >/dev/null || exit; shift ;; esac\nexec {program} "$@"'


def _parse(program: Path, output: str) -> Installation | None:
    """rustup's proxy is no fixed version: it obeys each commit's toolchain file."""
    version = version_in(output)
    is_proxy = any(program.samefile(rustup) for rustup in beside(program, "rustup"))
    return Installation(program, version) if version and not is_proxy and "nightly" not in output else None


RUST = Tool(
    "Rust",
    ("rustc",),
    "rust",
    parse=_parse,
    manager_folders=("$RUSTUP_HOME/toolchains/*", ".rustup/toolchains/*"),
    log_name="rust",
)


def image_rustup() -> Provided:
    """Our image has rustup and its proxies off PATH: with no toolchain, they would hide a missing `cargo`."""
    folder = os.environ.get("FIRSTBAD_RUSTUP", "")
    return Provided((folder,) if folder and os.path.exists(f"{folder}/rustup") else ())


def private_rustup(step: SetupStep, home: Path, will_change: bool) -> dict[str, str]:
    """A RUSTUP_HOME whose default and overrides are this install's, and whose toolchains are the search's."""
    real = Path(step.run.env.get("RUSTUP_HOME") or Path.home() / ".rustup")
    has_own = os.path.isdir(real / "toolchains")
    if not (has_own or image_rustup().path):
        return {}
    if WINDOWS:  # Links need a privilege there.
        return {"RUSTUP_HOME": str(real)}

    def link_toolchains() -> Path:
        shared = step.shared_folder("rustup")
        for toolchain in (real / "toolchains").iterdir() if has_own else ():
            (shared / toolchain.name).symlink_to(toolchain)
            if will_change:
                _replace_link(step, shared / toolchain.name)
        return shared

    private = home / ".rustup"
    private.mkdir()
    (private / "toolchains").symlink_to(step.once("rustup", link_toolchains))
    settings = real / "settings.toml"
    kept = decode(settings.read_bytes()) if settings.is_file() else 'version = "12"\n'
    kept = re.sub(r"(?m)^auto_self_update.*\n?", "", kept)
    (private / "settings.toml").write_bytes(f'auto_self_update = "disable"\n{kept}'.encode())
    return {"RUSTUP_HOME": str(private)}


def _replace_link(step: SetupStep, toolchain: Path) -> None:
    """Before rustup changes a toolchain on someone's own machine, put a copy in place of our link."""
    ours = toolchain.parent.resolve().is_relative_to(step.run.cache.resolve())  # A job may set RUSTUP_HOME.
    if step.shared.on_runner or not ours or not toolchain.is_symlink():
        return
    copy = step.shared_folder("toolchain") / toolchain.name
    shutil.copytree(
        toolchain, copy, symlinks=True, ignore=shutil.ignore_patterns("html"), copy_function=_link_or_copy
    )
    toolchain.unlink()
    copy.rename(toolchain)


def _link_or_copy(source: str, target: str) -> None:
    """rustup replaces a toolchain's files, but rewrites its own records in lib/rustlib."""
    if Path(source).parent.name != "rustlib":
        with contextlib.suppress(OSError):
            return os.link(source, target)
    shutil.copy2(source, target)
    return None


def setup_rust(step: SetupStep) -> Provided:
    """dtolnay/rust-toolchain and its kin. The ref names the toolchain, unless it is `master` or `v1`."""
    by_ref = step.ref if re.match(r"stable|beta|nightly|[0-9]+\.[0-9]", step.ref) else ""
    by_ref = "nightly" if step.ref in ("clippy", "miri") else by_ref
    *others, name = (part.strip() for part in (step.input("toolchain", "rust-version") or by_ref).split(","))
    in_file = [found for file in TOOLCHAIN_FILES for found in read_versions(step.workspace, file, "rust")]
    # To rustup, a commit's toolchain file outranks the default that the action sets, but not an override.
    override = bool(name) and step.boolean("override")
    name = _plain_name(step, name if override else next(iter(in_file), name or "stable"))
    components = step.listed("components") + [step.ref] * (step.ref in ("clippy", "miri"))
    if image_rustup().path and (not step.ref or name == "stable"):
        components += ["clippy", "rustfmt"]  # The runner's own toolchain has them, so jobs seldom ask.
    targets = step.listed("targets", "target")
    # Of `nightly,stable` the last is the default. Without rustup, the others matter only once they are called.
    for other in others:
        _with_rustup(step, _plain_name(step, other), components, targets, override)
    provided = _with_rustup(step, _as_in_ci(step, name), components, targets, override)
    provided = provided or _without_rustup(step, name, targets)
    defaults = {} if "CARGO_INCREMENTAL" in step.env else {"CARGO_INCREMENTAL": "0"}
    return provided.then(Provided(env=defaults, outputs={"name": name, "cachekey": name, "rustc_hash": name}))


def setup_rust_strictly(step: SetupStep) -> Provided:
    """actions-rust-lang/setup-rust-toolchain overrides by default, and turns warnings into errors."""
    flags = step.inputs.get("rustflags", "-D warnings")
    provided = setup_rust(step.with_inputs({"override": "true", **step.inputs}))
    return provided.then(Provided(env={"RUSTFLAGS": flags} if flags and "RUSTFLAGS" not in step.env else {}))


def _as_in_ci(step: SetupStep, name: str) -> str:
    """The release that `stable` was in CI, unless it is the same here."""
    logged = step.shared.ci.logged.toolchains.get(RUST.log_name, "")
    if name in ("nightly", "beta") and name in logged:
        step.report(ToolNote.NIGHTLY.format(name, logged))
    if name != "stable" or not (release := release_in_ci(step, RUST, NEWEST)):
        return name
    here = find_installed(step, RUST, release.first_numbers())
    return name if here and here.program.parent.parent.name.startswith(name) else dotted(release.version)


def _plain_name(step: SetupStep, name: str) -> str:
    relative = re.fullmatch(r"stable (?:minus )?([0-9]{1,3}) (release|week|month|year)s?(?: ago)?", name)
    if relative and (release := release_in_ci(step, RUST, NEWEST)):
        return dotted(release.version)
    if relative:
        weeks = int(relative[1]) * {"release": 6, "week": 1, "month": 4.35, "year": 52.2}[relative[2]]
        return f"1.{find(step, RUST, NEWEST).version[1] - round(weeks / 6)}"
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ToolProblem.NOT_A_RUST_TOOLCHAIN.reason(name[:60])
    return name


def _with_rustup(
    step: SetupStep, name: str, components: list[str], targets: list[str], override: bool
) -> Provided | None:
    proxies = image_rustup()
    step = step.after(proxies)
    if step.in_container or "RUSTUP_HOME" not in step.env or not step.which("rustup"):
        return None
    toolchains = Path(step.env["RUSTUP_HOME"], "toolchains")

    def install() -> bool:
        # After the name comes the host's triple, not a date.
        present = [path for path in toolchains.iterdir() if re.fullmatch(rf"{name}(-[a-z].*)?", path.name)]
        if present and _has_parts(present[0], components, targets):
            return True
        if WINDOWS and not step.shared.on_runner:
            return False
        for toolchain in present:
            _replace_link(step, toolchain)
        extras = [*(f"--component={part}" for part in components), *(f"--target={t}" for t in targets)]
        command = ("rustup", "toolchain", "install", name, "--profile=minimal", "--no-self-update")
        return step.execute(*command, *extras).code == 0

    if not step.once(("rustup", name, *components, *targets), install):
        return None
    if override or WINDOWS:
        return proxies.then(Provided(env={"RUSTUP_TOOLCHAIN": name}))
    step.check(SetupTask.CHOOSE_RUST, name, "rustup", "default", name)
    return proxies


def _without_rustup(step: SetupStep, name: str, targets: list[str]) -> Provided:
    if name.startswith(("nightly", "beta")):
        raise ToolProblem.NEEDS_RUSTUP.unobtainable(name)
    rust = find(step, RUST, NEWEST if name.startswith("stable") else version_range("Rust", name))
    if missing := [target for target in targets if not _has_parts(rust.program.parent.parent, [], [target])]:
        specs = [f"rust =={dotted(rust.version)}", *(f"rust-std-{target}" for target in missing)]
        if not (prefix := install_packages(step, specs)):
            raise ToolProblem.NO_RUST_TARGET.unobtainable(name, ", ".join(missing))
        rust = Installation(prefix / "bin" / rust.program.name, rust.version, prefix)
    return _with_proxies(step, rust, name)


def _has_parts(toolchain: Path, components: list[str], targets: list[str]) -> bool:
    rustlib = toolchain / "lib/rustlib"
    has_components = all(any(rustlib.glob(f"manifest-{part}*")) for part in components)
    return has_components and all((rustlib / target).exists() for target in targets)


def default_rust(step: SetupStep) -> Provided:
    """What a runner has before any step asks: the commit's toolchain file, or stable."""
    if any((step.workspace / file).exists() for file in TOOLCHAIN_FILES) or release_in_ci(step, RUST):
        return Provided(setup_rust(step).path)
    if image_rustup().path and (provided := _with_rustup(step, "stable", ["clippy", "rustfmt"], [], False)):
        return provided
    return Provided() if step.which("cargo") else _with_proxies(step, find(step, RUST), "stable")


def _with_proxies(step: SetupStep, rust: Installation, name: str) -> Provided:
    programs = beside(rust.program, *_PROGRAMS)
    if WINDOWS:
        return on_path(step, programs)
    folder = step.private_folder("rust")
    names = "|".join(map(shlex.quote, (name, dotted(rust.version), dotted(rust.version[:2]))))
    mark = shlex.quote(str(step.run.state / LACKED / "rustup"))
    write_script(
        folder / "rustup", _RUSTUP.format(names=names, mark=mark, refusal=ToolNote.NO_RUSTUP.format("$word"))
    )
    for program in programs:
        write_script(folder / program.name, _PROXY.format(program=shlex.quote(str(program))))
    return Provided((str(folder),))
