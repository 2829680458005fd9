"""One breakage has one post and one search, however many red runs follow, until it is marked fixed."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from firstbad.action.green import are_related
from firstbad.action.ledger import Entry
from firstbad.action.plan import Plan, Revision, Search
from firstbad.action.record import Record, Spot, digest, digests
from firstbad.action.red_run import RedRun, conclusion_at, step_log, with_path
from firstbad.action.scene import Scene
from firstbad.frameworks import read_failure
from firstbad.git import history
from firstbad.git.history import first_parent_line
from firstbad.github.connection import ApiError
from firstbad.github.types import FAILED, Job, Run
from firstbad.model import Status, short

EARLIER_LOGS = 3
MOST_HUNTED = 20
MOST_SUSPECTS = 50


def plan_green(scene: Scene, run: Run) -> Plan:
    if not run.path:
        scene.clone.require(run.sha)
        run = with_path(scene.repo, run)
    before = []
    with contextlib.suppress(ApiError):  # They only say how far back to read.
        before = [
            other.created
            for other in next(scene.api.runs(run.path, run.workflow_id))
            if other.conclusion == "success" and other.branch == run.branch and other.created < run.created
        ]
    # The run before the last, since a hollow green may stand between the breakage and this one.
    since = sorted(before)[-2] if len(before) > 1 else 0
    reports = scene.ledger.breakages(run.path, run.branch, since, _suspects(scene, "", run.sha))
    entries = [entry for entry in reports if not entry.record.fixed]
    if not entries:
        return Plan("The run is green.")
    scene.clone.require(run.sha)
    return Plan("The run is green.", revisions=_fixes(scene, entries, run, scene.api.known_jobs(run.id)))


def plan_red(scene: Scene, red: RedRun, good: str | None) -> Plan:
    run = red.run
    if red.spot is None:
        return Plan("No job that is watched failed in that run.")
    search = red.search(good)
    green = red.past.green if good is None else None
    seen_before = run.attempt > 1 or (good is None and red.past.reds)
    suspects = _suspects(scene, search.good, run.sha) if seen_before else ()
    entries = scene.ledger.breakages(run.path, run.branch, green.created if green else 0, suspects)
    fixes = _fixes(scene, entries, run, red.jobs)
    if green:  # A job with `if: failure()` never hears of green runs.
        same_step = [entry for entry in entries if entry.record.spot.family == search.spot.family]
        fixes += tuple(
            Revision(post.place, "fixed", green.sha)
            for post, record in same_step
            if not record.fixed and history.is_ancestor(scene.repo, record.bad, green.sha)
        )
    stretch = [entry for entry in entries if _same_stretch(scene, entry.record, search)]
    known = [entry for entry in stretch if entry.record.spot.family == search.spot.family]
    failing = read_failure(red.log).tests
    settled = [entry for entry in known if not _worth_repeating(scene, entry.record, run.sha)]
    new = _new_tests(failing, settled)
    if settled and not new:
        again = _accounting_for(failing, settled)
        revisions = tuple(Revision(entry.post.place, "again", run.sha) for entry in again)
        return Plan("This failure has been reported already.", revisions=revisions + fixes)
    if new:
        search = _on_top(scene, red, search, new, settled)
    record = breakage_record(search, run.branch, new or failing)
    earlier = next((entry.post.place for entry in known if entry not in settled), None)
    return Plan(search=search, record=record, earlier=earlier, revisions=fixes)


def plan_check(scene: Scene, search: Search, branch: str) -> Plan:
    """A check that no run has made: only running it can say whether an earlier failure goes on."""
    record = breakage_record(search, branch)
    if search.run:
        return Plan(search=search, record=record)
    standing = tuple(
        post.place
        for post, old in scene.ledger.breakages(search.spot.workflow, branch, 0)
        if old.key == record.key and not old.fixed and history.is_ancestor(scene.repo, old.bad, search.bad)
    )
    return Plan(search=search, record=record, only_if_bad=True, fixed_if_good=standing)


def breakage_record(search: Search, branch: str, failing: Sequence[str] = ()) -> Record:
    hunted = search.hints.tests
    return Record(
        "breakage",
        key=digest(*search.spot.family, branch, *hunted),
        spot=search.spot,
        branch=branch,
        run=search.run,
        good=search.good,
        bad=search.bad,
        hunted=tuple(test for test in hunted[:MOST_HUNTED] if len(test) <= 300),
        failing=digests(failing),
    )


def green_tip(scene: Scene, record: Record) -> str:
    """The commit at which the branch has turned green again since the search began, if it has."""
    if not record.run:
        return ""
    runs = [
        run
        for run in next(scene.api.runs(record.spot.workflow))
        if run.tested_its_commit and run.branch == record.branch and run.conclusion in (*FAILED, "success")
    ]
    tip = max(runs, key=lambda run: (run.created, run.id), default=None)
    if tip is None or tip.id <= record.run or history.is_ancestor(scene.repo, tip.sha, record.bad):
        return ""
    return tip.sha if _passes(scene, record, tip, scene.api.known_jobs(tip.id)) else ""


def _suspects(scene: Scene, good: str, tip: str) -> Iterator[str]:
    """Commits whose pull requests may hold a report. Nothing is fetched until they are asked for."""
    scene.clone.require(tip)
    yield from first_parent_line(scene.repo, good, tip)[-MOST_SUSPECTS:]


def _fixes(scene: Scene, entries: Sequence[Entry], run: Run, jobs: Sequence[Job]) -> tuple[Revision, ...]:
    return tuple(
        Revision(post.place, "fixed", run.sha)
        for post, record in entries
        if not record.fixed and not _is_late(scene, run, record) and _passes(scene, record, run, jobs)
    )


def _is_late(scene: Scene, run: Run, record: Record) -> bool:
    """A run of an older commit that ended, or was run again, after the breakage."""
    newest = record.latest or record.bad
    return run.sha != newest and history.is_ancestor(scene.repo, run.sha, newest)


def _passes(scene: Scene, record: Record, run: Run, jobs: Sequence[Job]) -> bool:
    here = record.bad if history.find(scene.repo, record.bad) else run.sha
    conclusion = conclusion_at(scene.repo, record.spot, here, run, jobs)
    if conclusion is None and run.conclusion == "success":
        return _was_removed(scene, record.spot, here, run, jobs)
    return conclusion == "success"


def _was_removed(scene: Scene, spot: Spot, bad: str, run: Run, jobs: Sequence[Job]) -> bool:
    """Not merely skipped: the workflow was edited, and lists neither the step nor a skipped job."""
    before, after = (history.read_file(scene.repo, sha, spot.workflow) for sha in (bad, run.sha))
    family = [job.outline for job in jobs if replace(spot, job=job.outline.name).family == spot.family]
    skipped = any(
        job.conclusion == "skipped"
        or any(step.name == spot.step and step.conclusion == "skipped" for step in job.steps)
        for job in family
    )
    return after is not None and before != after and not skipped


def _same_stretch(scene: Scene, record: Record, search: Search) -> bool:
    """No green commit lies between that post's red commit and this one."""

    def at_or_before(older: str, newer: str) -> bool:
        return bool(older and newer) and history.is_ancestor(scene.repo, older, newer)

    return (
        are_related(scene.repo, record.bad, search.bad)
        and not at_or_before(record.bad, search.good)
        and not at_or_before(search.bad, record.good)
        and not at_or_before(record.fixed, search.bad)
    )


