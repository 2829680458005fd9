"""Stand-ins for setup-node, and for the actions that install a package manager or runtime from npm."""

import datetime
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from firstbad.replay.toolchains.launchers import beside, npm_programs, on_path
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation, Tool, find, release_in_ci
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import NEWEST, VersionRange, dotted, version_in, version_range
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem
from firstbad.sandbox.shell import posix_shell

_CODENAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton lithium"


def _parse(_: Path, output: str) -> Installation | None:
    said = re.search(r"(?m)^v([0-9.]+)\S* (.+?)\s*$", output)
    return Installation(Path(said[2]), version_in(said[1]) or ()) if said else None


NODE = Tool(
    "Node",
    ("node",),
    "nodejs",
    ("-p", "process.version + ' ' + process.execPath"),
    _parse,
    tool_cache_name="node",
    manager_folders=("$NVM_DIR/versions/node/*", ".nvm/versions/node/*", ".volta/tools/image/node/*"),
    series=1,
    log_name="node",
)


def node_range(text: str, today: datetime.date) -> VersionRange:
    name = text.lower()
    if name == "node":
        return NEWEST
    is_lts, name = name.startswith("lts"), name.removeprefix("lts").lstrip("/-")
    if is_lts and name in _CODENAMES.split():
        return version_range("Node", str(4 + 2 * _CODENAMES.split().index(name)))
    if not is_lts or not re.fullmatch(r"\*?|[0-9]", name):
        return version_range("Node", text)
    # A release line enters long-term support late each October: every second line up to 26, then each.
    year = today.year - (today.month < 11) - int(name.strip("*") or 0)
    return version_range("Node", str(year - 2000 if year > 2026 else 2 * (year - 2013)))


def setup_node(step: SetupStep) -> Provided:
    asked = step.versions("node", "node-version", "node-version-file")[0]
    # The log knows which line had long-term support on its day, and our calendar only guesses.
    by_date = re.match(r"(?i)lts(/\*|/-[0-9]|$)", asked)
    follows_log = by_date and release_in_ci(step, NODE, NEWEST)
    wanted = NEWEST if follows_log else node_range(asked, datetime.date.today())
    node = find(step, NODE, wanted)
    step.shared.picked["node", NEWEST if by_date else wanted] = node.version
    return private_node(step, node).then(_registry(step))


def private_node(step: SetupStep, node: Installation) -> Provided:
    outputs = {"node-version": f"v{dotted(node.version)}", "cache-hit": "false"}
    # `corepack enable` writes beside the `corepack` on PATH, so that one must be private.
    links = on_path(step, beside(node.program, "node", "npm", "npx", "corepack"), outputs=outputs)
    prefix = step.env.get("npm_config_prefix") or str(step.private_folder("npm"))
    return links.then(Provided((str(npm_programs(Path(prefix))),), {"npm_config_prefix": prefix}))


def _registry(step: SetupStep) -> Provided:
    """`registry-url` and `scope`, on top of the user's own settings."""
    url, scope = step.input("registry-url").rstrip("/"), step.input("scope")
    if not url:
        return Provided()
    if not scope and "//npm.pkg." in url:
        scope = step.env.get("GITHUB_REPOSITORY", "").partition("/")[0]
    key = f"@{scope.lstrip('@').lower()}:registry" if scope else "registry"
    lines = [f"{re.sub(r'^[a-z]+:', '', url)}/:_authToken=${{NODE_AUTH_TOKEN}}"]
    # Most jobs name npm's own registry only in order to publish. This machine may reach it through a mirror.
    lines += [] if not scope and re.search(r"\.npmjs\.(org|com)$", url) else [f"{key}={url}/"]
    earlier = step.env.get("NPM_CONFIG_USERCONFIG") or f"{step.env.get('HOME', '')}/.npmrc"
    file = step.private_folder("npmrc") / ".npmrc"
    # Tested code's user makes the copy: the earlier file may be a link to anything.
    write = '{ cat "$1" 2>/dev/null; printf "\\n%s" "$3" "$4"; } > "$2"'
    step.check(SetupTask.RUN, "registry-url", posix_shell(), "-c", write, "sh", earlier, file, *lines)
    token = step.env.get("NODE_AUTH_TOKEN", "XXXXX-XXXXX-XXXXX-XXXXX")  # Yarn refuses an unset variable.
    return Provided(env={"NPM_CONFIG_USERCONFIG": str(file), "NODE_AUTH_TOKEN": token})


