import pytest

from firstbad.errors import Unsupported, Untestable
from tests.support.workflows import CI, composite, job, replay, replayer

SUITE = composite(
    """
    - {name: Install, run: test ! -e no-install, shell: bash}
    - {name: Unit tests, run: 'test ! -e broken; echo ${{ inputs.flavour }} $OUTER', shell: bash}
    - {name: Upload coverage, run: echo uploaded; exit 9, shell: bash}
    """,
    "inputs: {flavour: {default: plain}}",
)


def test_a_composite_action_can_be_the_test(history):
    workflow = job("- {uses: ./suite, env: {OUTER: outer}}", "defaults: {run: {working-directory: nowhere}}")
    good = history.commit({CI: workflow, "suite/action.yml": SUITE})
    middle = history.commit({"no-install": ""})
    history.commit({"no-install": None, "broken": ""})
    with replayer(history, step="Run ./suite") as replaying:
        step = replaying.run().step
        assert step == "Run ./suite › Unit tests"
        assert replaying.run(good, step).output == "plain outer\n"
        assert [launch.script for launch in replaying.judge.launches] == [
            "test ! -e broken; echo plain $OUTER"
        ]
        with pytest.raises(Untestable, match="Install"):
            replaying.run(middle, step)


def test_a_local_action_is_each_commits_own_or_else_the_workflows(history):
    def action(word):
        return {"a/action.yaml": composite(f"- {{run: echo W={word} >> $GITHUB_ENV, shell: sh}}")}

    before, old = history.commit(), history.commit(action("old"))
    broken = history.commit({"a/action.yaml": "runs: ["})
    history.commit({CI: job("- uses: ./a\n- {name: Test, run: echo $W}"), **action("new")})
    with replayer(history) as replaying:
        assert [replaying.run(sha).output for sha in (before, old)] == ["new\n", "old\n"]
        with pytest.raises(Untestable, match="not valid YAML"):
            replaying.run(broken)


def test_a_composite_that_uses_itself_is_refused_by_the_limit(history):
    with pytest.raises(Unsupported, match="limit of 9"):
        replay(history, job("- uses: ./a\n- run: make test"), {"a/action.yml": composite("- uses: ./a")})
