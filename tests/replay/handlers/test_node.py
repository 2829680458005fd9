import pytest

from firstbad.errors import Unsupported, Untestable
from firstbad.request import Options
from tests.support.workflows import CI, javascript, job, predicate_codes, replay, replayer, search_job

pytestmark = pytest.mark.usefixtures("with_node")

TOOL = javascript(
    pre="add('TRACE', 'pre'); add('GITHUB_STATE', 'early=1'); add('GITHUB_ENV', 'FROM_PRE=yes')",
    main="""
        add('TRACE', ['main', env['INPUT_MY-NAME'], env.INPUT_SIZE, `token=${env.INPUT_TOKEN}`, env.STATE_early,
                      env.GITHUB_ACTION, env.GITHUB_ACTION_REPOSITORY, env.GITHUB_ACTION_REF].join(' '))
        add('GITHUB_OUTPUT', 'new-way=a'); add('GITHUB_PATH', __dirname + '/bin')
        console.log('::set-output name=old::b%25\\n::save-state name=late::2')""",
    post="add('TRACE', `post ${env.STATE_early} ${env.STATE_late} ${env.INPUT_SIZE}`)",
    top="inputs: {My-Name: {default: unused}, size: {default: '${{ runner.os }}'}, "
    "token: {default: '${{ github.token }}'}}",
    folder="sub/",
) | {"sub/bin/tool": "#!/bin/sh\necho tool\n"}
USES_TOOL = """
    - run: echo "first $FROM_PRE" >> "$TRACE"
    - {id: it, uses: acme/tools/sub@v1, with: {my-name: given}}
    - name: Test
      run: |
        echo "test ${{ steps.it.outputs.new-way }} ${{ steps.it.outputs.old }} $(tool) $INPUT_SIZE" >> "$TRACE"
        test ! -e broken
    """
TRACE = [
    "pre",
    "first yes",
    "main given Linux token= 1 it acme/tools v1",
    "test a b% tool ",
    "post 1 2 Linux",
]


def test_an_action_gets_its_phases_inputs_and_state_in_every_run_and_in_the_predicate(
    history, publish, tmp_path, monkeypatch
):
    publish("acme/tools@v1", TOOL)
    trace = tmp_path / "trace"
    monkeypatch.setenv("GITHUB_TOKEN", "not-for-actions")
    result, culprit = search_job(
        history, job(USES_TOOL, f"env: {{TRACE: '{trace}'}}"), {2: {"broken": ""}}, length=2
    )
    assert culprit == 2
    assert predicate_codes(history, result) == [0, 1]
    assert trace.read_text().splitlines() == TRACE * (len(result.steps) + 2)


LINTER = """
    for (const line of fs.readFileSync('faults', 'utf8').split('\\n').filter(Boolean)) {
      console.log(`::error file=faults,line=1::${line}`); process.exitCode = 1
    }"""


def test_an_action_that_is_the_check_is_judged_by_its_annotations(history, publish):
    publish("acme/lint@v1", javascript(LINTER))
    changes = {
        0: {"faults": ""},
        1: {"faults": "older"},
        2: {"faults": "older\ntoday"},
        3: {"faults": "today"},
    }
    result, culprit = search_job(
        history, job("- uses: actions/checkout@v4\n- uses: acme/lint@v1"), changes, length=3
    )
    assert culprit == 2
    assert predicate_codes(history, result) == [0, 1]


def test_a_local_action_is_each_commits_own_and_its_post_can_be_the_failure(history):
    def action(code):
        return javascript("", pre="process.exit(9)", post=f"process.exit({code})", folder="check/")

    good = history.commit({CI: job("- {name: Test, uses: ./check}"), **action(0)})
    unbuilt = history.commit({"check/main.js": None})
    history.commit(action(3))
    with replayer(history) as replaying:
        assert [replaying.run().code, replaying.run(good, "Test").code] == [3, 0]
        with pytest.raises(Untestable, match=r"no file `main\.js`"):
            replaying.run(unbuilt, "Test")


def test_post_if_sees_how_the_job_went(history, tmp_path):
    files = {}
    for status in ("success", "failure"):
        files |= javascript("", f"post-if: {status}()", folder=f"{status}/", post=f"add('TRACE', '{status}')")
    steps = "- uses: ./success\n- uses: ./failure\n- {name: Test, run: exit 1}"
    replay(history, job(steps), files, Options(env={"TRACE": str(tmp_path / "trace")}))
    assert (tmp_path / "trace").read_text() == "failure\n"


def test_an_action_that_wants_the_token_is_named(history, publish):
    asks = "console.log('::error::Input required and not supplied: github-token'); process.exit(1)"
    publish("acme/api@v1", javascript(asks))
    with pytest.raises(Unsupported, match=r"`acme/api@v1` asks for a token.*--skip-step"):
        replay(history, job("- uses: acme/api@v1\n- run: make test"))
