"""One grouped bump, locked by each real package manager against a `RegistryServer`.

`pad` goes from 1.0.0 to 1.2.0, with its manifest, and needs `fresh` where it needed `gone`. `kit` goes to
1.1.0 in the lock alone, and needs its dependency `base` at 1.1.0 too.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.registry_server import GO_PREFIX

MANAGERS = Path(__file__).parents[2] / ".tools/managers"
PNPM, YARN, BERRY = (
    MANAGERS / "node_modules" / path
    for path in ("pnpm/bin/pnpm.cjs", "yarn/bin/yarn.js", "@yarnpkg/cli-dist/bin/yarn.js")
)
POETRY = MANAGERS / "bin/poetry"
OLD = {"gone": ("1.0.0", {}), "base": ("1.0.0", {}), "pad": ("1.0.0", {"gone": "1.0.0"})}
OLD |= {"kit": ("1.0.0", {"base": "1.0.0"})}
NEW = {"fresh": ("1.0.0", {}), "base": ("1.1.0", {}), "pad": ("1.2.0", {"fresh": "1.0.0"})}
NEW |= {"kit": ("1.1.0", {"base": "1.1.0"})}


class LockedProject(NamedTuple):
    program: str | Path
    publishes: str  # A method of the registry.
    files: Callable[[str, str], dict[str, str]]  # Given pad's version and the registry's address.
    lock: str  # Locks the newest releases.
    install: str  # Refuses a lock that does not fit.
    installed: str  # Prints names and versions.


def _pyproject(pad, more):
    needs = f'dependencies = ["kit>=1", "pad=={pad}"]'
    return {
        "pyproject.toml": f'[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\n{needs}\n{more}'
    }


def _poetry(pad, url):
    source = f'[[tool.poetry.source]]\nname = "own"\nurl = "{url}/simple/"\n'
    return _pyproject(pad, f"[tool.poetry]\npackage-mode = false\n{source}")


def _node(pad, url):
    return {"package.json": json.dumps({"name": "app", "dependencies": {"kit": "^1.0.0", "pad": pad}})}


def _cargo(pad, url):
    package = '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n'
    return {
        "Cargo.toml": f'{package}[dependencies]\nkit = "1"\npad = "={pad}"\n',
        "src/lib.rs": "",
        ".cargo/config.toml": f'source.crates-io.replace-with = "own"\nsource.own.registry = "sparse+{url}/index/"\n',
    }


def _go(pad, url):
    imports = f'import _ "{GO_PREFIX}kit"\nimport _ "{GO_PREFIX}pad"\n'
    return {"go.mod": "module app\ngo 1.21\n", "a.go": f"package app\n{imports}"}


_WHEELS = "ls .venv/lib/*/site-packages | grep dist-info"
_MODULES = (
    "find node_modules -type f -name package.json | xargs sed -E "
    r"""'s/.*"name": "([a-z]+)", "version": "([0-9.]+)".*/\1 \2 /'"""
)
_VENV = f"uv venv -q --clear --python {sys.executable}"
PROJECTS = {
    "requirements": LockedProject(
        "uv",
        "wheel",
        lambda pad, url: {"requirements.in": f"kit>=1\npad=={pad}\n"},
        "uv pip compile --upgrade --generate-hashes requirements.in -o requirements.txt",
        f"{_VENV} && uv pip install --python .venv --require-hashes -r requirements.txt",
        _WHEELS,
    ),
    "uv": LockedProject(
        "uv", "wheel", lambda pad, url: _pyproject(pad, ""), "uv lock --upgrade", "uv sync --locked", _WHEELS
    ),
    "poetry": LockedProject(
        POETRY,
        "wheel",
        _poetry,
        f"{_VENV} && {POETRY} lock --regenerate",
        f"{_VENV} && {POETRY} install",
        _WHEELS,
    ),
    "npm": LockedProject(
        "npm", "npm", _node, "rm -f package-lock.json; npm install --package-lock-only", "npm ci", _MODULES
    ),
    "pnpm": LockedProject(
        PNPM,
        "npm",
        _node,
        f"rm -rf pnpm-lock.yaml ~/.cache/pnpm; node {PNPM} install --lockfile-only",
        f"node {PNPM} install --frozen-lockfile",
        _MODULES,
    ),
    "yarn": LockedProject(
        YARN,
        "npm",
        _node,
        f"rm -f yarn.lock; node {YARN} install && rm -r node_modules",
        f"node {YARN} install --frozen-lockfile",
        _MODULES,
    ),
    "berry": LockedProject(
        BERRY,
        "npm",
        _node,
        f"true >yarn.lock; node {BERRY} install --mode update-lockfile",
        f"node {BERRY} install --immutable",
        _MODULES,
    ),
    "cargo": LockedProject(
        "cargo", "crate", _cargo, "cargo generate-lockfile", "cargo fetch --locked", "cargo tree --locked"
    ),
    "go": LockedProject(
        "go",
        "go_module",
        _go,
        "go mod tidy",
        "go list -deps .",
        "go list -deps -f '{{with .Module}}{{.Path}} {{.Version}}{{end}}' .",
    ),
}


def use_only(url, monkeypatch):
    """Point every package manager at this registry, and switch off whatever else it would call."""
    for name in [
        name
        for name in os.environ
        if re.match("(?i)PIP_|UV_|NPM_CONFIG|YARN_|CARGO_HOME|CONDA_|VIRTUAL_ENV|CI$", name)
    ]:
        monkeypatch.delenv(name)
    settings = f"""
        PIP_CONFIG_FILE={os.devnull} PIP_INDEX_URL={url}/simple PIP_DISABLE_PIP_VERSION_CHECK=1
        UV_DEFAULT_INDEX={url}/simple UV_NO_CONFIG=1 UV_PYTHON_DOWNLOADS=never
        POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_KEYRING_ENABLED=false
        npm_config_registry={url}/npm npm_config_audit=false npm_config_update_notifier=false
        YARN_NPM_REGISTRY_SERVER={url}/npm YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1 YARN_ENABLE_TELEMETRY=0
        YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=false
        GOPROXY={url}/go GOSUMDB=off GOTOOLCHAIN=local GOFLAGS=-modcacherw
    """
    for setting in settings.split():
        monkeypatch.setenv(*setting.split("=", 1))
    (Path.home() / ".yarnrc").write_text(f'registry "{url}/npm"\ndisable-self-update-check true\n')


def shell(line, folder):
    done = subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def grouped_bump(project, history, registry):
    """The commits before and after."""
    if not (shutil.which(project.program) or Path(project.program).is_file()):
        pytest.skip(f"needs {Path(project.program).name}: run `make tools`")
    shas = []
    for releases in (OLD, NEW):
        for name, release in releases.items():
            getattr(registry, project.publishes)(name, *release)
        history.write(project.files(releases["pad"][0], registry.url))
        shell(project.lock, history.path)
        shas.append(history.commit({".gitignore": ".venv\nnode_modules\n.yarn\n"}))
    return shas


def installed(project, folder):
    listing = shell(f"{project.install} >&2 && {project.installed}", folder)
    return dict(re.findall(r"\b(pad|kit|base|gone|fresh)[- ]v?(\d\.\d\.\d)", listing))
