import pytest

from firstbad.errors import Unsupported
from firstbad.request import Options
from tests.support.history import History
from tests.support.workflows import CI, composite, job, replay, replayer, run_script


@pytest.mark.parametrize("path", ["app", "repo", "repo/src/deep", "${{ github.workspace }}/app"])
def test_the_checkout_is_at_its_path_and_its_ref_is_the_commit_under_test(history, path):
    old = history.commit({"word": "old"})
    folder = path.rpartition("}/")[2]
    steps = f"""
        - {{uses: actions/checkout@v4, with: {{path: "{path}", ref: main}}}}
        - uses: ./{folder}/a
        - {{name: Test, run: "cat $GITHUB_WORKSPACE/made word", working-directory: {folder}}}
        """
    action = composite("- {run: printf + >> made, shell: sh}")
    history.commit({CI: job(steps), "word": "new", "a/action.yml": action})
    with replayer(history) as replaying:
        assert [replaying.run(sha).output for sha in (None, old)] == ["+new", "+old"]


def test_other_checkouts_are_made_beside_it(history, tmp_path):
    History(tmp_path / "server/acme/fixtures").commit({"word": "theirs "})
    history.commit({"word": "baseline "})
    history.git("branch", "baseline")
    steps = """
        - {uses: actions/checkout@v4, with: {repository: acme/fixtures, path: fixtures}}
        - {uses: actions/checkout@v4, with: {ref: baseline, path: base}}
        - {uses: actions/checkout@v4, with: {path: ours}}
        - {name: Test, run: cat ../fixtures/word ../base/word word, working-directory: ours}
        """
    ended = replay(
        history, job(steps), {"word": "ours"}, github={"server_url": (tmp_path / "server").as_uri()}
    )
    assert ended.output == "theirs baseline ours"


@pytest.fixture
def other_checkout(tmp_path):
    """A workflow that checks out a second repository at a path, and the `github` context that finds it."""
    History(tmp_path / "server/acme/fixtures").commit({"word": "theirs"})
    steps = """
        - uses: actions/checkout@v4
        - {uses: actions/checkout@v4, with: {repository: acme/fixtures, path: WHERE}}
        - {name: Test, run: 'true'}
        """
    return job(steps), {"server_url": (tmp_path / "server").as_uri()}


def test_no_checkout_is_made_outside_the_workspace(history, other_checkout):
    workflow, github = other_checkout
    with pytest.raises(Unsupported, match="beside` is outside the workspace"):
        replay(history, workflow.replace("WHERE", "../beside"), github=github)
    assert run_script(history, workflow.replace("WHERE", "../beside"), github=github) == 125


def test_a_script_that_runs_in_place_leaves_the_users_folder_alone(history, other_checkout):
    workflow, github = other_checkout
    history.commit({"fixtures/word": "ours"})
    options = Options(metric_file="bench.json")
    assert run_script(history, workflow.replace("WHERE", "fixtures"), options, github=github) == 0
    assert (history.path / "fixtures/word").read_text() == "ours"
