"""Repositories as people really have them."""

import os
import shutil

import pytest

from firstbad.hunt.engine import hunt
from firstbad.request import Options, Request, WorkflowCheck
from tests.support.history import History
from tests.support.searching import OK, breaking_line, culprit_of, search


def clone_of(history, path, *flags):
    history.git("config", "uploadpack.allowFilter", "true")
    history.git(
        "-c", "protocol.file.allow=always", "clone", "-q", *flags, f"file://{history.path}", str(path)
    )
    clone = History.__new__(History)
    clone.path, clone.clock = path, history.clock
    return clone


@pytest.mark.parametrize(
    "flags", [["--bare"], ["--filter=blob:none"], ["--filter=tree:0"], ["--sparse"], ["--depth=1"]]
)
def test_kinds_of_clone(history, tmp_path, flags):
    shas = breaking_line(history, 6, 4, {0: {"deep/file": "x"}})
    history.git("tag", "-am", "release", "v1", shas[0])
    clone = clone_of(history, tmp_path / "a clone", *flags)
    before = clone.snapshot()
    command = f"test -e deep/file && git describe | grep -q ^v1 || exit 125; {OK}"
    result = search(clone, command, good="v1", out=str(tmp_path / "out"), no_explain=False)
    assert (culprit_of(result), result.hunks[0].path) == (shas[4], "state")
    assert clone.snapshot() == before


def test_a_shallow_clone_that_cannot_be_deepened_says_so(history, tmp_path):
    breaking_line(history, 3, 2)
    clone = clone_of(history, tmp_path / "clone", "--depth=1")
    shutil.rmtree(history.path)
    result = search(clone)
    assert (result.status, "could not be deepened" in result.notes[0]) == ("good_fails", True)


def test_sha256(tmp_path):
    history = History(tmp_path / "repo", "--object-format=sha256")
    shas = breaking_line(history, 4, 3)
    result = search(history, f"git log -1 || exit 125; {OK}", good=shas[0], no_explain=False)
    assert (culprit_of(result), len(shas[3]), result.revert.outcome) == (shas[3], 64, "pass")


def test_a_linked_worktree_and_a_subfolder(history, tmp_path):
    shas = breaking_line(history, 4, 3)
    history.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked $HOME"), shas[3])
    result = history.bisect("--good", "HEAD~3", "--", OK, cwd=tmp_path / "linked $HOME" / "notes")
    assert (result["bad"]["sha"], result["culprit"]["sha"]) == (shas[3], shas[3])


def test_names_and_output_that_are_not_utf8(history):
    odd = os.fsdecode(b"caf\xe9 [1].txt")
    shas = history.line(2, {0: {odd: "ok\n"}})
    history.git("config", "i18n.commitEncoding", "latin1")
    culprit = history.commit({odd: b"br\xf8ken\n"}, os.fsdecode(b"Caf\xe9"))
    history.git("config", "--unset", "i18n.commitEncoding")
    words = [
        "--good",
        shas[0],
        "--setup",
        "touch made-$(printf '\\351')",
        "--",
        "ls; cat caf*; grep -q 'ok$' caf*",
    ]
    result = history.bisect(*words)
    assert (result["culprit"]["sha"], result["culprit"]["subject"]) == (culprit, "Café")
    assert history.firstbad("run", *words, env={"PYTHONIOENCODING": "ascii"}).returncode == 0


def test_hooks_autocrlf_and_inherited_variables(history, tmp_path):
    shas = breaking_line(history, 4, 3, {0: {"check": f"#!/bin/sh\n{OK}\n"}})
    hooks = History(tmp_path / "hooks")
    for name in ("post-checkout", "reference-transaction", "post-index-change"):
        hooks.write({name: f"#!/bin/sh\ntouch {tmp_path}/hooked\n"})
    other = History(tmp_path / "other")
    history.git("config", "--global", "core.autocrlf", "true")
    before = history.snapshot()
    history.git("config", "--global", "core.hooksPath", str(hooks.path))
    places = {
        "GIT_DIR": other.path / ".git",
        "GIT_WORK_TREE": other.path,
        "GIT_INDEX_FILE": history.path / ".git/index",
    }
    command = 'test "$(git rev-parse HEAD)" = $FIRSTBAD_SHA || exit 125; ./check'
    result = history.bisect(
        "--good", shas[0], "--", command, env={name: str(path) for name, path in places.items()}
    )
    assert (result["culprit"]["sha"], (tmp_path / "hooked").exists()) == (shas[3], False)
    assert history.snapshot() == before


