"""Small projects with a known break, and what GitHub would say about them."""

from firstbad.git.fast_import import NewCommit, create
from tests.support.history import START

CI = """\
name: CI
on: [push, pull_request, merge_group]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Test
        run: make ${{ env.TARGET }}
        env: { TARGET: test }
"""
FILES = {
    ".github/workflows/ci.yml": CI,
    "Makefile": "test:\n\tgrep -qx 42 answer\nbenchmark:\n\tcp numbers.json benchmark.json\n",
    "answer": "42\n",
}
BREAK = {"answer": "41\n"}


def jobs(conclusion, name="test", step="Test"):
    steps = [["Set up job", "success"], ["Run actions/checkout@v7", "success"], [step, conclusion]]
    return [{"name": name, "conclusion": conclusion, "steps": steps}]


def red_main(history, hub, length=6, at=4, **red_run):
    """Main breaks in pull request 7. Returns the culprit and the id of the red run."""
    changes = [{0: FILES, at: BREAK}.get(number, {"note": str(number)}) for number in range(length + 1)]
    commits = create(history.path, [NewCommit(f"c{n}", files, START + n) for n, files in enumerate(changes)])
    hub.add_pull(7, [commits[at]])
    hub.add_run(commits[0], "success", jobs("success"))
    red_run = {"conclusion": "failure", "jobs": jobs("failure"), **red_run}
    return commits[at], hub.add_run(commits[-1], **red_run)


def red_pull(history, hub, fork=False, files=BREAK):
    """The open pull request 9 breaks in its second commit of three, which is returned."""
    base = history.commit(FILES)
    history.git("switch", "-q", "--detach")
    commits = [history.commit(), history.commit(files), history.commit()]
    history.git("update-ref", "refs/pull/9/head", commits[-1])
    history.git("switch", "-q", "main")
    hub.add_pull(9, commits, merged=False, labels=["bisect"], base_sha=base, fork=fork)
    hub.add_run(base, "success", jobs("success"))
    hub.add_run(commits[-1], "failure", jobs("failure"), event="pull_request", head_branch="topic", fork=fork)
    return commits[1]


def answer(hub, number):
    """Our one comment on that issue or pull request."""
    [body] = [c["body"] for c in hub.comments.values() if c["issue"] == number and c["user"] == hub.login]
    assert body.startswith("<!-- firstbad")
    return body


def assert_named(hub, number, culprit, outputs):
    assert (outputs.get("status"), outputs.get("culprit")) == ("found", culprit)
    headline = next(line for line in answer(hub, number).splitlines() if line.startswith("#"))
    assert f"/commit/{culprit}" in headline
