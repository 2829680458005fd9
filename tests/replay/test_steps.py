from hashlib import sha256

import pytest

from firstbad.errors import Unsupported, Untestable
from firstbad.request import Options
from firstbad.sandbox.runner import Reuse
from tests.support.workflows import CI, composite, job, replay, replayer


def test_variables_of_every_level_reach_the_test_in_the_runners_order(history):
    workflow = job(
        """
        - run: |
            printf 'C=file\\nD=file\\nNODE_OPTIONS=x\\nM<<END\\none\\ntwo\\nEND\\n' >> "$GITHUB_ENV"
            echo "::set-output name=old::a%0Ab"
          id: first
        - name: Test
          env: {D: step, GITHUB_JOB: mine, OLD: "${{ steps.first.outputs.old }}"}
          run: echo $A $B $C $D $ON "[$NULL$NODE_OPTIONS]" $M $OLD $GITHUB_JOB $CI ${{ github.sha }}
        """,
        "env: {B: job, C: job}",
        "env: {A: top, B: top, ON: on, NULL: }",
    )
    ended = replay(history, workflow)
    assert (
        ended.output == f"top job file step on [] one two a b test true {history.git('rev-parse', 'HEAD')}\n"
    )


@pytest.mark.parametrize(
    ("shell", "script", "code"),
    [
        ("", "false | true", 0),
        ("", "false; true", 1),
        ("bash", "false | true", 1),
        ("sh", "false; true", 1),
        ("bash {0}", "false; true", 0),
    ],
)
def test_shells_get_githubs_flags(history, shell, script, code):
    assert replay(history, job(f"- {{run: '{script}', shell: '{shell}'}}")).code == code


@pytest.mark.usefixtures("with_python")
def test_a_python_step_is_not_offered_to_the_judge_as_shell(history):
    history.commit({CI: job("- {run: raise SystemExit(7), shell: python}")})
    with replayer(history) as replaying:
        assert replaying.run().code == 7
        assert [launch.script for launch in replaying.judge.launches] == [""]


def test_nothing_runs_after_the_failed_step(history, tmp_path):
    workflow = job(f"""
        - {{name: Unit, run: exit 3}}
        - {{run: touch {tmp_path}/ran, if: always()}}
        - {{name: More tests, run: touch {tmp_path}/ran}}
        """)
    ended = replay(history, workflow)
    assert (ended.code, ended.step) == (3, "Unit")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "later",
    [
        "{name: Deploy, run: TOUCH}",
        "{name: Publish the package, run: TOUCH}",
        "{name: Upload coverage, run: TOUCH}",
        "{run: 'TOUCH && npm publish'}",
        "{run: TOUCH}",
        "{name: Release, run: TOUCH}\n- {name: Smoke test, run: TOUCH}",
    ],
)
def test_a_passing_job_stops_short_of_publishing(history, tmp_path, later):
    steps = "- {name: Test, run: echo tested}\n- " + later.replace("TOUCH", f"touch {tmp_path}/ran")
    assert replay(history, job(steps)).output == "tested\n"
    assert not (tmp_path / "ran").exists()


def test_publishing_before_the_named_step_is_passed_over(history, tmp_path):
    steps = f"- {{name: Deploy, run: touch {tmp_path}/ran}}\n- {{name: Smoke, run: exit 1}}"
    assert replay(history, job(steps), step="Smoke").code == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("failing", ["Install", "Build", "Lint"])
def test_the_failed_step_is_found_wherever_it_is(history, failing):
    names = ("Install", "Build", "Lint", "Test")
    steps = "".join(f"- {{name: {name}, run: exit {int(name in (failing, 'Test'))}}}\n" for name in names)
    assert replay(history, job(steps)).step == failing


def test_earlier_failures_are_not_the_hunted_one(history):
    steps = "".join(
        f"- {{name: {name}, run: test ! -e {name}}}\n" for name in ("Install", "Lint", "Verify", "Test")
    )
    history.commit({CI: job(steps)})
    with replayer(history) as replaying:

        def run(*broken):
            history.git("rm", "-q", "--ignore-unmatch", "Install", "Lint", "Verify", "Test")
            return replaying.run(history.commit(dict.fromkeys(broken, "")), failed_step="Test").code

        assert (run("Lint"), run("Verify"), run("Lint", "Test")) == (0, 0, 1)
        with pytest.raises(Untestable, match="`Install` exited with 1"):
            run("Install")
        with pytest.raises(Untestable, match="`Verify` failed before `Test`"):
            run("Verify", "Test")


