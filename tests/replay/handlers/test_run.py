import pytest

from tests.support.workflows import CI, job, replay, replayer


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
    history.commit({CI: job("- {name: Test, run: raise SystemExit(7), shell: python}")})
    with replayer(history) as replaying:
        assert replaying.run().code == 7
        assert [launch.script for launch in replaying.judge.launches] == [""]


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
