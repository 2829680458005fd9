"""The user's dependency folders serve every commit, while the code under test is the commit's own."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.searching import OK, breaking_line, culprit_of, search

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
CHECK = "python -c 'import app, dep; assert app.VALUE == dep.WANTED'"


def python_project(history):
    files = {".gitignore": ".venv/\n", "src/app/__init__.py": "VALUE = 1\n", "requirements.txt": "dep==1\n"}
    return history.line(4, {0: files, 3: {"src/app/__init__.py": "VALUE = 2\n"}})


def editable_environment(folder, history, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "app.pth").write_text(f"{history.path / 'src'}\n")
    (site / "dep.py").write_text("WANTED = 1\n")
    (folder / "bin/check").write_text(f"#!{folder}/bin/python\nimport app\nassert app.VALUE == 1\n")
    (folder / "bin/check").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", str(folder))


@pytest.mark.parametrize("command", [CHECK, "check", ".venv/bin/check"])
def test_an_environment_in_the_checkout_is_copied_and_imports_the_commit(history, monkeypatch, command):
    shas = python_project(history)
    editable_environment(history.path / ".venv", history, monkeypatch)
    before = history.snapshot()
    assert culprit_of(search(history, command, good=shas[0], confirm=1)) == shas[3]
    assert history.snapshot() == before


def test_an_editable_install_elsewhere_is_explained_with_its_cure(history, tmp_path, monkeypatch):
    shas = python_project(history)
    editable_environment(tmp_path / "env", history, monkeypatch)
    before = history.snapshot()
    result = search(history, CHECK, good=shas[0])
    assert (result.status, "editable install" in result.summary) == ("unsupported", True)
    assert ("--setup" in result.next_steps[0], "env PYTHONPATH=src" in result.next_steps[1]) == (True, True)
    assert history.snapshot() == before
    assert culprit_of(search(history, f"env PYTHONPATH=src {CHECK}", good=shas[0], confirm=1)) == shas[3]
    assert culprit_of(search(history, "grep -q 1 src/app/__init__.py", good=shas[0], confirm=1)) == shas[3]


def test_an_editable_install_behind_a_wrapper_script(history, tmp_path, monkeypatch):
    shas = python_project(history)
    with monkeypatch.context() as not_active:
        editable_environment(tmp_path / "env", history, not_active)
    history.write({"run.sh": f"{tmp_path}/env/bin/check\n"})
    result = search(history, "sh run.sh", good=shas[0], overlay=("run.sh",))
    assert (result.status, "editable install" in result.summary) == ("unsupported", True)


def node_workspace(history, changes):
    files = {
        ".gitignore": "node_modules\n",
        "package-lock.json": '{"version": "1.0.0", "packages": {"node_modules/dep": {"version": "1"}}}',
        "packages/lib/index.js": "module.exports = 1\n",
        "test.js": "require('assert').equal(require('lib'), require('dep'))\n",
    }
    shas = history.line(5, {0: files, 4: {"packages/lib/index.js": "module.exports = 2\n"}, **changes})
    history.write({"node_modules/dep/index.js": "module.exports = 1\n", "node_modules/.cache/passed": ""})
    return shas


@needs_node
@pytest.mark.parametrize("absolute", [False, True])
def test_workspace_links_lead_to_each_commits_own_code(history, absolute):
    bump = '{"version": "1.1.0",\r\n "packages": {"node_modules/dep": {"version": "1"}}}'
    shas = node_workspace(history, {2: {"package-lock.json": bump}})
    (history.path / "node_modules/lib").symlink_to(
        history.path / "packages/lib" if absolute else "../packages/lib"
    )
    before = history.snapshot()
    cached = "test -e node_modules/.cache/passed || { node test.js && mkdir -p node_modules/.cache/passed; }"
    assert culprit_of(search(history, cached, good=shas[0], confirm=1)) == shas[4]
    assert history.snapshot() == before


@needs_node
def test_other_lock_files_get_the_setup_line_and_no_blame(history):
    shas = node_workspace(
        history, {2: {"package-lock.json": '{"packages": {"node_modules/dep": {"version": "2"}}}'}}
    )
    (history.path / "node_modules/lib").symlink_to("../packages/lib")
    result = search(history, "node test.js", good=shas[0])
    assert (result.status, "--setup 'npm ci'" in result.summary) == ("unsupported", True)
    assert culprit_of(search(history, "grep -q 1 packages/lib/index.js", good=shas[0], confirm=1)) == shas[4]


def test_a_lock_file_that_is_not_committed_does_not_stop_the_copy(history):
    files = {".gitignore": "node_modules\npackage-lock.json\n", "package.json": "{}"}
    shas = breaking_line(history, 2, 2, {0: files})
    history.write({"package-lock.json": "{}", "node_modules/dep/index.js": ""})
    result = search(history, f"test -e node_modules/dep && {OK}", good=shas[0], confirm=1)
    assert culprit_of(result) == shas[2]
