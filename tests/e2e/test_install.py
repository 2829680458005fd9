"""firstbad works when it is installed somewhere else, with only its declared dependencies."""

import os
import shutil
import subprocess
import sys

import pytest

from firstbad.cli.demo_project import CULPRIT
from tests.e2e.act import ROOT


def uv(*args):
    subprocess.run(["uv", "--quiet", "--cache-dir", ROOT / ".tools/uv-cache", *args], check=True)


def wheel(source, history, folder):
    uv("build", "--out-dir", folder / "dist", source)  # By way of the sdist.
    return next((folder / "dist").glob("*.whl"))


def git_url(source, history, folder):
    shutil.copytree(source, history.path, dirs_exist_ok=True)
    history.commit()
    return f"git+{history.path.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_demo_and_the_skill_come_with_it(package, source, history, tmp_path):
    programs = tmp_path / "an environment/bin"
    uv("venv", "--python", sys._base_executable, programs.parent)
    uv("pip", "install", "--python", programs / "python", package(source, history, tmp_path))

    def firstbad(*args, cwd):
        env = os.environ | {"PATH": os.defpath}
        done = subprocess.run(
            [programs / "firstbad", *args], cwd=cwd, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert CULPRIT in firstbad("demo", cwd=tmp_path)
    firstbad("init", "--agent", "claude", cwd=history.path)
    assert (history.path / ".claude/skills/bisect/SKILL.md").is_file()
