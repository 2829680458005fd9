from firstbad.replay import handlers
from firstbad.replay.handlers.base import Handler
from firstbad.sandbox.interfaces import Launch
from tests.support.workflows import job, replay


class ShellActionHandler(Handler):
    """A kind of action that GitHub does not have."""

    def matches(self, step):
        return step.action is not None and step.action.using == "shell"

    def run(self, step, job):
        files = job.step_files()
        env = job.environment(step) | files.env | {"INPUT_WORD": step.inputs["word"]}
        launch = job.prepared(step, Launch("", env, job.setup.workspace))
        return job.execute(step, ["sh", f"{step.action.folder}/main"], launch, files, False)


def test_one_handler_is_all_that_a_new_kind_of_step_needs(history, monkeypatch):
    monkeypatch.setattr(handlers, "HANDLERS", (*handlers.HANDLERS, ShellActionHandler()))
    steps = """
        - {id: first, uses: ./a, with: {word: hello}}
        - {name: Test, uses: ./a, with: {word: "${{ steps.first.outputs.said }}"}}
        """
    main = 'echo "said=$INPUT_WORD!" >> "$GITHUB_OUTPUT"; echo "$INPUT_WORD"'
    ended = replay(history, job(steps), {"a/action.yml": "runs: {using: shell}", "a/main": main}, step="Test")
    assert (ended.code, ended.output, ended.step) == (0, "hello!\n", "Test")
