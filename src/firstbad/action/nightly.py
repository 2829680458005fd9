"""A benchmark against a baseline commit, which one issue of ours remembers between nights.

Only `/bisect accept` moves the baseline, so that small slowdowns add up until they show.
"""

from dataclasses import replace

from firstbad.action.ledger import Entry
from firstbad.action.plan import Plan, Reply, Revision, Search
from firstbad.action.record import Record, digest
from firstbad.action.scene import Scene
from firstbad.errors import FirstbadError
from firstbad.github.connection import ApiError
from firstbad.model import Status, short
from firstbad.result import Result


def plan_night(scene: Scene, branch: str, search: Search) -> Plan:
    """`search.good` is the `good` input, which overrides the baseline."""
    key = digest("baseline", scene.runner.workflow, branch, *_measure(scene))
    try:
        entry = scene.ledger.issue_with(key, "all")
    except ApiError as error:
        if not (error.withheld and search.good):
            raise
        entry = None
    record = entry.record if entry else Record("baseline", key, search.spot, branch, good=search.good)
    earlier = entry.post.place if entry else None
    good = search.good or record.good
    if not good or not scene.clone.obtain(good):
        reason = (
            f"`{short(search.bad)}` is now the baseline, which later nights measure again and compare with."
        )
        return Plan(reason, record=replace(record, good=search.bad), earlier=earlier)
    if good == search.bad:
        return Plan("No commit has come since the baseline.")
    if entry and entry.post.open and record.bad == search.bad and record.status != Status.INCOMPLETE:
        return Plan("No commit has come since the slowdown was reported.")
    doubted = (entry.post.place,) if entry and record.status and not record.fixed else ()
    search, record = replace(search, good=good), replace(record, bad=search.bad)
    return Plan(search=search, record=record, earlier=earlier, only_if_bad=True, fixed_if_good=doubted)


def plan_accept(entry: Entry | None) -> Plan:
    if entry is None or entry.record.kind != "baseline" or not entry.record.bad or entry.record.fixed:
        raise FirstbadError(
            "There is no slowdown to accept here.", "Write `/bisect accept` on the issue that reports one."
        )
    post, record = entry
    reply = Reply("Slowdown accepted", (f"The baseline is now `{short(record.bad)}`.",))
    return Plan(reply=reply, revisions=(Revision(post.place, "baseline", record.bad),))


def is_news(result: Result) -> bool:
    """Noise is not, nor is a search that ended before it saw the number move."""
    if result.status is Status.INCOMPLETE:
        return result.metric is not None
    return result.status not in (Status.BAD_PASSES, Status.FLAKY)


def _measure(scene: Scene) -> tuple[str, ...]:
    """Tells apart the benchmarks of one workflow, such as the legs of a matrix."""
    inputs, options = scene.inputs, scene.inputs.options
    return inputs.command, inputs.workflow, inputs.job, options.metric or "", options.metric_file or ""
