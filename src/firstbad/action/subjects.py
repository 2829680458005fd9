"""What to search, for each thing that can be pointed at: a run, a branch, a pull request, an old report."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

from firstbad.action.command import Command, RunLink
from firstbad.action.plan import Search
from firstbad.action.record import Record, Spot, is_full_id
from firstbad.action.red_run import RedRun, newest_red, red_at, usual_spot
from firstbad.action.scene import Scene
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.github.connection import ApiError
from firstbad.github.types import Pull, Run
from firstbad.request import Hints

_WHAT_TO_SUPPLY = (
    "Name a failing test with `/bisect test=ID`, or a failed run with `/bisect RUN_URL`, "
    "or give the workflow a `command` input."
)


def resolve(scene: Scene, ref: str) -> str:
    if is_full_id(ref.lower()):
        scene.clone.obtain(ref.lower())
    return history.resolve(scene.repo, ref)


def good_input(scene: Scene) -> str | None:
    """None leaves the choice to the runs' history; empty, to stepping back from `since`."""
    options = scene.inputs.options
    return resolve(scene, options.good) if options.good else "" if options.since else None


def own_commit(scene: Scene, branch: str, *, fetch: bool = True) -> str:
    sha = scene.runner.sha
    return sha if sha and not fetch else resolve(scene, sha or branch)


def red_run(scene: Scene, run: Run, job: str | int) -> RedRun:
    scene.clone.require(run.sha)
    return RedRun(scene.api, scene.repo, run, job)


def still_red(scene: Scene, branch: str, *, needed: bool) -> Run | None:
    """`needed` says that nothing else tells what to check, so that unreadable runs are an error."""
    inputs, runner = scene.inputs, scene.runner
    return _looked_up(scene, lambda: newest_red(scene.api, branch, inputs.workflow, runner.workflow), needed)


def own_failure(scene: Scene, sha: str, branch: str, pull: int = 0) -> RedRun | None:
    """The run that we are part of, if a job or step of it has failed. It has no conclusion yet."""
    runner, jobs = scene.runner, scene.own_jobs
    if not any(job.failed for job in jobs):
        return None
    scene.clone.require(sha, *_pull_refs(pull))
    run = Run(
        runner.run_id, sha, runner.workflow, runner.event_name, branch, None, False, name=runner.workflow_name
    )
    with contextlib.suppress(ApiError):
        listed = scene.api.run(runner.run_id)
        run = replace(
            listed, sha=sha, path=listed.path or run.path, event=run.event, branch=branch, fork=False
        )
    run = replace(run, attempt=max(run.attempt, *(job.attempt for job in jobs)))
    red = RedRun(scene.api, scene.repo, run, scene.inputs.job, jobs)
    return red if red.spot else None


def at_commit(scene: Scene, sha: str, command: Command) -> Search:
    """No run has failed here, so the check is the configured one, or the project's test job."""
    inputs = scene.inputs
    job = command.job or inputs.job
    spot: Spot | None = Spot()
    if job or inputs.workflow or not inputs.command:
        spot = usual_spot(scene.repo, sha, inputs.workflow, job)
    if spot is None:
        missing = f"a job `{job}`" if job else "a job that runs tests"
        raise FirstbadError(
            f"No workflow has {missing}.", "Give the action a `command`, or `workflow` and `job`."
        )
    return Search(sha, good_input(scene) or "", spot)


def on_branch(scene: Scene, branch: str, command: Command) -> Search:
    inputs = scene.inputs
    bad = resolve(scene, command.bad) if command.bad else None
    told = bool(bad or command.good or command.job or command.tests or inputs.command)
    run = _failed_run(scene, bad) if bad else still_red(scene, branch, needed=not told)
    if run:
        return red_run(scene, run, command.job or inputs.job).search(
            "" if command.good else good_input(scene)
        )
    if bad and (run := still_red(scene, branch, needed=False)):
        failure = red_run(scene, run, command.job or inputs.job).search(good_input(scene) or "")
        return replace(failure, bad=bad, hints=Hints(), run=0)
    if not told:
        raise FirstbadError(f"`{branch}` is green, so it is not known what to check.", _WHAT_TO_SUPPLY)
    return at_commit(scene, bad or scene.clone.tip(branch) or resolve(scene, branch), command)