def test_a_step_that_reports_an_earlier_result_passes_when_it_is_skipped(history):
    steps = """
        - {id: suite, run: test ! -e broken, continue-on-error: true}
        - {name: Fail the job, run: exit 1, if: steps.suite.outcome == 'failure'}
        """
    assert replay(history, job(steps), step="Fail the job").code == 0
    assert replay(history, job(steps), {"broken": ""}, step="Fail the job").code == 1


def test_a_test_that_a_commit_would_skip_still_runs_with_its_set_up(history):
    steps = """
        - {id: changes, run: echo code=false >> "$GITHUB_OUTPUT"}
        - {name: Install, run: echo 4 > installed, if: steps.changes.outputs.code == 'true'}
        - {name: Test, run: exit $(cat installed), if: steps.changes.outputs.code == 'true'}
        """
    assert replay(history, job(steps), step="Test").code == 4


def test_change_filters_let_everything_run(history):
    steps = """
        - {id: f, uses: tj-actions/changed-files@v45}
        - name: Test
          run: exit 4
          if: steps.f.outputs.any_changed == 'true' && steps.f.outputs.only_changed == 'false'
        """
    assert replay(history, job(steps)).code == 4


@pytest.mark.parametrize(
    ("step", "settings"), [(", timeout-minutes: 0.005", ""), ("", "timeout-minutes: 0.005")]
)
def test_timeout_minutes_end_the_test(history, step, settings):
    assert replay(history, job(f"- {{name: Test, run: sleep 60{step}}}", settings)).code is None


def test_setup_and_command_replace_steps_and_keep_the_tests_surroundings(history):
    steps = """
        - {name: Install, run: exit 1}
        - {name: Test, run: exit 1, working-directory: app, env: {WHO: step}}
        """
    options = Options(setup="echo '${{ kept }}' > app/made")
    ended = replay(history, job(steps), {"app/x": ""}, options, command="echo $WHO $(cat made)")
    assert (ended.code, ended.output) == (0, "step ${{ kept }}\n")


def test_secrets_come_from_env_alone(history, monkeypatch):
    monkeypatch.setenv("OTHER", "from the machine")
    steps = """
        - name: Test
          env: {AUTH: "Bearer ${{ secrets.KEY }}"}
          run: test "$AUTH/${{ secrets.OTHER }}${{ github.token }}" = "Bearer $(echo terces-a | rev)/"
        """
    assert replay(history, job(steps), options=Options(env={"KEY": "a-secret"})).code == 0


HOSTILE = 'it\'s "odd" $(touch pwned) `touch pwned`; touch pwned\nEND\ntouch pwned'


def test_event_text_reaches_a_script_and_is_never_run(history):
    steps = """
        - id: s
          run: printf 'o<<Z\\n%s\\nZ\\n' "$A" >> "$GITHUB_OUTPUT"
        - name: Test
          run: |
            printf '%s|' "${{ github.event.head_commit.message }}" '${{ format('{0}', env.A) }}'
            printf %s "${{ steps.s.outputs.o }}"
            test ! -e pwned
        """
    workflow = job(steps, 'env: {A: "${{ github.event.head_commit.message }}"}')
    ended = replay(history, workflow, github={"event": {"head_commit": {"message": HOSTILE}}})
    assert (ended.code, ended.output) == (0, "|".join([HOSTILE] * 3))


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


def test_what_a_test_leaves_is_gone_when_its_install_is_used_again(history):
    steps = """
        - {name: Install, run: mkdir "$RUNNER_TEMP/tool" ~/tool; echo kept >> "$RUNNER_TEMP/tool/log"}
        - {name: Test, run: mkdir "$RUNNER_TEMP/out" ~/out out; cat "$RUNNER_TEMP/tool/log"}
        """
    history.commit({CI: job(steps)})
    with replayer(history) as replaying:
        replaying.run()
        again = replaying.run(reuse=Reuse.SAME_COMMIT)
        assert (again.code, again.output) == (0, "kept\n")
        assert "Reusing" in (replaying.folder / "run.log").read_text()


def test_hash_files_is_the_hash_of_the_files_hashes(history):
    workflow = job("- run: echo \"${{ hashFiles('**/*.lock', '!c/**') }}/${{ hashFiles('none') }}\"")
    ended = replay(history, workflow, {"a.lock": "a", "b/b.lock": "b", "c/c.lock": "c"})
    assert ended.output == sha256(sha256(b"a").digest() + sha256(b"b").digest()).hexdigest() + "/\n"