def _worth_repeating(scene: Scene, record: Record, sha: str) -> bool:
    """An unfinished search is; so is one that could not show the flip, once the workflows have been edited."""
    if record.status in (Status.UNSUPPORTED, Status.GOOD_FAILS, Status.BAD_PASSES):
        return any(
            change.path.startswith(".github/") for change in history.changes(scene.repo, record.bad, sha)
        )
    return record.status == Status.INCOMPLETE


def _new_tests(failing: Sequence[str], settled: Sequence[Entry]) -> tuple[str, ...]:
    """None are new beside a post that does not know its tests."""
    if not settled or not all(entry.record.failing for entry in settled):
        return ()
    old = {test for entry in settled for test in entry.record.failing}
    return tuple(test for test in failing if digest(test) not in old)


def _accounting_for(failing: Sequence[str], settled: Sequence[Entry]) -> Sequence[Entry]:
    now = {digest(test) for test in failing}
    return [entry for entry in settled if now.intersection(entry.record.failing)] or settled


def _on_top(scene: Scene, red: RedRun, search: Search, new: tuple[str, ...], old: Sequence[Entry]) -> Search:
    """Good is the last run in which the new failures were not among the failing tests."""
    earlier = (entry.record.bad for entry in old)
    good = next(
        (sha for sha in earlier if sha != search.bad and history.is_ancestor(scene.repo, sha, search.bad)),
        search.good,
    )
    for run, jobs in red.past.reds[:EARLIER_LOGS]:
        failed = read_failure(step_log(scene.api, search.spot, jobs)).tests
        if failed and not set(failed) & set(new):
            good = run.sha
            break
    since = f", since `{short(good)}`" if good else ""
    note = f"The branch was already red. This search is only about the tests that fail anew{since}."
    return replace(
        search, good=good, hints=replace(search.hints, tests=new, verdicts={}), notes=(*search.notes, note)
    )
