"""One breakage has one post and one search, however many red runs follow, until it is marked fixed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from firstbad.action import checks
from firstbad.action.context import ActionContext
from firstbad.action.marker import Record, digest, digests
from firstbad.action.own_posts import OwnPost
from firstbad.action.plan import Plan, PlannedSearch, Revision
from firstbad.action.triggers.failed_run import FailedRun, step_log
from firstbad.action.triggers.last_green import are_related
from firstbad.action.triggers.searches import good_input
from firstbad.frameworks import read_failure
from firstbad.git import history
from firstbad.github.errors import ApiError
from firstbad.github.types import RunJob, WorkflowRun
from firstbad.model import Status
from firstbad.report.errors import action as errors
from firstbad.report.messages import action_log as log
from firstbad.report.messages import action_notes as notes

EARLIER_LOGS = 3
MOST_HUNTED = 20
MOST_SUSPECTS = 50


def plan_green(action: ActionContext, run: WorkflowRun) -> Plan:
    if not run.path:
        action.fetch(run.sha)
        run = checks.with_path(action.repo, run)
    before = []
    with suppress(ApiError):  # They only say how far back to read.
        before = [
            other.created
            for other in next(action.api.runs(run.path, run.workflow_id))
            if other.passed and other.branch == run.branch and other.created < run.created
        ]
    # The run before the last, since a green run that skipped the step may follow the breakage.
    since = sorted(before)[-2] if len(before) > 1 else 0
    reports = action.own_posts.breakages(run.path, run.branch, since, _suspects(action, "", run.sha))
    if all(own.record.fixed for own in reports):
        return Plan(log.RUN_IS_GREEN)
    action.fetch(run.sha)
    return Plan(log.RUN_IS_GREEN, revisions=_fixes(action, reports, run, action.api.known_jobs(run.id)))


def plan_red(action: ActionContext, red: FailedRun) -> Plan:
    run, good = red.run, good_input(action)
    if red.runner_failure:
        raise red.runner_failure
    if red.check is None:
        return Plan(log.RUN_WAS_CANCELLED if run.cancelled else log.NO_WATCHED_JOB_FAILED)
    if not (red.jobs or action.inputs.command) and checks.is_broken(action.repo, run.sha, run.path):
        raise errors.workflow_refused(run.path, run.id)
    search = red.search(good)
    green = red.earlier.green if good is None else None
    seen_before = run.attempt > 1 or (good is None and red.earlier.reds)
    suspects = _suspects(action, search.good, run.sha) if seen_before else ()
    reports = action.own_posts.breakages(run.path, run.branch, green.created if green else 0, suspects)
    fixes = _fixes(action, reports, run, red.jobs)
    same_step = [own for own in reports if own.record.check.for_any_leg == search.check.for_any_leg]
    if green:  # A job with `if: failure()` never hears of green runs.
        fixes += tuple(
            Revision(post.place, "fixed", green.sha, record.key)
            for post, record in same_step
            if not record.fixed and _follows(action, green, record)
        )
    known = [own for own in same_step if _red_ever_since(action, own.record, search, green)]
    failing = read_failure(red.log).tests
    answered = [own for own in known if not _worth_repeating(action, own.record, run.sha)]
    new = _new_tests(failing, answered)
    if answered and not new:
        again = _accounting_for(failing, answered)
        revisions = tuple(Revision(own.post.place, "again", run.sha, own.record.key) for own in again)
        return Plan(log.ALREADY_REPORTED, revisions=revisions + fixes)
    if new:
        search = _for_new_tests(action, red, search, new, answered)
    record = _record(search, run.branch, new or failing)
    replaced = (own for own in known if own not in answered and not own.record.releases)
    earlier = next((own.post.place for own in replaced), None)
    return Plan(search=search, record=record, earlier=earlier, revisions=fixes)


def plan_check(action: ActionContext, search: PlannedSearch, branch: str) -> Plan:
    """A check that no run has made: only running it can say whether an earlier failure goes on."""
    record = _record(search, branch)
    if search.run:
        return Plan(search=search, record=record)
    unfixed = tuple(
        post.place
        for post, old in action.own_posts.breakages(search.check.workflow, branch, 0)
        if old.key == record.key and not old.fixed and history.is_ancestor(action.repo, old.bad, search.bad)
    )
    return Plan(search=search, record=record, only_if_bad=True, fixed_if_good=unfixed)


def _record(search: PlannedSearch, branch: str, failing: Sequence[str] = ()) -> Record:
    hunted = search.hints.tests
    return Record(
        "breakage",
        key=digest(*search.check.for_any_leg, branch, *hunted),
        check=search.check,
        branch=branch,
        run=search.run,
        good=search.good,
        bad=search.bad,
        hunted=tuple(test for test in hunted[:MOST_HUNTED] if len(test) <= 300),
        failing=digests(failing),
        good_run_at=search.hints.green.started,
    )


def _suspects(action: ActionContext, good: str, tip: str) -> Iterator[str]:
    """Commits whose pull requests may hold a report. Nothing is fetched until they are asked for."""
    action.fetch(tip)
    yield from history.first_parent_line(action.repo, good, tip)[-MOST_SUSPECTS:]


def _fixes(
    action: ActionContext, reports: Sequence[OwnPost], run: WorkflowRun, jobs: Sequence[RunJob]
) -> tuple[Revision, ...]:
    return tuple(
        Revision(post.place, "fixed", run.sha, record.key)
        for post, record in reports
        if not record.fixed
        and not _is_late(action, run, record)
        and checks.passes(action.repo, record, run, jobs)
    )


def _is_late(action: ActionContext, run: WorkflowRun, record: Record) -> bool:
    """A run of an older commit that ended, or was run again, after the breakage."""
    newest = record.latest or record.bad
    if run.sha == newest:
        return run.id < record.run
    return history.is_ancestor(action.repo, run.sha, newest)


def _follows(action: ActionContext, green: WorkflowRun, record: Record) -> bool:
    """One commit can be green one night and red the next."""
    if green.sha == record.bad:
        return green.id >= record.run
    return history.is_ancestor(action.repo, record.bad, green.sha)


def _red_ever_since(
    action: ActionContext, record: Record, search: PlannedSearch, green: WorkflowRun | None
) -> bool:
    """No green commit lies between that post's red commit and this one."""

    def at_or_before(older: str, newer: str) -> bool:
        return bool(older and newer) and history.is_ancestor(action.repo, older, newer)

    return (
        are_related(action.repo, record.bad, search.bad)
        and not (_follows(action, green, record) if green else at_or_before(record.bad, search.good))
        and (search.bad == record.bad or not at_or_before(search.bad, record.good))
        and not at_or_before(record.fixed, search.bad)
    )


