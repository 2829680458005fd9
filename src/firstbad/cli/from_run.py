"""`firstbad run --from-run URL`: a failed run on GitHub becomes a request in the user's own clone."""

import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from firstbad.action.command import RunLink, read_run_link
from firstbad.action.red_run import RedRun
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.clone import remote_hosts
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.connection import ApiError, Connection
from firstbad.github.types import Run
from firstbad.request import Options, Request


def request_from_run(url: str, folder: Path, options: Options, command: str | None = None) -> Request:
    link = read_run_link(url)
    if link is None:
        raise FirstbadError(
            f"`{url[:200]}` is not the address of a run.",
            "It ends in `/OWNER/REPOSITORY/actions/runs/NUMBER`.",
        )
    repo = Repo(folder).at_root()
    api_url, token = _server(link, repo)
    api = Api(Connection(api_url, token), link.repository)
    run = _run(api, link)
    if history.find(repo, run.sha) is None:
        raise FirstbadError(
            "This clone lacks the run's commit.", f"Fetch it with `git fetch origin {run.sha}`."
        )
    good = history.resolve(repo, options.good) if options.good else "" if options.since else None
    if good is None and run.event == "pull_request":
        base = history.find(repo, f"origin/{api.default_branch()}")
        good = next(
            (sha for sha in history.merge_bases(repo, base or run.sha, run.sha) if sha != run.sha), ""
        )
    search = RedRun(api, repo, run, link.job or "").search(good)
    notes = (
        ("`--env` was withheld, because these commits come from a fork.",) if run.fork and options.env else ()
    )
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


def _run(api: Api, link: RunLink) -> Run:
    try:
        run = api.run(link.run)
    except ApiError as error:
        if error.status not in (401, 403, 404):
            raise
        raise FirstbadError(
            f"Run {link.run} of {link.repository} cannot be read ({error.status}).",
            "Check the address. For a private repository, and for logs, set GH_TOKEN to a token that can read Actions.",
        ) from None
    return replace(run, attempt=link.attempt or run.attempt)