def of_pull(scene: Scene, pull: Pull, command: Command, red: RedRun | None = None) -> Search:
    """With no failed run, the head is still searched: its merge may fail with a base that has moved."""
    inputs = scene.inputs
    pull = pull if pull.head else scene.api.pull(pull.number)
    pull = replace(pull, base_branch=pull.base_branch or scene.default_branch)
    scene.clone.require(pull.head, *_pull_refs(pull.number))
    if red is None and (run := _failed_run(scene, pull.head)):
        red = red_run(scene, run, command.job or inputs.job)
    search = red.search("") if red else at_commit(scene, pull.head, command)
    base = scene.clone.tip(pull.base_branch)
    if base is None or history.is_ancestor(scene.repo, pull.head, base):  # Merged since.
        scene.clone.require(pull.base)
        base = pull.base
    github = {**search.github, "base_ref": pull.base_branch, "ref": f"refs/pull/{pull.number}/merge"}
    return _against(scene, replace(search, fork=pull.fork, pull=pull.number, github=github), base)


def of_link(scene: Scene, link: RunLink, command: Command) -> Search:
    if link.repository.lower() != scene.runner.repository.lower():
        raise FirstbadError(f"That run belongs to `{link.repository}`.", "Give a run of this repository.")
    run = scene.api.run(link.run)
    red = red_run(scene, replace(run, attempt=link.attempt or run.attempt), command.job or link.job or "")
    if run.event != "pull_request":
        return red.search("" if command.good else None)
    return _against(scene, red.search(""), resolve(scene, scene.default_branch))


def repeated(scene: Scene, record: Record, command: Command) -> Search:
    if record.kind == "baseline" and not scene.inputs.options.measures:
        raise FirstbadError(
            "This workflow does not know how to measure the benchmark.",
            "Add the `issue_comment` trigger to the benchmark's own workflow.",
        )
    if not (record.spot.workflow or scene.inputs.command):
        raise FirstbadError("That search ran a `command`, and this workflow has none.", _WHAT_TO_SUPPLY)
    scene.clone.require(record.bad)
    good = record.good if record.good and scene.clone.obtain(record.good) else ""
    spot = Spot(record.spot.workflow, command.job) if command.job and record.spot.workflow else record.spot
    context = {"event_name": "push", "ref": f"refs/heads/{record.branch}", "ref_name": record.branch}
    hints = Hints(tests=record.hunted, ci_failed=bool(record.run))
    return Search(record.bad, good, spot, context, hints, run=record.run)


def as_commanded(scene: Scene, search: Search, command: Command) -> Search:
    """A typed id can name a fork's commit, since GitHub serves those from this repository too."""
    if command.flaky and (scene.inputs.options.measures or scene.inputs.options.image):
        raise FirstbadError(
            "`flaky` is for tests, and this workflow judges a number or a picture.", "Leave it out."
        )
    good, bad = (resolve(scene, ref) if ref else "" for ref in (command.good, command.bad))
    foreign = any(sha and not scene.clone.is_published(sha) for sha in (good, bad))
    if bad and bad != search.bad:
        search = replace(search, bad=bad, hints=Hints(), run=0, base="")
    return replace(
        search,
        good=good or search.good,
        base="" if good else search.base,
        hints=replace(search.hints, tests=command.tests or search.hints.tests),
        flaky=command.flaky,
        fork=search.fork or foreign,
    )


def _against(scene: Scene, search: Search, base: str) -> Search:
    bases = history.merge_bases(scene.repo, base, search.bad)
    if not bases or bases[0] == search.bad:
        raise FirstbadError(
            "The pull request has no commits of its own on top of its base.",
            "Name the ends: `/bisect good=REF bad=REF`.",
        )
    return replace(search, good=bases[0], base=base)


def _failed_run(scene: Scene, sha: str) -> Run | None:
    inputs, runner = scene.inputs, scene.runner
    return _looked_up(scene, lambda: red_at(scene.api, sha, inputs.workflow, runner.workflow), False)


def _looked_up(scene: Scene, find: Callable[[], Run | None], needed: bool) -> Run | None:
    try:
        return find()
    except ApiError as error:
        if needed or not error.withheld:
            raise
        scene.console.warn(str(error))
        return None


def _pull_refs(number: int) -> list[str]:
    return [f"refs/pull/{number}/head"] if number else []