def _worth_repeating(action: ActionContext, record: Record, sha: str) -> bool:
    """An unfinished search is; so is one that could not show the flip, once the workflows have been edited."""
    if record.status in (Status.UNSUPPORTED, Status.GOOD_FAILS, Status.BAD_PASSES):
        return any(
            change.path.startswith(".github/") for change in history.changes(action.repo, record.bad, sha)
        )
    return record.status == Status.INCOMPLETE


def _new_tests(failing: Sequence[str], answered: Sequence[OwnPost]) -> tuple[str, ...]:
    """None are new beside a post that does not know its tests."""
    if not answered or not all(own.record.failing for own in answered):
        return ()
    old = {test for own in answered for test in own.record.failing}
    return tuple(test for test in failing if digest(test) not in old)


def _accounting_for(failing: Sequence[str], answered: Sequence[OwnPost]) -> Sequence[OwnPost]:
    now = {digest(test) for test in failing}
    return [own for own in answered if now.intersection(own.record.failing)] or answered


def _for_new_tests(
    action: ActionContext, red: FailedRun, search: PlannedSearch, new: tuple[str, ...], old: Sequence[OwnPost]
) -> PlannedSearch:
    """Good is the last run in which the new failures were not among the failing tests."""
    earlier = (own.record.bad for own in old)
    good = next(
        (sha for sha in earlier if sha != search.bad and history.is_ancestor(action.repo, sha, search.bad)),
        search.good,
    )
    for run, jobs in red.earlier.reds[:EARLIER_LOGS]:
        failed = read_failure(step_log(action.api, search.check, jobs)).tests
        if failed and not set(failed) & set(new):
            good = run.sha
            break
    hints = replace(search.hints, tests=new, verdicts={})
    return replace(search, good=good, hints=hints, notes=(*search.notes, notes.only_new_failures(good)))
