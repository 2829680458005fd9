"""A private bare repository that borrows the user's objects, so that nothing we do writes to theirs."""

import os
import re
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from firstbad.git.repo import OUR_IDENTITY, Reply, Repo, config_variables
from firstbad.report.messages import git as messages

_ACCESS_SETTINGS = r"^(url\.|http\.|credential\.|protocol\.|core\.sshcommand$|lfs\.url$)"
_FILE_REFS = {"GIT_DEFAULT_REF_FORMAT": "files"}
_NO_MERGE_DRIVERS = "* merge\n"
# Only a fetch changes what these say: our own commits are on no branch.
_READS = frozenset(("cat-file", "diff-tree", "for-each-ref", "log", "ls-tree", "merge-base", "rev-list"))
_REMEMBERED_REPLIES, _LONGEST_REMEMBERED = 200, 100_000


class Store(Repo):
    """`source` is the repository that it stands for, and `origin` where that came from."""

    source: Repo | None = None
    origin: str | None = None

    @classmethod
    def empty(cls, folder: Path, object_format: str, env: dict[str, str]) -> "Store":
        folder.mkdir(parents=True)
        access = {name: value for name, value in env.items() if name != "GIT_WORK_TREE"}
        store = cls(folder, {**access, **OUR_IDENTITY, "GIT_DIR": str(folder)})
        store.run(
            "init", "--quiet", "--bare", "--template=", f"--object-format={object_format}", env=_FILE_REFS
        )
        (folder / "info").mkdir(exist_ok=True)
        (folder / "info/attributes").write_text(_NO_MERGE_DRIVERS)
        return store

    @classmethod
    def of(cls, source: Repo, folder: Path) -> "Store":
        settings = dict(source.config_matching(r"^(remote\.|core\.autocrlf$)"))
        # The clone's own way of reaching its server goes into variables: credentials stay out of our files.
        access = source.config_matching(_ACCESS_SETTINGS, "--local", "--includes")
        env = source.env | config_variables(dict(access).items(), os.environ | source.env)
        store = cls.empty(folder, source.object_format, env)
        store.source = source
        remote = _main_remote(settings)
        store.origin = absolute_url(source.folder, settings.get(f"remote.{remote}.url", "")) or None
        (folder / "objects/info/alternates").write_bytes(os.fsencode(source.common_dir / "objects") + b"\n")
        if (source.common_dir / "shallow").exists():
            shutil.copyfile(source.common_dir / "shallow", folder / "shallow")
        wanted = ("refs/heads", "refs/remotes", "refs/tags")
        (folder / "packed-refs").write_bytes(
            source.run("for-each-ref", "--format=%(objectname) %(refname)", *wanted)
        )
        head = source.call("rev-parse", "--verify", "--quiet", "HEAD")
        if head.code == 0:
            (folder / "HEAD").write_bytes(head.out)
        if store.origin and settings.get(f"remote.{remote}.promisor") == "true":
            store._make_partial(settings.get(f"remote.{remote}.partialclonefilter", "blob:none"))
        if os.name == "nt":  # Elsewhere a script with CRLF would not run, so files keep their stored endings.
            store.run("config", "core.autocrlf", settings.get("core.autocrlf", "false"))
        else:
            with (folder / "config").open("a") as config:
                config.write("[core]\n\tautocrlf = false\n")
        return store

    def call(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Reply:
        """The phases of a search ask many of the same questions, so the answers are remembered."""
        if args[0] not in _READS or env:
            return super().call(*args, stdin=stdin, env=env)
        if reply := self._replies.get((args, stdin)):
            return reply
        reply = super().call(*args, stdin=stdin)
        if not reply.code and len(reply.out) + len(stdin) <= _LONGEST_REMEMBERED:
            if len(self._replies) >= _REMEMBERED_REPLIES:
                self._replies.clear()
            self._replies[args, stdin] = reply
        return reply

    @cached_property
    def _replies(self) -> dict[tuple[tuple[str, ...], bytes], Reply]:
        return {}

    @property
    def shallow(self) -> bool:
        return (self.folder / "shallow").exists()

    def deepen(self) -> str | None:
        """Fetch the history and tags that a shallow clone lacks. Returns why that failed, if it did."""
        if self.origin is None:
            return messages.NO_REMOTE
        return self.fetch("+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")

    def fetch(self, *refspecs: str) -> str | None:
        depth = ["--unshallow"] if self.shallow else []
        reply = self.call(
            "fetch", "--quiet", "--no-recurse-submodules", *depth, "--", self.origin or "", *refspecs
        )
        self.call("pack-refs", "--all")  # Scratch trees copy that one file.
        self._replies.clear()
        return (
            (without_password(reply.error).splitlines() or [messages.FETCH_FAILED])[0] if reply.code else None
        )

    def keep_raw_bytes(self) -> None:
        """Check files out exactly as stored, for commits that were made from a working tree as it stood."""
        (self.folder / "info/attributes").write_text(
            f"{_NO_MERGE_DRIVERS}* -text -ident -working-tree-encoding\n"
        )

    def _make_partial(self, object_filter: str) -> None:
        """What a partial clone lacks is fetched into the store when it is needed."""
        for key, value in (
            ("core.repositoryformatversion", "1"),
            ("remote.origin.url", without_password(self.origin or "")),
            ("remote.origin.promisor", "true"),
            ("remote.origin.partialclonefilter", object_filter),
        ):
            self.run("config", key, value)


def without_password(text: str) -> str:
    return re.sub(r"(https?://)[^/@\s]*@", r"\1", text)


def _main_remote(settings: dict[str, str]) -> str:
    remotes = [match[1] for key in settings if (match := re.fullmatch(r"remote\.(.+)\.url", key))]
    return "origin" if "origin" in remotes or not remotes else remotes[0]


def absolute_url(clone: Path, url: str) -> str:
    """A remote given as a relative path is counted from the clone."""
    return str((clone / url).resolve()) if url.startswith(".") else url
