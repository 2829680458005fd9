"""Each real installer, once, against a private index that the user names in that installer's own way."""

import base64
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from firstbad.ecosystems.installers import defaults
from tests.support.locked_projects import BERRY, PNPM, POETRY, YARN
from tests.support.package_index import PackageIndex
from tests.support.searching import search

PASSWORD = "open-sesame-7"
BASIC = "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
PIP = f"{sys.executable} -m pip install --no-compile --target site"
IS_OLD = "-c 'import tool; assert tool.NUMBER == 1'"
PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["web"]\n'
UV_INDEX = '[[tool.uv.index]]\nname = "own"\nurl = "PLAIN"\ndefault = true\n'
POETRY_SOURCE = '[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "own"\nurl = "PLAIN"\n'
TOX = f"[testenv]\nskip_install = true\ndeps = web\ncommands = python {IS_OLD}\n"
NOX = """import nox
@nox.session(venv_backend="virtualenv")
def test(session):
    session.install("web")
    session.run("python", "-c", "import tool; assert tool.NUMBER == 1")
"""
PYTHON = {
    "pip.conf": (
        "pip",
        f"{PIP} web && cd site && python {IS_OLD}",
        {"~/.config/pip/pip.conf": "[global]\nindex-url = URL\nextra-index-url = MIRROR\n"},
        {},
    ),
    "requirements.txt and .netrc": (
        "uv",
        f"uv pip install --target site -r requirements.txt && cd site && python {IS_OLD}",
        {
            "requirements.txt": "\ufeff--index-url PLAIN\r\nweb\r\n",
            "~/.netrc": f"machine 127.0.0.1 login ann password {PASSWORD}\n",
        },
        {},
    ),
    "an option": (
        "uv",
        f'uv pip install --index-url "$OWN" --target site web && cd site && python {IS_OLD}',
        {},
        {"OWN": "URL"},
    ),
    "uv.toml": (
        "uv",
        f"uv run python {IS_OLD}",
        {"pyproject.toml": PROJECT, "~/.config/uv/uv.toml": 'index-url = "URL"\n'},
        {},
    ),
    "pyproject.toml": (
        "uv",
        f"uv sync && uv run python {IS_OLD}",
        {"pyproject.toml": PROJECT + UV_INDEX},
        {"UV_INDEX_OWN_USERNAME": "ann", "UV_INDEX_OWN_PASSWORD": PASSWORD},
    ),
    "poetry": (
        "poetry",
        f"poetry install && poetry run python {IS_OLD}",
        {"pyproject.toml": PROJECT + POETRY_SOURCE},
        {"POETRY_HTTP_BASIC_OWN_USERNAME": "ann", "POETRY_HTTP_BASIC_OWN_PASSWORD": PASSWORD},
    ),
    "tox": ("tox", "tox", {"tox.ini": TOX}, {"PIP_INDEX_URL": "URL"}),
    "nox": ("nox", "nox", {"noxfile.py": NOX}, {"PIP_INDEX_URL": "URL"}),
}
NPMRC = "registry=PLAIN\n@own:registry=PLAIN\n//HOST/npm/:_authToken=${OWN_TOKEN}\n"
YARNRC = 'npmRegistryServer: "PLAIN"\nnpmAuthToken: "${OWN_TOKEN}"\nunsafeHttpWhitelist: ["127.0.0.1"]\n'
NODE = {
    "npm": ("npm install && node check.js", {"~/.npmrc": NPMRC}),
    "pnpm": ("pnpm install && node check.js", {".npmrc": NPMRC}),
    "yarn 1": ("yarn install && node check.js", {".npmrc": NPMRC}),
    "yarn 4": ("yarn install --no-immutable && yarn node check.js", {".yarnrc.yml": YARNRC}),
}


TOOLS = {"poetry": POETRY, "pnpm": PNPM, "yarn 1": YARN, "yarn 4": BERRY}  # From `make tools`.


def put_on_path(monkeypatch, folder, name):
    program, tool = name.split()[0], TOOLS.get(name)
    if not (tool.exists() if tool else shutil.which(program)):
        pytest.skip(f"needs {name}")
    if tool:
        folder.mkdir()
        (folder / program).write_text(f'#!/bin/sh\nexec {"node" if tool.suffix else ""} {tool} "$@"\n')
        (folder / program).chmod(0o755)
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def install_as_of(history, monkeypatch, command, files, env, url):
    """One run, which passes only with the older release."""
    host = url.split("/")[2]

    def filled(text):
        private = url.replace("//", f"//ann:{PASSWORD}@")
        return text.replace("PLAIN", url).replace("HOST", host).replace("URL", private)

    for name in [
        name
        for name in os.environ
        if name.lower().startswith(("pip_", "uv_", "npm_", "yarn_", "virtual_env"))
    ]:
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, filled(value))
    history.write({os.path.expanduser(path): filled(text) for path, text in files.items()})
    history.commit()
    before = history.snapshot()
    result = search(history, command, as_of="2023-11-15", repeat=1)
    out = Path(result.predicate).parent
    assert result.status == "bad_passes", Path(result.steps[0].log).read_text()
    assert result.notes == ()
    assert history.snapshot() == before
    assert not [path for path in out.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]
    packages = json.loads((out / "journal.jsonl").read_text().splitlines()[1])["packages"]
    tool = next(each for each in packages if each["name"] == "tool")
    assert (tool["versions"], [each["version"] for each in tool["hidden"]]) == (["1.0.0"], ["2.0.0"])


