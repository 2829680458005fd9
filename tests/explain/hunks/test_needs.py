from firstbad.explain.hunks.likelihood import FailingRun, Likelihood
from firstbad.explain.hunks.needs import needs_of
from firstbad.explain.hunks.patch import Patch
from firstbad.git.repo import Repo
from firstbad.git.store import Store


def read(history, before, after, failing=None):
    parent, culprit = history.commit(before), history.commit(after)
    patch = Patch(Store.of(Repo(history.path), history.path.parent / "store"), parent, culprit)
    return Likelihood(patch, [hunk for group in patch.groups() for hunk in group], failing or FailingRun())


def test_names_signatures_and_statements_tie_hunks(history):
    files = {
        "gone.py": ("if 1:\n    LIMIT = 1\n", "if 1:\n    pass\n"),
        "user.py": ("from gone import LIMIT\n", "import os\n"),
        "new.js": (None, "export function helper() {}\n"),
        "page.js": ("x()\n", "helper()\n"),
        "api.py": ("def send(a):\n    pass\n", "def send(a, b):\n    pass\n"),
        "alias.py": ("# don't\nx = 1\n", "import typing as t\n# don't\nx: t.Any = 1\n"),
        "call.py": ("send(1)\n", "send(1, 2)\n"),
        "body.py": (
            "class A:\n  def f():\n    1\n    0\n    2\n  def g():\n    3\n",
            "class A:\n  def f():\n    4\n    0\n    5\n  def g():\n    6\n",
        ),
    }
    sides = ({path: texts[side] for path, texts in files.items() if texts[side]} for side in (0, 1))
    texts = list(read(history, *sides).texts.values())
    needs = needs_of([[text] for text in texts])
    names = [f"{text.path}:{text.numbers.start}" for text in texts]
    by_name, by_statement = ({(names[a], names[b]) for a, b in pairs if a != b} for pairs in needs[:2])
    assert by_name == {
        ("gone.py:2", "user.py:1"),
        ("alias.py:3", "alias.py:1"),
        ("page.js:1", "new.js:1"),
        ("api.py:1", "call.py:1"),
        ("call.py:1", "api.py:1"),
    }
    assert by_statement == {("body.py:3", "body.py:5"), ("body.py:5", "body.py:3")}


def test_hunks_are_ranked_by_the_traceback_and_then_by_what_ran(history):
    def files(value):
        code = f"def f():\n    a = {value}\n    return a\n"
        return {"README.md": f"{value}", "test_a.py": code, **{f"src/p/{name}.py": code for name in "abcde"}}

    output = 'test_a.py:2: in f\n  File "/v/site-packages/p/e.py", line 2, in f\nsrc/p/c.py:3: Error\n'
    failing = FailingRun(
        f"{output}src/p/a.py:2: UserWarning: old\n", executed={"src/p/d.py": (2,), "src/p/b.py": ("f",)}
    )
    likelihood = read(history, files(0), files(1), failing)
    shown = likelihood.shown(likelihood.texts)
    assert [hunk.path for hunk in shown] == [
        *(f"src/p/{name}.py" for name in "edcba"),
        "test_a.py",
        "README.md",
    ]
    assert not any(hunk.proved for hunk in shown)
