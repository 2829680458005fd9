from hashlib import sha256

import pytest

from firstbad.errors import Untestable
from firstbad.request import Options
from firstbad.sandbox.run_request import Reuse
from tests.support.workflows import CI, job, predicate_codes, replay, replayer, run_script, search_job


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
        "{name: Release, run: TOUCH && ./away}\n- {name: Smoke test, run: TOUCH}",
    ],
)
def test_a_passing_job_stops_short_of_publishing(history, tmp_path, later):
    steps = "- {name: Test, run: echo tested}\n- " + later.replace("TOUCH", f"touch {tmp_path}/ran")
    assert replay(history, job(steps)).output == "tested\n"
    assert not (tmp_path / "ran").exists()


def test_publishing_before_the_named_step_is_passed_over(history, tmp_path):
    steps = f"- {{run: touch {tmp_path}/ran && make docker-push}}\n- {{name: Smoke, run: exit 1}}"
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
    workflow = job(
        "- name: Test\n  run: echo \"${{ hashFiles('**/*.lock', '!c/**') }}/${{ hashFiles('none') }}\""
    )
    ended = replay(history, workflow, {"a.lock": "a", "b/b.lock": "b", "c/c.lock": "c"})
    assert ended.output == sha256(sha256(b"a").digest() + sha256(b"b").digest()).hexdigest() + "/\n"


def test_a_retry_is_skipped_where_the_first_attempt_passes(history):
    steps = """
        - {id: first, name: Test, run: test ! -e broken, continue-on-error: true}
        - {name: Test again, if: steps.first.outcome == 'failure', run: 'test -e cache-of-failures'}
        """
    result, culprit = search_job(history, job(steps), {2: {"broken": ""}}, length=3, step="Test again")
    assert culprit == 2
    assert predicate_codes(history, result) == [0, 1]


def test_set_env_and_add_path_work_only_where_they_are_allowed(history):
    steps = """
        - run: echo '::set-env name=REFUSED::1'
        - run: |
            printf '%s\\n' '::set-env name=SET::a%0Ab' '::add-path::/added' '::stop-commands::x'
            printf '%s\\n' '::set-env name=STOPPED::1' '::x::' '::set-env name=RESUMED::c'
          env: {ACTIONS_ALLOW_UNSECURE_COMMANDS: true}
        - {name: Test, run: 'test "$(echo $REFUSED $SET $STOPPED $RESUMED ${PATH%%:*})" = "a b c /added"'}
        """
    assert replay(history, job(steps)).code == 0
    assert run_script(history, job(steps)) == 0


def test_the_contexts_that_every_run_has_are_set(history):
    before = history.commit()
    steps = """
        - run: 'true'
        - name: Test
          run: |
            test "${{ github.event.before }} ${{ github.event.repository.default_branch }}" = "BEFORE main"
            test "$ImageOS $GITHUB_ACTION" = "ubuntu22 __run_2"
            test -d "${{ runner.workspace }}" && test -d "$RUNNER_WORKSPACE"
        """
    workflow, options = job(steps.replace("BEFORE", before), "runs-on: ubuntu-22.04"), Options(good=before)
    assert replay(history, workflow).code == 0
    assert run_script(history, workflow, options) == 0


def test_a_masked_value_is_hidden_in_later_output_and_logs(history):
    steps = "- run: echo ::add-mask::$(cat key)\n- {name: Test, run: cat key}"
    history.commit({CI: job(steps), "key": "derived-secret"})
    with replayer(history) as replaying:
        for reuse in (Reuse.NOTHING, Reuse.SAME_COMMIT):
            assert replaying.run(None, "Test", reuse).output == "***"
            assert "derived-secret" not in (replaying.folder / "run.log").read_text()
