from firstbad.explain.refs import first_release, maintained_branches
from firstbad.git.repo import Repo


def test_releases_are_versions_and_maintained_branches_are_recent_and_long_lived(history):
    repo = Repo(history.path)
    history.commit()
    history.git("branch", "0.9.x")
    history.clock += 400 * 86400
    history.commit()
    history.git("tag", "v1.9")
    history.git("tag", "key", "HEAD^{tree}")
    history.git("tag", "-a", "-m", "A tree", "v0.1", "HEAD^{tree}")
    for name in ("1.x", "fix-1.2-crash"):
        history.git("branch", name)
    commit = history.commit()
    history.git("tag", "nightly")
    assert first_release(repo, commit) is None
    history.git("tag", "v2.0rc1")
    assert first_release(repo, commit).name == "v2.0rc1"
    released = history.commit()
    history.git("branch", "feature/x")
    history.git("update-ref", "refs/remotes/upstream/release/2.0", "HEAD")
    history.commit()
    history.git("tag", "v2.0.1")
    history.git("tag", "v2", released)
    history.git("tag", "-a", "-m", "Tagged late", "v2.0", released)
    assert first_release(repo, commit)[:2] == ("v2.0", released)
    having, lacking = ([ref.name for ref in refs] for refs in maintained_branches(repo, commit))
    assert (having, lacking) == (["main", "release/2.0"], ["1.x"])
