"""Which repository holds the action that `firstbad init` names. That repository gets the workflow's token."""

import json
import os
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import firstbad
from firstbad.errors import FirstbadError
from firstbad.git.remotes import HostedRepository, hosted_repository, last_pushed_commit, origin_of
from firstbad.git.repo import Repo
from firstbad.report.errors.init import bad_uses
from firstbad.report.messages.init import Basis

_MAJOR = f"v{firstbad.__version__.partition('.')[0]}"
# No account on GitHub can have this name, so a workflow that keeps it starts no job.
NO_OWNER = "YOUR_OWN_ACCOUNT"
# The first release wrote this name into every workflow, whoever owned it.
_ASSUMED = "firstbad/firstbad"
_USES = re.compile(r"(\w[\w-]*/\w[\w.-]*)(?:/(?:host|triage))?(?:@(\w[\w./+-]*))?", re.ASCII)


@dataclass(frozen=True)
class ActionSource:
    repository: str
    ref: str
    basis: Basis

    def uses(self, folder: str = "") -> str:
        return f"{self.repository}{folder and '/'}{folder}@{self.ref}"


def find_source(given: str | None, written: str | None, repo: Repo) -> ActionSource:
    """`given` is the value of `--uses`, and `written` the action that the workflow has now."""
    if given is not None:
        if not (found := _USES.fullmatch(given.strip())):
            raise bad_uses(given)
        return ActionSource(found[1], found[2] or _MAJOR, Basis.GIVEN)
    origin = origin_of(repo)
    hosts = {"github.com", urlsplit(os.environ.get("GITHUB_SERVER_URL", "")).hostname}
    hosts |= {origin.host} if origin and re.search(r"github|\.ghe\.com$", origin.host) else set()
    installed = next((source for host, source in _installed_from() if host in hosts), None)
    owner = origin.owner if origin and origin.host in hosts else NO_OWNER
    guessed = ActionSource(
        f"{owner}/firstbad", _MAJOR, Basis.NO_OWNER if owner == NO_OWNER else Basis.OWN_ACCOUNT
    )
    kept = _USES.fullmatch(written or "")
    if not kept or kept[1] in (_ASSUMED, f"{NO_OWNER}/firstbad") or written == guessed.uses():
        return installed or guessed
    # A commit is what an earlier install gave, and a tag or a branch is the user's choice.
    if installed and installed.repository == kept[1] and re.fullmatch(r"[0-9a-f]{40,}", kept[2] or ""):
        return installed
    return ActionSource(kept[1], kept[2] or _MAJOR, Basis.WRITTEN)


def _installed_from() -> list[tuple[str, ActionSource]]:
    """What the installer recorded (PEP 610), the clone that we run in, and the package's own links."""
    try:
        package = metadata.distribution("firstbad")
        record = json.loads(package.read_text("direct_url.json") or "{}")
        url, commit = str(record.get("url", "")), str(record.get("vcs_info", {}).get("commit_id", ""))
        links = package.metadata.get_all("Project-URL") or []
    except (metadata.PackageNotFoundError, ValueError, AttributeError):
        url, commit, links = "", "", []
    archive = re.search(r"/archive/(?:refs/(?:heads|tags)/)?(.+)\.(?:zip|tar\.gz)$", url)
    ref = commit or (archive and archive[1])
    places = [(hosted_repository(url), ref)] if ref else []
    folders = [Path(url2pathname(urlsplit(url).path))] if url.startswith("file:") else []
    places += [_clone(folder) for folder in (*folders, Path(firstbad.__file__).parents[2])]
    places += [
        (hosted_repository(link.partition(",")[2].strip()), _MAJOR)
        for link in links
        if re.match(r"(?i)repository|source", link)
    ]
    return [
        (place.host, source)
        for place, ref in places
        if place and ref and _USES.fullmatch((source := _source(place, ref)).uses())
    ]


def _source(place: HostedRepository, ref: str) -> ActionSource:
    return ActionSource(f"{place.owner}/{place.name}", ref, Basis.INSTALLED)


def _clone(folder: Path) -> tuple[HostedRepository | None, str | None]:
    """Only the top of a clone of firstbad counts: an environment may lie inside any project's."""
    repo = Repo(folder)
    try:
        is_ours = (folder / "action.yml").is_file() and (folder / "src/firstbad").is_dir()
        return (
            (origin_of(repo), last_pushed_commit(repo))
            if is_ours and repo.root == folder.resolve()
            else (None, None)
        )
    except FirstbadError:
        return None, None
