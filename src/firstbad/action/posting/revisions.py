"""What has changed since a post was planned or written: still red, fixed, a new baseline."""

from dataclasses import replace

from firstbad.action import checks
from firstbad.action.context import ActionContext
from firstbad.action.marker import Record
from firstbad.action.own_posts import OwnPost
from firstbad.action.plan import Revision
from firstbad.git import history
from firstbad.github.types import in_order
from firstbad.report.markdown.comment import mark_fixed
from firstbad.report.markdown.context import Context
from firstbad.report.messages import action_posts as posts


def revise(action: ActionContext, revision: Revision) -> OwnPost | None:
    """Works on the body as it is now, so that people's ticks stay. None when the post is ours no more."""
    own = action.own_posts.recognise(action.api.read(revision.place))
    if own is None:
        return None
    post, records = own.post, list(own.record.each_check)
    at = next((at for at, one in enumerate(records) if one.key == revision.key), 0)
    record, context, sha = records[at], Context(action.runner.repository_url), revision.sha
    body, state = post.body, ""
    if revision.change == "fixed":
        records[at] = replace(record, fixed=sha)
        if all(one.fixed for one in records):
            body, state = mark_fixed(posts.without_still_failing(body), sha, context), "closed"
    elif revision.change == "baseline":
        records[at] = Record("baseline", record.key, record.check, record.branch, good=sha)
        body, state = posts.without_still_failing(body), "closed"
    elif record.fixed or sha in (record.bad, record.latest):
        return OwnPost(post, record)
    else:
        records[at], body = replace(record, latest=sha), posts.with_still_failing(body, sha, context)
    whole = replace(records[0], also=tuple(records[1:]))
    return OwnPost(action.api.edit(post.place, state, body=whole.written_on(body)), records[at])


def green_tip(action: ActionContext, record: Record) -> str:
    """The commit at which the branch has turned green again since the search began, if it has."""
    listed = next(action.api.runs(record.check.workflow)) if record.run else []
    runs = in_order(run for run in listed if run.tested_its_commit and run.branch == record.branch)
    if (
        not runs
        or (tip := runs[-1]).id <= record.run
        or (tip.sha != record.bad and history.is_ancestor(action.repo, tip.sha, record.bad))
    ):
        return ""
    return tip.sha if checks.passes(action.repo, record, tip, action.api.known_jobs(tip.id)) else ""
