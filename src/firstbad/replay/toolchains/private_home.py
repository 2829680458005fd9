"""A private HOME: what a commit installs stays in it, downloads are shared, registry settings carry over."""

import contextlib
import os
import re
import stat
from pathlib import Path

from firstbad.folders import write_atomically
from firstbad.replay.toolchains.launchers import npm_programs
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep

# These would send an install, or a tool's state, to the machine's own folders.
_DROPPED = re.compile(
    r"VIRTUAL_ENV.*|CONDA_(PREFIX.*|DEFAULT_ENV|SHLVL)|PYTHON(HOME|USERBASE|PATH)|pythonLocation"
    r"|Python[23]?_ROOT_DIR|PIP_(TARGET|PREFIX|USER|REQUIRE_VIRTUALENV)|PIPX_(HOME|BIN_DIR|MAN_DIR)"
    r"|UV_(TOOL_DIR|TOOL_BIN_DIR|PYTHON_BIN_DIR|PROJECT_ENVIRONMENT)|POETRY_(HOME|CACHE_DIR|VIRTUALENVS_PATH)"
    r"|XDG_(CACHE|CONFIG|DATA|STATE|BIN)_HOME|(?i:npm_config_(prefix|cache|userconfig))|PNPM_HOME|BUN_INSTALL"
    r"|GO(BIN|ROOT|ENV)|CARGO_(TARGET_DIR|INSTALL_ROOT)|RUSTUP_(HOME|TOOLCHAIN)|GEM_HOME|AGENT_TOOLSDIRECTORY"
    r"|BUNDLE_PATH|COMPOSER_HOME"
)
_SETTINGS = (
    ".config/pip/pip.conf",
    ".pip/pip.conf",
    "pip/pip.ini",
    "Library/Application Support/pip/pip.conf",
    "AppData/Roaming/pip/pip.ini",
    ".config/uv/uv.toml",
    "AppData/Roaming/uv/uv.toml",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".bunfig.toml",
    ".config/go/env",
    "Library/Application Support/go/env",
    "AppData/Roaming/go/env",
    ".cargo/config.toml",
    ".cargo/config",
    ".cargo/credentials.toml",
    ".m2/settings.xml",
    ".gradle/gradle.properties",
    ".gradle/init.gradle",
    ".poetry/config.toml",
    ".poetry/auth.toml",
    ".gemrc",
    ".bundle/config",
    ".composer/config.json",
    ".composer/auth.json",
    ".condarc",
    ".curlrc",
    ".netrc",
)
_MOVED_BY = {".config": "XDG_CONFIG_HOME", ".cargo": "CARGO_HOME", ".gradle": "GRADLE_USER_HOME"}
_MOVED_BY |= {".npmrc": "NPM_CONFIG_USERCONFIG", ".poetry": "POETRY_CONFIG_DIR"}
_INSTALL_PLACES = re.compile(
    rb"(?m)^ *(GOBIN|GOPATH|prefix|target|user|require-virtualenv|target-dir|global-(bin-)?dir) *=.*\n?"
    rb"|^(BUNDLE_(PATH|BIN)|:?gemhome):.*\n?"
)
# Their shims stay on PATH, and would look for themselves under the new HOME.
_MANAGERS = {
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "NODENV_ROOT": ".nodenv",
    "VOLTA_HOME": ".volta",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "MISE_CONFIG_DIR": ".config/mise",
}
_CACHE_VARIABLES = (
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
    "UV_PYTHON_INSTALL_DIR",
    "npm_config_cache",
    "COREPACK_HOME",
    "BUN_INSTALL_CACHE_DIR",
    "PLAYWRIGHT_BROWSERS_PATH",
    "CYPRESS_CACHE_FOLDER",
    "GOMODCACHE",
    "GOCACHE",
)
_CACHE_FOLDERS = (
    ".cache/pypoetry/artifacts",
    ".cache/pypoetry/cache",
    ".cache/yarn",
    ".yarn/berry/cache",
    ".local/share/pnpm/store",
    ".cargo/registry",
    ".cargo/git",
    ".m2/repository/cached",
    ".m2/wrapper",
    ".gradle/wrapper",
    ".gradle/caches/modules-2",
)
# Java ignores HOME. The split keeps what `mvn install` builds apart from the shared downloads.
_MAVENRC = 'MAVEN_OPTS="$MAVEN_OPTS -Duser.home=$HOME -Daether.enhancedLocalRepository.split=true"\n'
_END_OF_TIME = 2**63 - 1