def npm_program(step: SetupStep, package: str, version: str, *programs: str) -> Provided:
    """The programs of an npm package, installed once for the search."""
    if not re.fullmatch(r"[\w^~<>=*][\w^~<>=*|. +-]*", version):
        raise ToolProblem.NOT_AN_NPM_VERSION.reason(version[:60], package)
    has_node = "npm_config_prefix" in step.env and step.which("npm")
    node = Provided() if has_node else replace(setup_node(step.with_inputs({})), outputs={})

    def install() -> Path:
        prefix = step.shared_folder(package.replace("/", "-"))
        npm = ("npm", "install", "--global", "--no-audit", "--no-fund", "--prefix", prefix)
        step.after(node).check(SetupTask.INSTALL, f"{package} {version}", *npm, f"{package}@{version}")
        return npm_programs(prefix)

    folder = step.once(("npm", package, version), install)
    return node.then(on_path(step, beside(folder / programs[0], *programs)))


def runners_yarn(step: SetupStep) -> Provided:
    """Behind Node's own programs, so that `corepack enable` and `npm install -g` replace it."""
    yarn, *nodes = (provided := npm_program(step, "yarn", "1", "yarn")).path
    if not nodes and (npm := step.which("npm")) and Path(npm).is_relative_to(step.run.state):
        nodes = [str(Path(npm).parent)]
    prefix = provided.over(step.env)["npm_config_prefix"]
    return replace(provided, path=(*dict.fromkeys((str(npm_programs(Path(prefix))), *nodes)), yarn))


def setup_pnpm(step: SetupStep) -> Provided:
    manifest = step.input("package_json_file", "package-json-file") or "package.json"
    version = step.input("version") or next(iter(read_versions(step.workspace, manifest, "pnpm")), "latest")
    provided = npm_program(step, "pnpm", version, "pnpm", "pnpx")
    home = provided.path[0]
    provided = provided.then(Provided(env={"PNPM_HOME": home}, outputs={"dest": home, "bin_dest": home}))
    _run_installs(step.after(provided), "pnpm", step.input("run_install"), ["--recursive"])
    return provided


def setup_pnpm_and_runtime(step: SetupStep) -> Provided:
    """pnpm/setup, which also provides the runtime and installs the project."""
    runtime, _, version = step.input("runtime").partition("@")
    manifest = step.input("package-json-file") or "package.json"
    if runtime == "bun":
        provided = setup_bun(step.with_inputs({"bun-version": version}))
    elif runtime in ("", "node"):
        versions = [version] if version else read_versions(step.workspace, manifest, "node")
        provided = setup_node(step.with_inputs({"node-version": "".join(versions)}))
    else:
        raise ToolProblem.UNKNOWN_RUNTIME.reason(runtime[:60])
    provided = provided.then(setup_pnpm(step.after(provided)))
    if step.boolean("install", True) and (step.workspace / manifest).exists():
        _run_installs(step.after(provided), "pnpm", "true", [])
    return provided


def setup_vite_plus(step: SetupStep) -> Provided:
    step = replace(step, workspace=step.workspace / step.input("working-directory"))
    node = setup_node(step)
    provided = node.then(npm_program(step.after(node), "vite-plus", step.input("version") or "latest", "vp"))
    if pnpm := read_versions(step.workspace, "package.json", "pnpm"):
        provided = provided.then(npm_program(step.after(node), "pnpm", pnpm[0], "pnpm", "pnpx"))
    _run_installs(step.after(provided), "vp", step.input("run-install") or "true", [])
    return provided


def setup_bun(step: SetupStep) -> Provided:
    asked = step.versions("bun", "bun-version", "bun-version-file", "package.json")
    return npm_program(step, "bun", asked[0] or "latest", "bun", "bunx")


def bazelisk(step: SetupStep) -> Provided:
    """The runner's `bazel`, which downloads the release that a commit names."""
    return npm_program(step, "@bazel/bazelisk", "1", "bazel", "bazelisk")


def _run_installs(step: SetupStep, program: str, text: str, recursive: list[str]) -> None:
    """The input is YAML: a switch, or one or several of `{cwd, args, recursive}`."""
    try:
        asked = yaml.safe_load(text)
    except yaml.YAMLError:
        raise ToolProblem.NOT_YAML.reason(program) from None
    for entry in filter(None, asked if isinstance(asked, list) else [asked]):
        how: dict[str, Any] = entry if isinstance(entry, dict) else {"recursive": True}
        arguments = [*(recursive if how.get("recursive") else ()), *map(str, how.get("args") or ())]
        folder = step.workspace / str(how.get("cwd", ""))
        step.check(SetupTask.RUN, f"{program} install", program, "install", *arguments, cwd=folder)
