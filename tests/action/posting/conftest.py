import pytest


@pytest.fixture
def planned(project):
    commits = project.line()
    project.ci(commits[1], "success")
    return commits, project.plan_run(project.ci(commits[3], "failure"))
