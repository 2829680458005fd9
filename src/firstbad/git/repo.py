"""One repository, and the one place that starts git."""

import os
import subprocess
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from firstbad.errors import FirstbadError

# Variables that say how to reach a server or where the user's own settings are. Any other inherited
# `GIT_*`, as a hook or a rebase leaves behind, could point a command at the wrong repository.
_HARMLESS = (
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_PYTHON_",
    "GIT_SSH",
    "GIT_SSL_",
)
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "color.ui=false",
    "gc.auto=0",
    "log.showSignature=false",
    "maintenance.auto=false",
)
OUR_IDENTITY = {
    "GIT_AUTHOR_NAME": "firstbad",
    "GIT_AUTHOR_EMAIL": "firstbad@localhost",
    "GIT_COMMITTER_NAME": "firstbad",
    "GIT_COMMITTER_EMAIL": "firstbad@localhost",
}


class GitError(FirstbadError):
    pass


class Reply(NamedTuple):
    code: int
    out: bytes
    error: str


class Repo:
    """Runs git in one folder. Bytes at the boundary; paths decode with `os.fsdecode`.

    `env` is added to every call. `user` runs git as that user and group id.
    """

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None, user: int | None = None) -> None:
        self.folder = folder
        self.env = dict(env or {})
        self.user = user
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            if not name.startswith(_HARMLESS):
                del os.environ[name]

    def call(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Reply:
        """Run git, whatever its exit code."""
        argv = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *args]
        added = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **self.env, **(env or {})}
        try:
            return self._communicate(argv, added, stdin)
        except FileNotFoundError:
            missing = "git" if self.folder.is_dir() else f"The folder {self.folder}"
            raise GitError(f"{missing} was not found.", "Check that it exists, then run again.") from None

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        reply = self.call(*args, stdin=stdin, env=env)
        if reply.code:
            command = next(word for word in args if not word.startswith("-") and "=" not in word)
            raise GitError(f"git {command} failed: {reply.error or f'exit code {reply.code}'}")
        return reply.out

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def paths(self, *args: str, env: Mapping[str, str] | None = None) -> list[str]:
        """The fields of a command that was given `-z`."""
        return [os.fsdecode(path) for path in self.run(*args, env=env).split(b"\0") if path]

    def config(self, key: str) -> str | None:
        reply = self.call("config", "--get", key)
        return None if reply.code else os.fsdecode(reply.out).removesuffix("\n")

    @property
    def git_dir(self) -> Path:
        return Path(self._layout[0])

    @property
    def common_dir(self) -> Path:
        """The git directory that all linked worktrees share."""
        return (self.folder / self._layout[1]).resolve()

    @property
    def object_format(self) -> str:
        return self._layout[2]

    @property
    def root(self) -> Path | None:
        """The top of the working tree; None in a bare repository."""
        return (self.folder / self._layout[4]).resolve() if self._layout[3] == "true" else None

    def at_root(self) -> "Repo":
        """The same repository, with paths counted from its top."""
        top = self.root or self.git_dir
        return self if top == self.folder else type(self)(top, self.env, self.user)

    @cached_property
    def _layout(self) -> list[str]:
        reply = self.call(
            "rev-parse",
            "--absolute-git-dir",
            "--git-common-dir",
            "--show-object-format",
            "--is-inside-work-tree",
            "--show-cdup",
        )
        if "not a git repository" in reply.error:
            raise GitError(f"{self.folder} is not in a git repository.", "Run firstbad inside a clone.")
        if reply.code:
            raise GitError(f"git cannot open {self.folder}: {reply.error}")
        return os.fsdecode(reply.out).split("\n")

    def _communicate(self, argv: list[str], env: dict[str, str], stdin: bytes) -> Reply:
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        from git import Git, GitCommandNotFound

        if not self.folder.is_dir():  # GitPython would fall back to the current folder.
            raise FileNotFoundError(self.folder)
        identity: dict[str, Any] = {}
        if self.user is not None:
            identity = {"user": self.user, "group": self.user, "extra_groups": []}
        try:
            running = Git(self.folder).execute(
                argv, istream=subprocess.PIPE, as_process=True, env=env, **identity
            )
        except GitCommandNotFound:
            raise FileNotFoundError("git") from None
        return _finish(running.proc, stdin)


class QuickRepo(Repo):
    """A repository for agent hooks, which cannot afford the time that importing GitPython takes."""

    def _communicate(self, argv: list[str], env: dict[str, str], stdin: bytes) -> Reply:
        pipe = subprocess.PIPE
        whole = {**os.environ, "LC_ALL": "C", **env}
        started = subprocess.Popen(argv, cwd=self.folder, env=whole, stdin=pipe, stdout=pipe, stderr=pipe)
        return _finish(started, stdin)


def _finish(process: "subprocess.Popen[bytes]", stdin: bytes) -> Reply:
    out, error = process.communicate(stdin)
    return Reply(process.returncode, out, error.decode(errors="replace").strip())
