"""Turns down the events that give firstbad nothing to do, before an image is pulled or anything installed.

It runs on the runner's own Python, 3.8 or newer, so it cannot import firstbad. Any doubt means `needed=true`,
and firstbad decides.
"""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

PAGE_SIZE, MOST_PAGES = 100, 5
DEFAULT_MINUTES = 360
MARKER = re.compile(r"<!-- firstbad v1 ([A-Za-z0-9+/=]+) -->")


def main() -> None:
    try:
        with open(os.environ["GITHUB_EVENT_PATH"], "rb") as file:
            reason = nothing_to_do(os.environ["GITHUB_EVENT_NAME"], json.load(file))
    except Exception as error:  # Whatever went wrong, firstbad meets it too and explains it.
        print(f"Left to firstbad to decide ({type(error).__name__}).")
        reason = ""
    print(reason or "There may be something to do.")
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
        outputs.write(f"needed={'false' if reason else 'true'}\n")


def nothing_to_do(name: str, event: dict[str, Any]) -> str:
    """The reason, or nothing when there may be work."""
    if name == "issue_comment":
        comment = event["comment"]
        if not re.search(r"(?im)^[^\w\n]*/bisect\b", comment["body"].replace("\r", "\n")):
            return "The comment has no `/bisect` command."
        level = get(f"/collaborators/{quote(comment['user']['login'])}/permission")["permission"]
        return "" if level in ("admin", "write") else "A search needs write permission."
    if name != "workflow_run":
        return ""
    run = event["workflow_run"]
    if run["conclusion"] == "success":
        return "" if has_open_report(run) else "The run is green, and no report waits to be closed."
    if run["conclusion"] == "cancelled":
        is_needed = may_have_timed_out(run) or has_displaced_another(run)
        return "" if is_needed else "The run was cancelled before any time limit."
    return "" if run["conclusion"] in ("failure", "timed_out") else "The run says nothing about the code."


def has_open_report(run: dict[str, Any]) -> bool:
    """Authors are not checked: a forged marker only starts the job, which does check."""
    file_name = re.sub(r"(?<=ml)@.*", "", run["path"]).rpartition("/")[2]
    return any(
        record.get("kind") == "breakage"
        and not record.get("fixed")
        and record.get("branch") == run["head_branch"]
        and record.get("spot", {}).get("workflow", "").rpartition("/")[2] == file_name
        for post in recent_posts(run)
        for record in records(post.get("body") or "")
    )


def recent_posts(run: dict[str, Any]) -> Iterator[dict[str, Any]]:
    newest_first = {"sort": "updated", "direction": "desc", "per_page": PAGE_SIZE}
    try:
        yield from get(
            "/issues", creator=os.environ.get("INPUT_BOT") or "github-actions[bot]", **newest_first
        )
        yield from get("/issues", **newest_first)  # A personal token posts as its owner.
    except HTTPError as error:
        if error.code != 410:  # Issues are turned off.
            raise
    greens = sorted(
        other["created_at"]
        for other in get(f"/actions/workflows/{run['workflow_id']}/runs", per_page=PAGE_SIZE)["workflow_runs"]
        if (other["conclusion"], other["head_branch"]) == ("success", run["head_branch"])
        and other["created_at"] < run["created_at"]
    )
    since = greens[-2] if len(greens) > 1 else ""  # As far back as firstbad reads.
    for page in range(1, MOST_PAGES + 1):
        comments = get("/issues/comments", page=page, **newest_first)
        yield from comments
        if len(comments) < PAGE_SIZE or comments[-1]["updated_at"] < since:
            return


def records(body: str) -> list[dict[str, Any]]:
    marker = MARKER.match(body)
    record = json.loads(base64.b64decode(marker[1])) if marker else {}
    return [record, *record.get("also", ())]


def may_have_timed_out(run: dict[str, Any]) -> bool:
    """GitHub calls a job that ran out of time cancelled. Did any run as long as the file's shortest limit?"""
    listed = get(f"/actions/runs/{run['id']}/attempts/{run['run_attempt']}/jobs", per_page=PAGE_SIZE)
    if listed["total_count"] > len(listed["jobs"]):
        return True
    lasted = [
        (time_of(job["completed_at"]) - time_of(job["started_at"])).total_seconds()
        for job in listed["jobs"]
        if job["conclusion"] != "skipped"
    ]
    if not lasted:
        return False
    text = base64.b64decode(get(f"/contents/{quote(run['path'])}", ref=run["head_sha"])["content"])
    if b".github/workflows/" in text:  # A called workflow has limits of its own.
        return True
    limits = re.findall(rb"""timeout-minutes["']?\s*:\s*["']?([^\s,}"']*)""", text)
    # `float` refuses an expression.
    return max(lasted) + 1 >= 60 * min([DEFAULT_MINUTES, *map(float, limits)])


def has_displaced_another(run: dict[str, Any]) -> bool:
    """A job that enters a concurrency group cancels the one that waits there, and must then do its work."""
    ours = re.search(r"\.github/workflows/([^@]+)", os.environ.get("GITHUB_WORKFLOW_REF", ""))
    listed = get(f"/actions/workflows/{quote(ours[1])}/runs", per_page=PAGE_SIZE) if ours else {}
    return any(
        (other["conclusion"], other["event"]) == ("cancelled", "workflow_run")
        and other["updated_at"] >= run["updated_at"]
        for other in listed.get("workflow_runs", ())
    )


def time_of(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def get(path: str, **query: object) -> Any:
    root = f"{os.environ['GITHUB_API_URL'].rstrip('/')}/repos/{os.environ['GITHUB_REPOSITORY']}"
    request = Request(f"{root}{path}?{urlencode(query)}", headers={"User-Agent": "firstbad"})
    request.add_unredirected_header("Authorization", f"token {os.environ['INPUT_TOKEN']}")
    with urlopen(request, timeout=15) as response:
        return json.load(response)


if __name__ == "__main__":
    main()
