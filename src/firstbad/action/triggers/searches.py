"""What to search at a commit, on a branch or in a pull request, whichever event asks."""

from dataclasses import replace

from firstbad.action.checks import usual_check
from firstbad.action.context import ActionContext
from firstbad.action.marker import CheckName, is_full_id
from firstbad.action.plan import PlannedSearch
from firstbad.action.triggers import find_failure
from firstbad.action.triggers.failed_run import FailedRun
from firstbad.action.triggers.slash_command import Command
from firstbad.git import history
from firstbad.github.errors import Outage
from firstbad.github.types import Pull
from firstbad.report.errors import action as errors
from firstbad.request import Hints


def resolve(action: ActionContext, ref: str) -> str:
    if is_full_id(ref.lower()):
        action.clone.obtain(ref.lower())
    return history.resolve(action.repo, ref)


def good_input(action: ActionContext) -> str | None:
    """None leaves the choice to the runs' history; empty, to stepping back from `since`."""
    options = action.inputs.options
    return resolve(action, options.good) if options.good else "" if options.since else None


def at_commit(action: ActionContext, sha: str, job: str = "") -> PlannedSearch:
    """No run has failed here, so the check is the configured one, or the project's test job."""
    inputs, job = action.inputs, job or action.inputs.job
    only_command = inputs.command and not (job or inputs.workflow)
    check = CheckName() if only_command else usual_check(action.repo, sha, inputs.workflow, job)
    if check is None:
        raise errors.no_such_job(job=job) if job else errors.no_test_job()
    return PlannedSearch(sha, good_input(action) or "", check)


def on_branch(action: ActionContext, branch: str, command: Command) -> PlannedSearch:
    bad, job = command.bad and resolve(action, command.bad), command.job
    told = bool(bad or command.good or job or command.tests or action.inputs.command)
    runs = []
    if bad:
        red = find_failure.at_commit(action, bad, job)
    else:
        try:
            runs = find_failure.runs_on(action, branch, needed=not told)
            red = find_failure.newest_failure(action, runs, job)
        except Outage as error:  # Only running the test job can tell.
            action.console.warn(str(error))
            red, told = None, True
    if red and not (told and red.runner_failure):
        return red.search("" if command.good else good_input(action))
    if bad and (red := find_failure.on_branch(action, branch, job)) and red.check:
        return replace(red.search(good_input(action) or ""), bad=bad, hints=Hints(), run=0)
    if not told:
        is_green = any(run.passed for run in runs)
        raise (errors.branch_is_green if is_green else errors.no_finished_run)(branch=branch)
    return at_commit(action, bad or action.clone.tip(branch) or resolve(action, branch), job)


def in_pull(action: ActionContext, pull: Pull, job: str = "", red: FailedRun | None = None) -> PlannedSearch:
    """With no failed run, the head is still searched: its merge may fail with a base that has moved."""
    pull = pull if pull.head else action.api.pull(pull.number)
    base_branch = pull.base_branch or action.default_branch
    action.fetch(pull.head, pull.number)
    red = red or find_failure.at_commit(action, pull.head, job, base_branch)
    search = red.search("") if red else at_commit(action, pull.head, job)
    base = action.clone.tip(base_branch)
    if base is None or history.is_ancestor(action.repo, pull.head, base):  # Merged since.
        action.fetch(base := pull.base)
    github = {**search.github, "base_ref": base_branch, "ref": f"refs/pull/{pull.number}/merge"}
    return from_merge_base(action, replace(search, fork=pull.fork, pull=pull.number, github=github), base)


def from_merge_base(action: ActionContext, search: PlannedSearch, base: str) -> PlannedSearch:
    bases = history.merge_bases(action.repo, base, search.bad)
    if not bases or bases[0] == search.bad:
        raise errors.no_own_commits()
    return replace(search, good=bases[0], base=base)
