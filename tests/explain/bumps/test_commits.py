"""The real package managers take the rewritten files in a frozen install, and install what was meant."""

import pytest

from firstbad.explain.bumps.commits import PackageCommits
from firstbad.explain.bumps.listing import bumps
from firstbad.git.patches import file_changes
from firstbad.git.repo import Repo
from tests.support.locked_projects import PROJECTS, grouped_bump, installed, use_only
from tests.support.registry_server import GO_PREFIX, RegistryServer
from tests.support.searching import search


def split(history, parent, culprit):
    repo = Repo(history.path)
    commits = PackageCommits(repo, parent, culprit, bumps(repo, file_changes(repo, parent, culprit)))
    return commits, {bump.package.removeprefix(GO_PREFIX): at for at, bump in enumerate(commits.moves)}


@pytest.mark.parametrize("manager", PROJECTS)
def test_a_frozen_install_takes_a_lock_with_packages_moved_back(manager, history, monkeypatch):
    with RegistryServer() as registry:
        use_only(registry.url, monkeypatch)
        parent, culprit = grouped_bump(PROJECTS[manager], history, registry)
        commits, numbers = split(history, parent, culprit)
        assert numbers.keys() - {"fresh"} == {"pad", "kit", "base"}
        if manager in ("poetry", "npm", "yarn", "berry"):  # Their locks have the ranges.
            assert commits.ties[numbers["base"]] == {numbers["kit"]}
        assert numbers["kit"] in commits.dependents[numbers["base"]]
        if manager != "go":  # Its go.sum keeps the sums of both.
            assert commits.commit(frozenset(numbers.values())) == parent
        history.git("checkout", "-q", commits.commit(frozenset({numbers["pad"], numbers["kit"]})))
        wanted = {"pad": "1.0.0", "gone": "1.0.0", "kit": "1.0.0", "base": "1.1.0"}
        assert installed(PROJECTS[manager], history.path) == wanted


def test_a_transitive_package_is_named_through_an_index_that_needs_a_password(history, monkeypatch):
    with RegistryServer(password="letmein") as registry:
        use_only(registry.url.replace("//", "//user:letmein@"), monkeypatch)
        project = PROJECTS["requirements"]
        good, _ = grouped_bump(project, history, registry)
        check = "grep -q 1.0.0 .venv/lib/*/site-packages/base.py"
        result = search(history, check, good=good, setup=project.install, confirm=1, no_explain=False)
    assert [(bump.package, bump.after) for bump in result.bumps if bump.proved] == [("base", "1.1.0")], result
    assert "`kit` had to be moved back on both sides" in result.summary
    assert result.next_steps[0].startswith("Pin `base` to `1.0.0` and pin `kit` to `1.0.0`")
