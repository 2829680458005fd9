"""A pull request's run follows the workflow of its merge with the base."""

from tests.support.github_action import BREAK, WORKFLOW, job, label, pull_request

CI = ".github/workflows/ci.yml"
RENAMED = WORKFLOW.replace("name: Test", "name: Check")


def failed(project, head, *names):
    project.ci(head, "failure", jobs=[job("failure", *names)], event="pull_request", head_branch="topic")


def test_a_leg_and_a_step_that_only_the_base_has_are_replayed(project):
    matrix = RENAMED.replace("    steps:", "    strategy: {matrix: {n: [1, 2]}}\n    steps:")
    edited = {CI: WORKFLOW.replace("name: CI", "name: Tests")}  # So that neither side has the merged file.
    _, own = pull_request(project, [edited, BREAK], [{CI: matrix}], failed=False)
    failed(project, own[-1], "test (2)", "Check")

    assert label(project).outputs["culprit"] == own[1]


def test_the_head_is_taken_when_the_base_changed_after_the_run(project):
    base, own = pull_request(project, [BREAK], [{CI: RENAMED}])

    assert project.plan_comment(7, "/bisect").search.source == ""
    failed(project, own[-1], "test", "Check")
    assert project.plan_comment(7, "/bisect").search.source == base[1]


def test_the_heads_workflow_is_used_when_the_merged_one_needs_files_of_the_base(project):
    newer = {CI: WORKFLOW.replace("sh check.sh", "sh new.sh"), "new.sh": "sh check.sh\n"}
    _, own = pull_request(project, [BREAK], [newer])

    assert label(project).outputs["culprit"] == own[0]
