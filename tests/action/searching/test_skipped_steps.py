from tests.support.github_action import BREAK, WORKFLOW

CI = WORKFLOW.replace("      - name: Test", "      - {name: Connect, run: exit 1}\n      - name: Test")
LINT = (
    "on: push\njobs: {lint: {runs-on: ubuntu-latest, steps: [{name: Annotate, run: ./a}, run: ruff check]}}"
)


def test_the_input_may_name_steps_of_other_jobs_but_not_steps_that_none_has(project):
    files = {".github/workflows/ci.yml": CI, ".github/workflows/lint.yml": LINT}
    commits = project.line(2, {0: files, 2: BREAK})
    project.ci(commits[0], "success")
    run = project.ci(commits[-1], "failure")
    shown = project.after_run(run, skip_step="Connect\nAnnotate\n", dry_run="true")
    assert "Connect (`skip-step` leaves it out)" in shown.log
    assert "has no step `Conect`" in project.after_run(run, skip_step="Conect", dry_run="true", code=2).log
