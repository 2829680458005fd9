import random
import re
import subprocess
from dataclasses import replace
from textwrap import indent

import pytest

from firstbad.explain.hunks.patch import Patch
from firstbad.git import patches
from firstbad.git.repo import Repo
from firstbad.git.store import Store
from firstbad.report import overview
from tests.support.history import History
from tests.support.results import FOUND

LONG = "".join(f"line {number}\n" for number in range(30))


def store_of(history):
    return Store.of(Repo(history.path), history.path.parent / "store")


def tree(store, sha):
    return store.text("rev-parse", f"{sha}^{{tree}}")


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_every_kind_of_change_is_a_hunk_that_stands_alone(tmp_path, object_format):
    history = History(tmp_path / "repo", f"--object-format={object_format}")
    old = {
        "old name": LONG,
        "gone": "x\n",
        "logo": b"\0a",
        "run": "r\n",
        "caf\udce9": b"\xe9\r\nb\r\nc",
        "d": "f",
    }
    parent = history.commit(old)
    (history.path / "run").chmod(0o755)
    (history.path / "link").symlink_to("run")
    (history.path / "sub").mkdir()
    history.git("update-index", "--add", "--cacheinfo", f"160000,{parent},sub")
    new = {
        "old name": None,
        "new\tname": LONG.replace("line 9", "nine"),
        "gone": None,
        "logo": b"\0b",
        "d": None,
    }
    culprit = history.commit({**new, "caf\udce9": b"\xe8\r\nb\r\nd", "d/inner": "folder now\n"})
    before = history.snapshot()
    store = store_of(history)
    patch = Patch(store, parent, culprit)
    hunks = [hunk for (hunk,) in patch.groups()]
    assert [(hunk.path, hunk.diff.split("\n")[0]) for hunk in patch.shown(hunks)] == [
        ("caf\udce9", "@@ -1,2 +1,2 @@"),
        ("caf\udce9", "@@ -2,2 +2,2 @@"),
        ("d", "deleted file mode 100644"),
        ("d/inner", "new file mode 100644"),
        ("gone", "deleted file mode 100644"),
        ("link", "new file mode 120000"),
        ("logo", "Binary or very large files differ"),
        ("new\tname", "rename from old name"),
        ("new\tname", "@@ -8,5 +8,5 @@"),
        ("run", "old mode 100644"),
        ("sub", "new file mode 160000"),
    ]
    alone = [patch.commit([hunk]) for hunk in hunks]
    assert len({tree(store, sha) for sha in [parent, *alone]}) == len(hunks) + 1
    assert store.run("cat-file", "blob", f"{alone[1]}:caf\udce9") == b"\xe9\r\nb\r\nd"
    assert "nine" in store.text("cat-file", "blob", f"{alone[8]}:old name")
    assert tree(store, patch.commit(hunks)) == tree(store, culprit)
    assert Patch(store, parent, culprit).commit(hunks[:1]) == alone[0]
    assert history.snapshot() == before


def test_a_hunk_as_shown_is_the_hunk_that_was_run(history):
    rng = random.Random(1)
    lines = LONG.splitlines(keepends=True)
    edited = [rng.choice([line, line, "", f"new {line}", f"{line}more\n"]) for line in lines]
    parent, culprit = history.commit({"f": LONG}), history.commit({"f": "".join(["top\n", *edited])})
    store = store_of(history)
    patch = Patch(store, parent, culprit)
    assert len(patch.groups()) > 4
    for group in patch.groups():
        history.write({"f": LONG})
        diff = f"--- a/f\n+++ b/f\n{patch.shown(group)[0].diff}\n"
        subprocess.run(["git", "apply", "--unidiff-zero"], input=diff.encode(), cwd=history.path, check=True)
        assert (history.path / "f").read_bytes() == store.run("cat-file", "blob", f"{patch.commit(group)}:f")


def test_a_lock_file_stays_with_its_manifests_and_requirements_part_by_line(history):
    def files(n):
        lock = LONG.replace("line 1", f"v{n}")
        return {"yarn.lock": lock, "web/package.json": f"{n}\n", "requirements.txt": f"a=={n}\nb=={n}\n"}

    parent, culprit = history.commit(files(1)), history.commit(files(2))
    groups = Patch(store_of(history), parent, culprit).groups()
    assert [{hunk.change.path for hunk in group} for group in groups] == [
        {"requirements.txt"},
        {"requirements.txt"},
        {"yarn.lock", "web/package.json"},
    ]


@pytest.mark.parametrize("old_git", [False, True])
def test_a_revert_keeps_later_work_or_conflicts(history, monkeypatch, old_git):
    broken = LONG.replace("line 3\n", "bug\n")
    parent, culprit, later, clash = (
        history.commit({"f": text})
        for text in (LONG, broken, f"{broken}end\n", broken.replace("bug", "worse"))
    )
    store = store_of(history)
    if old_git:
        call = store.call
        monkeypatch.setattr(
            store,
            "call",
            lambda *a, **k: call(
                *(w.replace("--write-tree", "--new") if "merge-tree" in a else w for w in a), **k
            ),
        )
    assert store.text("show", f"{patches.revert(store, culprit, parent, later)}:f") == f"{LONG}end"
    assert patches.revert(store, culprit, parent, clash) is None


def test_a_hunk_that_runs_through_several_functions_is_in_none(history):
    three = "".join(f"def {name}():\n    pass\n" for name in "abc")
    parent = history.commit({"functions.py": "x\n", "methods.py": "x\n"})
    culprit = history.commit({"functions.py": three, "methods.py": f"class A:\n{indent(three, '  ')}"})
    patch = Patch(store_of(history), parent, culprit)
    assert [hunk.function for hunk in patch.shown([group[0] for group in patch.groups()])] == ["", "A"]


@pytest.mark.parametrize("old", [{"m.py": "X = 1\n"}, {"other": ""}])
def test_a_huge_hunk_shows_the_lines_that_the_traceback_passes_through(history, old):
    parent = history.commit(old)
    culprit = history.commit(
        {"m.py": "".join(f"def g{n}():\n    return {n}\n" for n in range(1, 601)) + "g450()\n"}
    )
    patch = Patch(store_of(history), parent, culprit)
    [hunk] = patch.shown(patch.groups()[0], {"m.py": [900, 1201]})
    shown = overview.diff_of(
        replace(FOUND, failure='File "m.py", line 1201\nFile "m.py", line 900'), hunk, 12
    )
    assert re.search(
        r"(?s)\+def g450\(\):\n\+    return 450\n.*\n…\n.*\+g450\(\)\n… more changed lines$", shown
    )
    assert (hunk.function, len(shown.split("\n")) <= 12) == ("", True)