def make_home(step: SetupStep, home: Path) -> dict[str, str]:
    """Fill `home`, and return the environment of a machine that has it."""
    machine = step.run.env
    real_home = Path.home()
    caches = step.once("caches", lambda: _make_caches(step))
    _copy_settings(step, real_home, home)
    for name in _CACHE_FOLDERS:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(OSError):  # Where links need a privilege, each install downloads again.
            (home / name).symlink_to(caches / name, target_is_directory=True)
    (home / ".mavenrc").write_text(_MAVENRC)
    folders = {
        "HOME": home,
        "GOPATH": home / "go",
        "CARGO_HOME": home / ".cargo",
        "GRADLE_USER_HOME": home / ".gradle",
        "npm_config_prefix": home / ".npm-global",
        "RUNNER_TOOL_CACHE": home / ".toolcache",
    }
    if "POETRY_CONFIG_DIR" in machine:  # `poetry config` would rewrite the user's own file.
        folders["POETRY_CONFIG_DIR"] = home / ".poetry"
    if WINDOWS:
        folders |= {"USERPROFILE": home, "APPDATA": home / "AppData/Roaming"}
        folders["LOCALAPPDATA"] = home / "AppData/Local"
    for folder in (*folders.values(), home / ".npm-global/lib", home / ".local/bin"):
        folder.mkdir(parents=True, exist_ok=True)
    folders |= {variable: shared_cache(step, variable) for variable in _CACHE_VARIABLES}
    for variable, name in _MANAGERS.items():
        if variable not in machine and os.path.isdir(real_home / name):
            folders[variable] = real_home / name
    env = {name: str(folder) for name, folder in folders.items()}
    # Go otherwise makes its downloads read-only, and the scratch area hard to remove.
    env["GOFLAGS"] = f"{machine.get('GOFLAGS', '')} -modcacherw".strip()
    programs = (str(home / name) for name in (".local/bin", ".cargo/bin", "go/bin"))
    kept = {name: value for name, value in machine.items() if not _DROPPED.fullmatch(name)}
    return Provided((*programs, str(npm_programs(home / ".npm-global"))), env).over(kept)


def shared_cache(step: SetupStep, variable: str) -> Path:
    """The folder that this variable names in every install."""
    return step.once("caches", lambda: _make_caches(step)) / variable.lower()


def _make_caches(step: SetupStep) -> Path:
    caches = step.shared_folder("downloads")
    for name in (*_CACHE_FOLDERS, "gocache"):
        (caches / name).mkdir(parents=True)
    # Go ignores test results older than this. Unlike -count=1 in GOFLAGS, a workflow cannot undo it.
    (caches / "gocache/testexpire.txt").write_text(f"{_END_OF_TIME}\n", newline="\n")
    step.run.share(caches)
    return caches


def _copy_settings(step: SetupStep, real_home: Path, home: Path) -> None:
    for name in _SETTINGS:
        top, _, rest = name.partition("/")
        source = Path(step.run.env.get(_MOVED_BY.get(top, "")) or real_home / top, rest)
        try:
            # Another user gets only what it could read anyway.
            if step.run.user is not None and not _is_public(source):
                continue
            settings = source.read_bytes()
        except OSError:
            continue
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(home / name, _INSTALL_PLACES.sub(b"", settings), 0o600)


def _is_public(path: Path) -> bool:
    path = path.resolve()
    return bool(path.stat().st_mode & stat.S_IROTH) and all(
        folder.stat().st_mode & stat.S_IXOTH for folder in path.parents
    )


def expire_built_wheels(tree: Path) -> None:
    """uv reuses the wheel that it built from a folder, whatever the code, until one of these is touched."""
    for folder, subfolders, files in os.walk(tree):
        subfolders[:] = [name for name in subfolders if name not in (".git", "node_modules")]
        for name in {"pyproject.toml", "setup.py", "setup.cfg"}.intersection(files):
            if not os.path.islink(path := os.path.join(folder, name)):
                os.utime(path)
