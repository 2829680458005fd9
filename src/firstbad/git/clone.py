"""The action's private clone: the whole history with its tags, made without changing the workspace."""

import base64
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from firstbad.git import history
from firstbad.git.repo import PLAIN_PROTOCOLS, Repo, config_variables
from firstbad.git.store import absolute_url, without_password
from firstbad.git.submodules import declared_submodules, join_url
from firstbad.report.errors import git as errors
from firstbad.report.messages import git as messages

_TRUST = ("-c", "safe.directory=*")  # In a container the workspace belongs to another user.
_LOCAL_SERVER = "--upload-pack=git -c safe.directory=* upload-pack"  # `-c` does not reach a local server.
_ALL_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_SUBMODULE_DEPTH = 5
_LFS_BATCH = 200


class Clone:
    """The token goes to single commands through their environment, and to none after `forget_token`."""

    def __init__(
        self,
        folder: Path,
        workspace: Path | None,
        server_url: str,
        name: str,
        token: str,
        clone_url: str = "",
    ) -> None:
        self.repo = Repo(folder)
        self.notes: list[str] = []
        self._access: dict[str, str] | None = _access(server_url, token)
        self._workspace = workspace if workspace and (workspace / ".git").exists() else None
        home = f"{server_url}/{name}"
        self._origin = _origin_of(self._workspace) if self._workspace else f"{home}.git"
        self._create([] if self._workspace else [home, *filter(None, [clone_url])])

    def forget_token(self) -> None:
        """Call this before any tested code runs: it could plant settings that a later fetch would obey."""
        self._access = None

    def obtain(self, sha: str, *refs: str) -> bool:
        """Fetch a commit that is on no branch, by its id or by one of these refs, unless it is here."""
        sources = [(self._origin, wanted) for wanted in (sha, *refs)] + [(str(self._workspace or ""), sha)]
        for url, wanted in sources:
            if history.find(self.repo, sha):
                return True
            if url and self._access is not None:
                self._fetch(self.repo, url, f"+{wanted}:refs/firstbad/{sha}")
        return history.find(self.repo, sha) is not None

    def require(self, sha: str, *refs: str) -> None:
        if not self.obtain(sha, *refs):
            raise errors.cannot_fetch(sha)

    def is_published(self, sha: str) -> bool:
        """On a branch or tag, so put there by someone who may write. A fork's commits are on neither."""
        return bool(
            self.repo.text("for-each-ref", "--count=1", "--contains", sha, "refs/remotes", "refs/tags")
        )

    def tip(self, branch: str) -> str | None:
        return history.find(self.repo, f"refs/remotes/origin/{branch}")

    @property
    def default_branch(self) -> str:
        reply = self.repo.call("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        return os.fsdecode(reply.out).strip().removeprefix("refs/remotes/origin/") or "main"

    def set_head(self, sha: str) -> None:
        self.repo.run("update-ref", "--no-deref", "HEAD", sha)

    def fetch_extras(self, good: str | None, *tips: str) -> None:
        """Submodules and LFS objects of the range, which could not be had later without the token."""
        span = [*tips, *history.excluding(good)]
        ends = [*tips, *([good] if good else [])]
        copies = self._workspace / ".git" if self._workspace else None
        self._fetch_submodules(self.repo, self._origin, copies, ends, span, _SUBMODULE_DEPTH)
        uses_lfs = self.repo.call("grep", "--quiet", "filter=lfs", *ends, "--", "*.gitattributes").code == 0
        if uses_lfs and shutil.which("git-lfs"):
            between = self.repo.text("rev-list", *span, "--").split() if good else []
            commits = [*ends, *between]
            for start in range(0, len(commits), _LFS_BATCH):
                batch = [*([] if good else ["--all"]), "origin", *commits[start : start + _LFS_BATCH]]
                self.repo.call("lfs", "fetch", *batch, env=self._access)

    def fetch_other(self, name: str, url: str, ref: str) -> None:
        """One ref or commit of a repository that only the token can read, into `copy_of`."""
        if self._access is not None:
            folder = copy_of(self.repo, name)
            folder.mkdir(parents=True, exist_ok=True)
            other = Repo(folder, {"GIT_DIR": str(folder)})
            other.run("init", "--quiet", "--bare", "--template=")
            place = "firstbad" if re.fullmatch(r"[0-9a-f]{40}", ref) else "tags"
            self._fetch(other, url, f"+{ref}:refs/{place}/{ref}")

    def _create(self, other_addresses: list[str]) -> None:
        problem = messages.NO_ORIGIN
        if self._origin:
            whole = self._workspace and _has_every_object(self._workspace)
            borrowed = ["--reference-if-able", str(self._workspace), "--dissociate"] if whole else []
            problem = self._clone(self._origin, *borrowed)
        for url in other_addresses:
            if problem and not self._clone(url):
                self._origin, problem = url, ""
        if problem and self._workspace and not self._clone(str(self._workspace)):
            self._fetch(self.repo, str(self._workspace), "refs/remotes/origin/*:refs/remotes/origin/*")
            if not _has_every_object(self._workspace):
                self.notes.append(messages.workspace_history_only(problem))
        elif problem:
            raise errors.cannot_clone(problem)
        if self._origin:
            self.repo.run("remote", "set-url", "origin", "--", without_password(self._origin))
        else:
            self.repo.run("config", "--remove-section", "remote.origin")

    def _clone(self, url: str, *flags: str) -> str:
        """What went wrong, if anything."""
        folder = self.repo.folder
        command = [
            "clone",
            "--quiet",
            "--no-checkout",
            "--no-local",
            "--template=",
            *flags,
            *_url_arguments(url),
        ]
        reply = Repo(folder.parent).call(*_TRUST, *command, folder.name, env=self._access)
        lines = without_password(reply.error or messages.CLONE_FAILED).splitlines()
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        return cause.removeprefix("fatal: ").rstrip(".") if reply.code else ""

    def _fetch(self, repo: Repo, url: str, *refspecs: str) -> None:
        flags = ("--quiet", "--no-recurse-submodules", "--update-shallow")
        repo.call(
            "fetch", *flags, *_url_arguments(url), *refspecs, env=(self._access or {}) | PLAIN_PROTOCOLS
        )

    def _fetch_submodules(
        self, repo: Repo, origin: str, copies: Path | None, ends: list[str], span: list[str], depth: int
    ) -> None:
        """Into `modules/`, where a search looks first. What fails here makes those commits untestable."""
        for name, url, pinned in _submodules(repo, ends, span) if depth else ():
            url = join_url(origin, url) if url.startswith(("./", "../")) else url
            if _is_local(url) and not _is_local(origin):
                continue  # A commit may not have us copy the runner's own repositories.
            folder = repo.git_dir / "modules" / name
            folder.mkdir(parents=True, exist_ok=True)
            module = Repo(folder, {"GIT_DIR": str(folder)})
            module.run("init", "--quiet", "--bare", "--template=", f"--object-format={repo.object_format}")
            copy = copies / "modules" / name if copies else None
            self._fetch(module, url, *_ALL_REFS)
            for sha in pinned:
                for source in (url, *([str(copy)] if copy else [])):
                    if not history.find(module, sha):
                        self._fetch(module, source, f"{sha}:refs/firstbad/{sha}")
            if present := [sha for sha in pinned if history.find(module, sha)]:
                self._fetch_submodules(module, url, copy, present, present, depth - 1)


def copy_of(clone: Repo, name: str) -> Path:
    """Where the action keeps what it has fetched of the repository `owner/name`."""
    return clone.git_dir / "firstbad-others" / name.lower()


def _submodules(repo: Repo, ends: list[str], span: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each name and address that `.gitmodules` gives in a range, with the commits that are pinned for it."""
    versions = [*ends, *repo.text("rev-list", "--full-history", *span, "--", ".gitmodules").split()]
    found = {
        (name, url, path) for sha in versions for name, url, path in declared_submodules(repo, sha) if url
    }
    for name, url, path in sorted(found):
        moves = repo.text("--literal-pathspecs", "rev-list", "--full-history", *span, "--", path).split()
        rows = (
            repo.text("--literal-pathspecs", "ls-tree", sha, "--", path).split() for sha in {*ends, *moves}
        )
        yield name, url, sorted({row[2] for row in rows if row[1:2] == ["commit"]})


def _access(server_url: str, token: str) -> dict[str, str]:
    if not token:
        return {}
    credential = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    settings = (
        (f"http.{server_url}/.extraheader", f"Authorization: basic {credential}"),
        (f"url.{server_url}/.insteadOf", f"git@{urlsplit(server_url).hostname}:"),
    )
    return config_variables(settings, os.environ)


def _read(workspace: Path, *args: str) -> str:
    return os.fsdecode(Repo(workspace).call(*_TRUST, *args).out).strip()


def _origin_of(workspace: Path) -> str:
    return absolute_url(workspace, _read(workspace, "config", "--get", "remote.origin.url"))


def _has_every_object(workspace: Path) -> bool:
    partial = _read(workspace, "config", "--get-regexp", r"^remote\..*\.promisor$")
    return not partial and _read(workspace, "rev-parse", "--is-shallow-repository") == "false"


def keeps_credentials(workspace: Path) -> bool:
    """Whether actions/checkout left the token where tested code on the same machine can read it."""
    return (workspace / ".git").exists() and bool(
        _read(workspace, "config", "--get-regexp", r"\.extraheader$")
    )


def _is_local(url: str) -> bool:
    return url.startswith("file://") or os.path.isabs(url) or ":" not in url


def _url_arguments(url: str) -> list[str]:
    return [*([_LOCAL_SERVER] if _is_local(url) else []), "--", url]


def remote_hosts(repo: Repo) -> set[str]:
    urls = (url for _, url in repo.config_matching(r"^remote\..*\.url$"))
    return {
        urlsplit(url if "://" in url else f"ssh://{url.partition(':')[0]}").hostname or "" for url in urls
    }
