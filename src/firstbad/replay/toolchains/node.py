"""Stand-ins for setup-node, and for the actions that install a package manager or runtime from npm."""

import datetime
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from firstbad.errors import Untestable
from firstbad.replay.toolchains.launchers import beside, expose
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, Step, wanted_range
from firstbad.replay.toolchains.tools import Found, Tool, find
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import ANY, NEWEST, Wanted, dotted, version_in

_CODENAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton lithium"


def _read(_: Path, answer: str) -> Found | None:
    said = re.search(r"(?m)^v([0-9.]+)\S* (.+?)\s*$", answer)
    return Found(Path(said[2]), version_in(said[1]) or ()) if said else None


NODE = Tool(
    "Node",
    ("node",),
    "nodejs",
    ("-p", "process.version + ' ' + process.execPath"),
    _read,
    cached_as="node",
    managed=("$NVM_DIR/versions/node/*", ".nvm/versions/node/*", ".volta/tools/image/node/*"),
    series=1,
    usual="22",
)


def node_range(text: str, today: datetime.date) -> Wanted:
    name = text.lower()
    if name == "node":
        return NEWEST
    if not name.startswith("lts"):
        return wanted_range("Node", text)
    name = name.removeprefix("lts").lstrip("/-")
    if name in _CODENAMES.split():
        return wanted_range("Node", str(4 + 2 * _CODENAMES.split().index(name)))
    if not re.fullmatch(r"\*?|[0-9]", name):
        return wanted_range("Node", text)
    # A release line enters long-term support late each October: every second line up to 26, then each.
    year = today.year - (today.month < 11) - int(name.strip("*") or 0)
    return wanted_range("Node", str(year - 2000 if year > 2026 else 2 * (year - 2013)))


def setup_node(step: Step) -> Provided:
    asked = step.versions("node", "node-version", "node-version-file")
    node = find(step, NODE, node_range(asked[0], datetime.date.today()) if asked else ANY)
    # `corepack enable` writes beside the `corepack` on PATH, so that one must be private.
    links = expose(step, "node", beside(node.program, "node", "npm", "npx", "corepack"))
    prefix = step.env.get("npm_config_prefix") or str(step.folder(step.run.state, "npm"))
    return Provided(
        (global_programs(Path(prefix)), links),
        {"npm_config_prefix": prefix},
        {"node-version": f"v{dotted(node.version)}", "cache-hit": "false"},
    )


def global_programs(prefix: Path) -> str:
    return str(prefix if WINDOWS else prefix / "bin")


def npm_program(step: Step, package: str, version: str, *programs: str) -> Provided:
    """The programs of an npm package, installed once for the search."""
    if not re.fullmatch(r"[\w^~<>=*][\w^~<>=*|. +-]*", version):
        raise Untestable(f"{version[:60]!r} is not a version of {package}")
    has_node = "npm_config_prefix" in step.env and step.which("npm")
    node = Provided() if has_node else replace(setup_node(step.asking({})), outputs={})

    def install() -> Path:
        prefix = step.folder(step.run.cache, package.replace("/", "-"))
        npm = ("npm", "install", "--global", "--no-audit", "--no-fund", "--prefix", prefix)
        step.after(node).must(f"installing {package} {version}", *npm, f"{package}@{version}")
        return Path(global_programs(prefix))

    folder = step.search.once(("npm", package, version), install)
    return node.then(Provided((expose(step, programs[0], beside(folder / programs[0], *programs)),)))


def setup_pnpm(step: Step) -> Provided:
    manifest = step.input("package_json_file", "package-json-file") or "package.json"
    version = step.input("version") or next(iter(read_versions(step.workspace, manifest, "pnpm")), "latest")
    provided = npm_program(step, "pnpm", version, "pnpm", "pnpx")
    home = provided.path[0]
    provided = provided.then(Provided(env={"PNPM_HOME": home}, outputs={"dest": home, "bin_dest": home}))
    _run_installs(step.after(provided), "pnpm", step.input("run_install"), ["--recursive"])
    return provided


def setup_pnpm_and_runtime(step: Step) -> Provided:
    """pnpm/setup, which also provides the runtime and installs the project."""
    runtime, _, version = step.input("runtime").partition("@")
    manifest = step.input("package-json-file") or "package.json"
    if runtime == "bun":
        provided = setup_bun(step.asking({"bun-version": version}))
    elif runtime in ("", "node"):
        versions = [version] if version else read_versions(step.workspace, manifest, "node")
        provided = setup_node(step.asking({"node-version": "".join(versions)}))
    else:
        raise Untestable(f"the runtime {runtime[:60]!r} cannot be provided")
    provided = provided.then(setup_pnpm(step.after(provided)))
    if step.switch("install", True) and (step.workspace / manifest).exists():
        _run_installs(step.after(provided), "pnpm", "true", [])
    return provided


def setup_vite_plus(step: Step) -> Provided:
    step = replace(step, workspace=step.workspace / step.input("working-directory"))
    node = setup_node(step)
    provided = node.then(npm_program(step.after(node), "vite-plus", step.input("version") or "latest", "vp"))
    if pnpm := read_versions(step.workspace, "package.json", "pnpm"):
        provided = provided.then(npm_program(step.after(node), "pnpm", pnpm[0], "pnpm", "pnpx"))
    _run_installs(step.after(provided), "vp", step.input("run-install") or "true", [])
    return provided


def setup_bun(step: Step) -> Provided:
    asked = step.versions("bun", "bun-version", "bun-version-file", "package.json")
    return npm_program(step, "bun", asked[0] if asked else "latest", "bun", "bunx")


def _run_installs(step: Step, program: str, text: str, recursive: list[str]) -> None:
    """The input is YAML: a switch, or one or several of `{cwd, args, recursive}`."""
    try:
        asked = yaml.safe_load(text)
    except yaml.YAMLError:
        raise Untestable(f"the input that asks for `{program} install` is not valid YAML") from None
    for entry in filter(None, asked if isinstance(asked, list) else [asked]):
        how: dict[str, Any] = entry if isinstance(entry, dict) else {"recursive": True}
        arguments = [*(recursive if how.get("recursive") else ()), *map(str, how.get("args") or ())]
        folder = step.workspace / str(how.get("cwd", ""))
        step.must(f"{program} install", program, "install", *arguments, cwd=folder)
