import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from firstbad.replay.toolchains import private_python

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.fixture
def wheel(tmp_path):
    path = tmp_path / "mark-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mark.py", "def main():\n    print(__file__)\n")
        archive.writestr("mark-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: mark\nVersion: 1\n")
        archive.writestr("mark-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("mark-1.dist-info/entry_points.txt", "[console_scripts]\nmark = mark:main\n")
        archive.writestr("mark-1.data/headers/mark.h", "")
        archive.writestr("mark-1.data/data/lib/pkgconfig/mark.pc", "")
        archive.writestr("mark-1.dist-info/RECORD", "")
    return path


@pytest.mark.parametrize(
    "install",
    [
        "pip install",
        "python3 -m pip install --user",
        "python -m venv --without-pip v; . v/bin/activate; pip --python v/bin/python install",
    ],
)
def test_python_installs_stay_with_their_commit(new_job, wheel, install, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    first = new_job()
    where = first.sh(f"{install} -q --no-index {wheel} 2>/dev/null; mark")
    assert Path(where).is_relative_to(first.run.state.parent)
    assert {path.name for path in first.run.state.parent.rglob("mark.*")} >= {"mark.h", "mark.pc"}
    assert new_job().attempt("python -c 'import mark' || mark").code == 127


@pytest.mark.parametrize("linked", [False, True])
def test_pip_is_shared_and_replacing_it_changes_one_install_only(new_job, tmp_path, monkeypatch, linked):
    if linked:  # As with a Python that we installed, or that tested code cannot write to.
        monkeypatch.setattr(private_python, "_may_link", lambda *_: True)
    with zipfile.ZipFile(tmp_path / "pip-99-py3-none-any.whl", "w") as archive:
        archive.writestr("pip/__init__.py", "__version__ = '99'\n")
        archive.writestr("pip-99.dist-info/METADATA", "Metadata-Version: 2.1\nName: pip\nVersion: 99\n")
        archive.writestr("pip-99.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("pip-99.dist-info/RECORD", "")
    first, second = new_job("pip install ."), new_job("pip install .")
    assert not list(first.run.state.rglob("pip/__init__.py"))
    assert "Successfully uninstalled pip" in first.sh(f"pip install --no-index {archive.filename}")
    show = "python -c 'import pip, importlib.metadata as m; print(pip.__version__, m.version(\"pip\"))'"
    assert first.sh(show) == "99 99"
    code, listed = second.sh(show).split()
    assert code == listed != "99"
    pip = Path(second.sh("python -c 'import pip; print(pip.__file__)'")).resolve()
    assert pip.is_relative_to(tmp_path) != linked or not os.access(pip, os.W_OK)


def test_a_job_that_installs_its_packages_does_not_see_this_machines(new_job):
    assert "No module named 'yaml'" in new_job("pip install .").attempt("python -c 'import yaml'").output


def test_a_job_that_installs_nothing_can_import_them_but_pip_cannot_touch_them(new_job):
    job = new_job()
    job.sh("""python -c 'import yaml, importlib.metadata as m; m.version("PyYAML")'""")
    assert "yaml" not in job.sh("pip list").lower()


@pytest.mark.parametrize(("first", "code"), [("true", 0), ("scripts/install", 1)])
def test_a_python_that_is_set_up_sees_them_only_if_nothing_installs(new_job, first, code):
    job = new_job(first, "python -m pytest", uses=["actions/setup-python@v5"])
    job.uses("actions/setup-python@v5")
    assert job.attempt("python -c 'import yaml'").code == code


def test_uv_installs_this_commits_code_into_the_private_python(new_job):
    project = '[project]\nname = "mark"\nversion = "1"\ndescription = "x"\n'
    project += '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
    job = new_job(files={"pyproject.toml": project, "src/mark.py": "print('first', __file__)"})
    job.uses("astral-sh/setup-uv@v6")
    said, where = job.sh("uv pip install -q --system .; python -c 'import mark'").split()
    assert (said, Path(where).is_relative_to(job.run.state)) == ("first", True)
    job.sh("uv sync -q --no-editable; rm -r .venv")

    (job.run.tree / "src/mark.py").write_text("print('second')")
    shutil.rmtree(job.run.state)
    job.run.state.mkdir()
    job.env = job.toolchains.new_machine(job.run)
    job.uses("astral-sh/setup-uv@v6")
    assert job.sh("uv run -q --no-editable python -c 'import mark'") == "second"