@pytest.mark.parametrize("case", PYTHON)
def test_python(history, monkeypatch, tmp_path, case):
    program, command, files, env = PYTHON[case]
    put_on_path(monkeypatch, tmp_path / "tools", program)
    with PackageIndex(BASIC) as index:
        index.publish("web", "1.0.0", -9, needs=["tool"])
        for number, day in ((1, -9), (2, 5)):
            index.publish("tool", f"{number}.0.0", day, f"NUMBER = {number}\n")
        newest = index.simple_page("tool")["files"][-1]["filename"]  # A mirror in a folder has it too.
        mirror = {"tool/index.html": f'<a href="{newest}">tool</a>', f"tool/{newest}": index.files[newest]}
        history.write({tmp_path / "mirror" / path: content for path, content in mirror.items()})
        files = {path: text.replace("MIRROR", (tmp_path / "mirror").as_uri()) for path, text in files.items()}
        install_as_of(history, monkeypatch, command, files, env, f"{index.url}/simple/")


def test_a_lock_file_is_left_in_force_and_the_note_says_so(history, monkeypatch):
    with PackageIndex() as index:
        index.publish("web", "1.0.0", -9)
        index.publish("web", "2.0.0", 5)
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{index.url}/simple")
        history.write({"pyproject.toml": PROJECT})
        subprocess.run(["uv", "lock"], cwd=history.path, check=True)
        history.commit()
        result = search(history, "uv sync --locked", as_of="2023-11-15", repeat=1)
    assert result.status == "bad_passes", Path(result.steps[0].log).read_text()
    assert "A lock file may settle the versions" in result.notes[0]


@pytest.mark.parametrize("place", [".venv", "../active"])
def test_a_copy_of_the_users_environment_loses_todays_packages(history, monkeypatch, place):
    environment = (history.path / place).resolve()
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    monkeypatch.setenv("PATH", f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}")
    with PackageIndex() as index:
        for number, day in ((1, -9), (2, 5)):
            index.publish("tool", f"{number}.0.0", day, f"NUMBER = {number}\n")
        monkeypatch.setenv("UV_DEFAULT_INDEX", f"{index.url}/simple")
        good = history.commit({".gitignore": ".venv\n"})
        subprocess.run(f"uv venv {place} && uv pip install tool", shell=True, cwd=history.path, check=True)
        result = search(history, f"python {IS_OLD}", good=good, setup="uv pip install tool", confirm=1)
    assert [(each.name, each.before, each.after, each.proved) for each in result.drift] == [
        ("tool", "1.0.0", "2.0.0", True)
    ]
    assert [path.name for path in environment.rglob("*.dist-info")] == ["tool-2.0.0.dist-info"]


@pytest.mark.parametrize("case", NODE)
def test_node(history, monkeypatch, tmp_path, case):
    command, files = NODE[case]
    put_on_path(monkeypatch, tmp_path / "tools", case)
    files = files | {
        "package.json": json.dumps({"name": "app", "dependencies": {"@own/web": "*"}}),
        "check.js": "require('assert').equal(require('@own/web'), 1)",
    }
    with PackageIndex(f"Bearer {PASSWORD}") as index:
        index.publish("@own/web", "1.0.0", -9, "module.exports = require('tool')", {"tool": "*"})
        for number, day in ((1, -9), (2, 5)):
            index.publish("tool", f"{number}.0.0", day, f"module.exports = {number}")
        install_as_of(history, monkeypatch, command, files, {"OWN_TOKEN": PASSWORD}, f"{index.url}/npm/")


@pytest.mark.parametrize(
    ("case", "command"),
    [
        ("npm", "npm install -g --prefix g tool"),
        ("pnpm", 'PNPM_HOME="$PWD/g" PATH="$PWD/g:$PATH" pnpm add --global tool'),
        ("yarn 1", "yarn global add --global-folder g --prefix g tool"),
    ],
)
def test_a_global_install_where_only_the_job_has_node(history, monkeypatch, tmp_path, case, command):
    """As in the action's image. No setting names a registry, so only the job's own npm can tell it."""
    put_on_path(monkeypatch, tmp_path / "tools", case)
    monkeypatch.setattr(defaults, "_registry_of_machine", lambda: "")
    with PackageIndex() as index:
        for number, day in ((1, -9), (2, 5)):
            index.publish("tool", f"{number}.0.0", day, f"module.exports = {number}")
        url, folder = f"{index.url}/npm/", tmp_path / "node"
        folder.mkdir()
        default = f'export npm_config_registry="${{npm_config_registry:-{url}}}"'
        (folder / "npm-cli.js").write_text(f'#!/bin/sh\n{default}\nexec {shutil.which("npm")} "$@"\n')
        (folder / "npm-cli.js").chmod(0o755)
        (folder / "npm").symlink_to("npm-cli.js")
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        is_old = "grep -r --include=*.js -x 'module.exports = 1' g"
        install_as_of(history, monkeypatch, f"{command} && {is_old}", {"a": ""}, {}, url)
