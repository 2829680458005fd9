import shutil
import subprocess
import sys

from firstbad.sandbox.installed_copies import installed_copies
from tests.support.searching import culprit_of, search

CHECK = "python -c 'import app; assert app.VALUE == 1'"


def test_a_copy_in_the_users_environment_is_refused_only_when_it_is_imported(history):
    files = {".gitignore": ".venv/\n", "src/app/__init__.py": "VALUE = 1\n"}
    shas = history.line(2, {0: files, 2: {"src/app/__init__.py": "VALUE = 2\n"}})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", history.path / ".venv"], check=True)
    (site,) = history.path.glob(".venv/lib/*/site-packages")
    shutil.copytree(history.path / "src/app", site / "app")
    result = search(history, CHECK, good=shas[0])
    assert (result.status, "installed copy" in result.summary) == ("unsupported", True)
    assert ("--setup" in result.next_steps[0], "env PYTHONPATH=src" in result.next_steps[1]) == (True, True)
    assert culprit_of(search(history, f"env PYTHONPATH=src {CHECK}", good=shas[0], confirm=1)) == shas[2]
    install = "cp -r src/app .venv/lib/*/site-packages"
    assert culprit_of(search(history, CHECK, setup=install, good=shas[0], confirm=1)) == shas[2]


def test_a_tool_or_a_library_with_the_name_of_a_folder_is_no_copy(history):
    history.write(
        {
            "repo/pyproject.toml": '[project]\nname = "My.App"\n',
            **dict.fromkeys(("repo/app/new.py", "site/app/old.py", "repo/lib/six.py", "site/six.py"), ""),
            **dict.fromkeys(("repo/build/notes.txt", "site/build/__init__.py"), ""),
            **dict.fromkeys(("repo/tool/__init__.py", "site/tool/__init__.py", "site/tool/main.py"), ""),
            "site/my_app-1.dist-info/RECORD": "app/old.py,,\n",
            "site/six-1.dist-info/RECORD": "six.py,,\n",
        }
    )
    assert installed_copies(history.path / "repo", [history.path / "site"]) == [history.path / "site/app"]
