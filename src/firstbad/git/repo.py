"""One repository, and the one place that starts git."""

import contextlib
import os
import subprocess
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from firstbad.report.errors import git as errors
from firstbad.report.errors.git import GitError as GitError
from firstbad.stopping import check_stop, killed_on_stop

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
GITLINK = "160000"  # The mode of a submodule.
# For an address that a commit chooses, which may name no helper program.
PLAIN_PROTOCOLS = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}


def clean_environment() -> dict[str, str]:
    """A copy of this process's variables, without those that could point git at another repository."""
    return {name: value for name, value in os.environ.items() if not _misleads(name)}


def _misleads(name: str) -> bool:
    return name.startswith("GIT_") and not name.startswith(_HARMLESS)


def config_variables(settings: Iterable[tuple[str, str]], env: Mapping[str, str]) -> dict[str, str]:
    """Settings as variables, which no file or command line shows. They follow those that `env` holds."""
    count = int(env.get("GIT_CONFIG_COUNT") or 0)
    variables: dict[str, str] = {}
    for key, value in settings:
        variables |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
        count += 1
    return {**variables, "GIT_CONFIG_COUNT": str(count)}


def config_flags(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


class Reply(NamedTuple):
    code: int
    out: bytes
    error: str


class Repo:
    """Runs git in one folder. Bytes at the boundary; paths decode with `os.fsdecode`.

    `env` is added to every call. `user` runs git as that user and group id.
    """

    uses_gitpython = True

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None, user: int | None = None) -> None:
        self.folder = folder
        self.env = dict(env or {})
        self.user = user
        self._identity: dict[str, Any] = (
            {} if user is None else {"user": user, "group": user, "extra_groups": []}
        )

    def call(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Reply:
        """Run git, whatever its exit code."""
        check_stop()
        argv = ["git", *config_flags(_SETTINGS), *args]
        added = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **self.env, **(env or {})}
        try:
            return self._communicate(argv, added, stdin)
        except FileNotFoundError:
            raise errors.not_found(None if self.folder.is_dir() else self.folder) from None

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        reply = self.call(*args, stdin=stdin, env=env)
        if reply.code:
            command = next(word for word in args if not word.startswith("-") and "=" not in word)
            raise errors.failed(command, reply.code, reply.error)
        return reply.out

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, env=env)).removesuffix("\n")

    def paths(self, *args: str, env: Mapping[str, str] | None = None) -> list[str]:
        """The fields of a command that was given `-z`."""
        return [os.fsdecode(path) for path in self.run(*args, env=env).split(b"\0") if path]

    def config(self, key: str) -> str | None:
        reply = self.call("config", "--get", key)
        return None if reply.code else os.fsdecode(reply.out).removesuffix("\n")

    def config_matching(self, pattern: str, *source: str) -> list[tuple[str, str]]:
        """Keys and values, in the order that git reads them. A key with no value is "true"."""
        rows = os.fsdecode(self.call("config", "-z", *source, "--get-regexp", pattern).out).split("\0")
        pairs = (row.partition("\n") for row in rows if row)
        return [(key, value if given else "true") for key, given, value in pairs]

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
        of_repository = ("--absolute-git-dir", "--git-common-dir", "--show-object-format")
        reply = self.call("rev-parse", *of_repository, "--is-inside-work-tree", "--show-cdup")
        if reply.code:
            raise errors.cannot_open(self.folder, reply.error)
        return os.fsdecode(reply.out).split("\n")

    def _communicate(self, argv: list[str], env: dict[str, str], stdin: bytes) -> Reply:
        # GitPython can leave out no inherited variable, and for a missing folder it takes the current one.
        if self.uses_gitpython and self.folder.is_dir() and not any(map(_misleads, os.environ)):
            with contextlib.suppress(ImportError):  # Also raised when git is not installed.
                from git import Git, GitCommandNotFound

                with contextlib.suppress(GitCommandNotFound):
                    running = Git(self.folder).execute(
                        argv, istream=subprocess.PIPE, as_process=True, env=env, **self._identity
                    )
                    return _finish(running.proc, stdin)
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        whole = {**clean_environment(), "LC_ALL": "C", "LANGUAGE": "C", **env}
        return _finish(subprocess.Popen(argv, cwd=self.folder, env=whole, **pipes, **self._identity), stdin)


class QuickRepo(Repo):
    """A repository for agent hooks, which cannot afford the time that importing GitPython takes."""

    uses_gitpython = False


def _finish(process: "subprocess.Popen[bytes]", stdin: bytes) -> Reply:
    with killed_on_stop(process):
        out, error = process.communicate(stdin)
    return Reply(process.returncode, out, error.decode(errors="replace").strip())
