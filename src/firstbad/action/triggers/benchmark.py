"""A benchmark against a baseline commit, which one issue of ours remembers between nights.

Only `/bisect accept` moves the baseline, so that small slowdowns add up until they show.
"""

from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.marker import Record, digest
from firstbad.action.own_posts import OwnPost
from firstbad.action.plan import Plan, PlannedSearch, Revision
from firstbad.github.errors import Unavailable
from firstbad.model import Status, short
from firstbad.report.errors import action as errors
from firstbad.report.messages import action_log as log
from firstbad.report.messages import action_posts as posts


def plan_night(action: ActionContext, branch: str, search: PlannedSearch) -> Plan:
    """`search.good` is the `good` input, which overrides the baseline."""
    inputs, options = action.inputs, action.inputs.options
    # The key tells apart the benchmarks of one workflow, such as the legs of a matrix.
    measure = inputs.command, inputs.workflow, inputs.job, options.metric or "", options.metric_file or ""
    key = digest("baseline", action.runner.workflow, branch, *measure)
    try:
        own = action.own_posts.issue_with(key, "all")
    except Unavailable:
        if not search.good:
            raise
        own = None
    record = own.record if own else Record("baseline", key, search.check, branch, good=search.good)
    earlier = own.post.place if own else None
    good = search.good or record.good
    if not good or not action.clone.obtain(good):
        reason = log.NEW_BASELINE.format(sha=short(search.bad))
        return Plan(reason, record=replace(record, good=search.bad), earlier=earlier)
    if good == search.bad:
        return Plan(log.NOTHING_SINCE_BASELINE)
    if own and own.post.open and record.bad == search.bad and record.status != Status.INCOMPLETE:
        return Plan(log.NOTHING_SINCE_SLOWDOWN)
    unfixed = (own.post.place,) if own and record.status and not record.fixed else ()
    search, record = replace(search, good=good), replace(record, bad=search.bad)
    return Plan(search=search, record=record, earlier=earlier, only_if_bad=True, fixed_if_good=unfixed)


def plan_accept(own: OwnPost | None) -> Plan:
    if own is None or own.record.kind != "baseline" or not own.record.bad or own.record.fixed:
        raise errors.no_slowdown()
    post, record = own
    return Plan(reply=posts.accepted(record.bad), revisions=(Revision(post.place, "baseline", record.bad),))
