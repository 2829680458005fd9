from tests.support.github_action import BREAK, TOKEN, WORKFLOW
from tests.support.workflows import CI, composite


def test_the_token_fetches_the_owners_private_actions_and_does_not_reach_them(project):
    hub = project.hub
    hub.private = True
    uses = f"      - uses: {hub.name}-actions/outer@main\n      - name: Test"
    looks = f"! env | grep -q {TOKEN[:-1]}. && ! git config --list | grep -q extraheader"
    files = {
        CI: WORKFLOW.replace("      - name: Test", uses),
        "outer/action.yml": composite(f"- uses: {hub.name}-actions/inner@shared"),
        "inner/action.yml": composite(f"- {{run: '{looks} && touch prepared', shell: sh}}"),
        "check.sh": "test -e prepared && test ! -e broken\n",
    }
    commits = project.line(1, {0: files, 1: BREAK})
    project.history.git("tag", "shared")
    project.ci(commits[0], "success")
    assert project.after_run(project.ci(commits[1], "failure")).outputs["culprit"] == commits[1]
