"""Changes to posts that an earlier run wrote: still red, fixed, a new baseline."""

import re
from dataclasses import replace

from firstbad.action.ledger import Entry
from firstbad.action.plan import Revision
from firstbad.action.record import Record
from firstbad.action.scene import Scene
from firstbad.github.types import Place, Post
from firstbad.report.markdown import Context, mark_fixed

_STILL_RED = re.compile(r"\s*<sub>Still failing at [^\n]*</sub>\s*\Z")


def revise(scene: Scene, revision: Revision) -> Entry | None:
    """Works on the body as it is now, so that people's ticks stay. None when the post is ours no more."""
    entry = scene.ledger.entry(scene.api.read(revision.place))
    if entry is None:
        return None
    post, record = entry
    context, sha = Context(scene.runner.repository_url), revision.sha
    body, closing = _STILL_RED.sub("", post.body), closed(post.place)
    if revision.change == "fixed":
        record, body = replace(record, fixed=sha), mark_fixed(body, sha, context)
    elif revision.change == "baseline":
        record = Record("baseline", record.key, record.spot, record.branch, good=sha)
    elif record.fixed or sha in (record.bad, record.latest):
        return entry
    else:
        record, closing = replace(record, latest=sha), {}
        body = f"{body.rstrip()}\n\n<sub>Still failing at {context.sha(sha)}.</sub>\n"
    return Entry(scene.api.edit(post.place, body=record.written_on(body), **closing), record)


def closed(place: Place) -> dict[str, str]:
    return {} if place.comment else {"state": "closed", "state_reason": "completed"}


def point_to(scene: Scene, old: Place, new: Post) -> None:
    """An unfinished search's issue gives way to the comment that has the answer."""
    if new.url.startswith(("https://", "http://")):
        scene.api.edit(old, body=f"A later search found the culprit: <{new.url}>\n", **closed(old))