def with_submodule(history, tmp_path):
    library = History(tmp_path / "library")
    versions = [library.commit({"state": state}) for state in ("ok\n", "bad\n")]
    shas = [history.commit()]
    history.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "lib")
    for number in range(1, 6):
        history.git("-C", "lib", "checkout", "-q", versions[number >= 4])
        shas.append(history.commit())
    history.git("rm", "-qf", "lib")
    shas.append(history.commit({"lib/own": ""}))
    return shas


@pytest.mark.parametrize("fresh_clone", [False, True])
def test_submodules_follow_each_commit(history, tmp_path, fresh_clone):
    shas = with_submodule(history, tmp_path)
    repo = clone_of(history, tmp_path / "clone") if fresh_clone else history
    if not fresh_clone:
        shutil.rmtree(tmp_path / "library")
    before = repo.snapshot()
    assert culprit_of(search(repo, "grep -q ok lib/state", good=shas[1])) == shas[4]
    assert culprit_of(search(repo, "test -e lib/state -a -e lib/.git", good=shas[1])) == shas[6]
    assert culprit_of(search(repo, "! test -e lib/own -a ! -e lib/.git", good=shas[1])) == shas[6]
    assert repo.snapshot() == before


def replayed(history, checkout, check):
    steps = f"[{{uses: actions/checkout@v4, with: {{{checkout}}}}}, {{name: Test, run: '{check}'}}]"
    history.commit(
        {".github/workflows/ci.yml": f"on: push\njobs: {{test: {{runs-on: ubuntu-latest, steps: {steps}}}}}"}
    )
    request = Request(history.path, WorkflowCheck(".github/workflows/ci.yml"), Options(repeat=1, max_runs=1))
    return hunt(request).steps[0].outcome


@pytest.mark.parametrize(("checkout", "outcome"), [("", "fail"), ("submodules: true", "pass")])
def test_a_job_gets_submodules_only_when_it_asks(history, tmp_path, checkout, outcome):
    history.git("reset", "-q", "--hard", with_submodule(history, tmp_path)[1])
    assert replayed(history, checkout, "test -e lib/state") == outcome


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
@pytest.mark.parametrize(("checkout", "outcome"), [("", "fail"), ("lfs: true", "pass")])
def test_a_job_gets_lfs_files_only_when_it_asks(history, checkout, outcome):
    history.git("lfs", "install", "--local")
    history.git("lfs", "track", "state")
    history.commit({"state": "ok\n"})
    assert replayed(history, checkout, "grep -qx ok state") == outcome


def test_a_submodule_that_cannot_be_fetched(history, tmp_path):
    shas = with_submodule(history, tmp_path)
    clone = clone_of(history, tmp_path / "clone")
    shutil.rmtree(tmp_path / "library")
    unneeded = search(clone, "[ $(ls notes | wc -l) -le 3 ]", good=shas[0], bad=shas[5], confirm=1)
    assert (culprit_of(unneeded), "empty at every commit" in unneeded.notes[0]) == (shas[3], True)
    needed = search(clone, "! test -d lib || grep -q ok lib/state", good=shas[0], confirm=1)
    assert (needed.status, list(needed.candidates)) == ("range", shas[1:])


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
@pytest.mark.parametrize("fresh_clone", [False, True])
def test_lfs_files_follow_each_commit(history, tmp_path, fresh_clone):
    history.git("lfs", "install", "--local")
    history.git("lfs", "track", "state")
    shas = breaking_line(history, 4, 3)
    assert history.git("show", f"{shas[0]}:state").startswith("version ")
    repo = clone_of(history, tmp_path / "clone") if fresh_clone else history
    before = repo.snapshot()
    assert culprit_of(search(repo, "grep -qx ok state", good=shas[0], confirm=1)) == shas[3]
    assert repo.snapshot() == before
