"""`firstbad run --from-run URL`: a failed run on GitHub becomes a request in the user's own clone."""

import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from firstbad.action.triggers.failed_run import FailedRun
from firstbad.action.triggers.slash_command import RunLink, read_run_link
from firstbad.git import history
from firstbad.git.clone import remote_hosts
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.errors import ApiError
from firstbad.github.types import WorkflowRun
from firstbad.report.errors import action as errors
from firstbad.report.messages.action_notes import ENV_WITHHELD
from firstbad.request import Options, Request


def request_from_run(url: str, folder: Path, options: Options, command: str | None = None) -> Request:
    link = read_run_link(url)
    if link is None:
        raise errors.not_a_run_link(url=url[:200])
    repo = Repo(folder).at_root()
    api_url, token = _server(link, repo)
    api = Api(api_url, token, link.repository)
    run = _run(api, link)
    if history.find(repo, run.sha) is None:
        raise errors.commit_not_fetched(sha=run.sha)
    good = (
        history.resolve(repo, options.good)
        if options.good
        else ""
        if options.since or options.find_fix
        else None
    )
    base = history.find(repo, f"origin/{api.default_branch()}") if run.event == "pull_request" else None
    if good is None and run.event == "pull_request":
        good = next(
            (sha for sha in history.merge_bases(repo, base or run.sha, run.sha) if sha != run.sha), ""
        )
    search = FailedRun(api, repo, run, link.job or "", base=base or "", may_merge=False).search(good)
    notes = (ENV_WITHHELD.format(option="--env"),) if run.fork and options.env else ()
    search = replace(
        search,
        bad=history.resolve(repo, options.bad) if options.bad else search.bad,
        github={**search.github, "repository": link.repository, "server_url": link.server_url},
        notes=search.notes + notes,
    )
    return replace(search.request(folder, options, command or ""), secrets=(token,) if token else ())


def _server(link: RunLink, repo: Repo) -> tuple[str, str]:
    """The API's address, and the token for it. A pasted link to some other host gets none."""
    token = os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN") or ""
    if configured := os.environ.get("GITHUB_API_URL"):
        return configured, token
    host = (urlsplit(link.server_url).hostname or "").removeprefix("www.")
    if host == "github.com" or host.endswith(".ghe.com"):
        api_url = f"https://api.{host}"
    else:
        api_url, token = f"{link.server_url}/api/v3", os.environ.get("GH_ENTERPRISE_TOKEN") or token
    return api_url, token if host == "github.com" or host in remote_hosts(repo) else ""


def _run(api: Api, link: RunLink) -> WorkflowRun:
    try:
        run = api.run(link.run)
    except ApiError as error:
        if error.status not in (401, 403, 404):
            raise
        raise errors.unreadable_run(run=link.run, repository=link.repository, status=error.status) from None
    return replace(run, attempt=link.attempt or run.attempt)
