import pytest

from firstbad.sandbox import deleting
from tests.support.searching import OK, breaking_line, culprit_of, scratch_areas, search


def test_stale_bytecode(history, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    shas = history.line(9, {0: {"m.py": "V=1\n"}, 6: {"m.py": "V=2\n"}})
    command = "touch -t 202001010000 m.py; python -S -c 'import m; assert m.V == 1'"
    assert culprit_of(search(history, command, good=shas[0], confirm=1)) == shas[6]


@pytest.mark.parametrize("place", ["built", "$TMPDIR/built", "../built"])
def test_stale_build(history, place):
    shas = breaking_line(history, 8, 3, {0: {".gitignore": "built\n"}})
    assert (
        culprit_of(search(history, f"[ -e {place} ] || cp state {place}; grep -q ok {place}", good=shas[0]))
        == shas[3]
    )


@pytest.mark.parametrize(
    "mischief",
    [
        'rm -rf "$PWD"',
        'tree=$PWD; cd ..; rm -rf "$tree"; ln -s CHECKOUT "$tree"',
        'rm -rf "$(dirname "$PWD")"',
        "echo bad > state; git update-index --skip-worktree state",
        "git stash -u; git checkout -qb stray; git tag stray; git branch -D main; git config core.bare true; git gc -q",
        "git push origin HEAD:refs/heads/stray",
        "mkdir -p locked/in; touch locked/in/file; chmod -R a-rwx locked; rm -rf .git",
    ],
)
def test_a_test_that_wrecks_its_tree(history, mischief):
    shas = breaking_line(history, 4, 3)
    history.git("remote", "add", "origin", str(history.path))
    history.write({"state": "stashed\n"})
    history.git("stash")
    history.write({"state": "staged\n", "untracked": "mine\n"})
    history.git("add", "state")
    before = history.snapshot()
    command = f"{OK}; code=$?; {mischief.replace('CHECKOUT', str(history.path))}; exit $code"
    assert culprit_of(search(history, command, good=shas[0], confirm=2)) == shas[3]
    assert history.snapshot() == before
    assert scratch_areas() == []


def test_large_leftovers_are_moved_away_before_the_next_run(history, monkeypatch):
    monkeypatch.setattr(deleting, "FEW_FILES", 2)
    moved, delete = [], deleting.delete_in_background
    monkeypatch.setattr(deleting, "delete_in_background", lambda paths: moved.extend(paths) or delete(paths))
    shas = breaking_line(history, 1, 1, {0: {"src/code": "x"}})
    places = "src/built ../beside $TMPDIR/built"
    command = f"for p in {places}; do mkdir $p || exit 125; touch $p/a $p/b $p/c; done; {OK}"
    result = search(history, command, good=shas[0], confirm=1)
    assert culprit_of(result) == shas[1]
    assert (len(moved) > 0, len(moved) % 3) == (True, 0)


def test_a_benchmark_does_not_overlap_the_deleting(tmp_path, monkeypatch):
    monkeypatch.setattr(deleting, "FEW_FILES", 0)
    (tmp_path / "built/file").mkdir(parents=True)
    deleting.Trash(tmp_path / "trash", waits=True).discard(tmp_path / "built")
    assert list(tmp_path.rglob("*")) == [tmp_path / "trash"]
