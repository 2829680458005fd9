import subprocess
import sys

import pytest

from firstbad.ecosystems.installs import (
    changes_machine,
    install_at,
    installs_dependencies,
    installs_outside,
    makes_folder,
)
from firstbad.ecosystems.managers import all_managers
from firstbad.ecosystems.managers.npm import NODE_MODULES
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT


@pytest.mark.parametrize(
    ("script", "installs", "made"),
    [
        ("cd web && npm ci", True, [NODE_MODULES]),
        ("yarn\nyarn test", True, []),
        ("yarn test", False, []),
        ("pip3 install -e .", True, []),
        ("python -m venv .venv", False, [VIRTUAL_ENVIRONMENT]),
        ("uv sync && pnpm i", True, [NODE_MODULES, VIRTUAL_ENVIRONMENT]),
        ("./mypip install", False, []),
    ],
)
def test_install_commands(script, installs, made):
    assert installs_dependencies(script) is installs
    assert [kind for kind in (NODE_MODULES, VIRTUAL_ENVIRONMENT) if makes_folder(script, kind)] == made


@pytest.mark.parametrize(
    ("folder", "files", "deciding", "line"),
    [
        ("node_modules", "bun.lock yarn.lock package-lock.json", "package-lock.json", "npm ci"),
        ("web/node_modules", "package-lock.json web/yarn.lock", "web/yarn.lock", "yarn install"),
        ("web/node_modules", "bun.lock uv.lock", "bun.lock", "bun install"),
        ("node_modules", "pnpm-lock.yaml", "package.json", "npm install"),
        ("env", "env/pyvenv.cfg poetry.lock uv.lock", "uv.lock", "uv sync"),
        ("env", "env/pyvenv.cfg requirements.txt", "pyproject.toml requirements.txt", "-r requirements.txt"),
        ("env", "env/pyvenv.cfg yarn.lock", "pyproject.toml", "-e . pytest"),
    ],
)
def test_the_nearest_committed_lock_file_says_what_a_folder_holds(tmp_path, folder, files, deciding, line):
    (tmp_path / folder).mkdir(parents=True)
    for name in files.split():
        (tmp_path / name).touch()
    found = install_at(tmp_path, folder, is_committed=lambda path: path != "pnpm-lock.yaml")
    assert found.dependency_files == tuple(deciding.split())
    assert found.install_line.endswith(line)


def test_other_folders_hold_no_install(tmp_path):
    assert install_at(tmp_path, "build", bool) is None


def test_no_two_managers_claim_one_file():
    names = [file.name.lower() for manager in all_managers() for file in manager.files]
    assert len(names) == len(set(names))


def test_the_managers_need_only_the_standard_library(request):
    program = "from firstbad.ecosystems.installs import installs_dependencies as f; assert f('npm ci')"
    subprocess.run([sys.executable, "-BS", "-c", program], cwd=request.config.rootpath / "src", check=True)


@pytest.mark.parametrize(
    ("script", "in_job", "as_command"),
    [
        ("npm ci > /dev/null 2>&1; echo done >> /tmp/log; cp /etc/hosts here", False, False),
        ("/usr/bin/python3 -m venv .venv && .venv/bin/pip install -r /etc/requirements.txt", False, False),
        ("npm ci && cp docker/env .env && cp docker-compose.yml build", False, False),
        ("sudo make install", True, True),
        ("apt-get install -y libpq-dev", True, True),
        ("cat lib >/tmp/built", True, True),
        ("cp -r dist \\\n  '/opt/app' && true", True, True),
        ("cc -o /tmp/tool tool.c", True, True),
        ("./configure --prefix=/opt/app", True, True),
        ("cp tool ~/bin/", False, True),
        ("pip install .", False, True),
    ],
)
def test_set_ups_that_write_outside_their_tree(script, in_job, as_command):
    assert (changes_machine(script), installs_outside(script)) == (in_job, as_command)
