"""The files of one commit of another repository, read into memory. Nothing of the fetch stays on disk."""

import contextlib
import io
import os
import re
import signal
import subprocess
import tarfile
import tempfile
from pathlib import Path

from firstbad.git import history
from firstbad.git.repo import Repo, clean_environment
from firstbad.git.store import without_password
from firstbad.report.errors.other_actions import FetchProblem
from firstbad.stopping import killed_on_stop

MAX_BYTES = 500 << 20
FETCH_SECONDS = 120
_LOCAL_SERVER = "--upload-pack=git -c safe.directory=* upload-pack"  # The folder may be another user's.
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never", "LC_ALL": "C"}
# The server answered, and has no such thing for us. Any other failure may be the network's.
_REFUSED = re.compile(
    r"(?i)find remote ref|not our ref|unadvertised object|not appear to be a git repository|not found"
    r"|could not read Username|Authentication failed|invalid refspec"
)
# The runner gets actions from an archive too, but reads workflows from the repository itself.
_ATTRIBUTES = ".github -export-ignore\n.github/** -export-ignore\n"


class DownloadFailed(Exception):
    def __init__(self, why: str, unreachable: bool = False) -> None:
        super().__init__(why)
        self.unreachable = unreachable


def download(url: str, ref: str) -> tuple[str, dict[str, tuple[int, bytes]]]:
    """The commit, and its files by path. Each has its mode, which is 0 for a link, and its content."""
    with tempfile.TemporaryDirectory(prefix="firstbad-fetch-") as folder:
        repo = Repo(Path(folder), {"GIT_DIR": folder})
        repo.run("init", "--quiet", "--bare", "--template=")
        (repo.folder / "info").mkdir(exist_ok=True)
        (repo.folder / "info/attributes").write_text(_ATTRIBUTES)
        commit = _fetch_commit(repo, url, ref)
        sizes = (row.split()[3] for row in repo.paths("ls-tree", "-r", "-l", "-z", commit))
        if sum(int(size) for size in sizes if size.isdecimal()) > MAX_BYTES:
            raise DownloadFailed(FetchProblem.TOO_LARGE.format(MAX_BYTES >> 20))
        # The user's own settings would change line endings and modes, or start git-lfs.
        plain = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
        reply = repo.call("-c", "tar.umask=022", "archive", "--format=tar", commit, env=plain)
        if reply.code:
            raise DownloadFailed(_cause(reply.error))
        return commit, _files(reply.out)


def _fetch_commit(repo: Repo, url: str, ref: str) -> str:
    try:
        _fetch(repo, "--depth=1", url, f"+{ref}:refs/wanted")
    except DownloadFailed as failure:
        # Some servers give no commit by its id, and plain HTTP gives no shallow history.
        if not re.search(r"unadvertised object|dumb http", str(failure)):
            raise
        _fetch(repo, "--tags", url, "+refs/heads/*:refs/heads/*")
    if commit := history.find(repo, "refs/wanted") or history.find(repo, ref):
        return commit
    raise DownloadFailed(FetchProblem.NO_COMMIT)


def _fetch(repo: Repo, flag: str, url: str, refspec: str) -> None:
    """With a time limit: a network that drops packets would keep git waiting for minutes."""
    server = [_LOCAL_SERVER] if url.startswith("file://") or os.path.isabs(url) else []
    argv = ["git", "-c", f"core.hooksPath={os.devnull}", "-c", "maintenance.auto=false", "fetch", "--quiet"]
    with subprocess.Popen(
        [*argv, "--no-recurse-submodules", flag, *server, "--", url, refspec],
        cwd=repo.folder,
        env=clean_environment() | repo.env | _NO_PROMPTS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            with killed_on_stop(process):
                error = process.communicate(timeout=FETCH_SECONDS)[1].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise DownloadFailed(FetchProblem.TIMED_OUT.format(FETCH_SECONDS), unreachable=True) from None
        finally:
            if process.poll() is None:
                with contextlib.suppress(OSError, AttributeError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
    if process.returncode:
        raise DownloadFailed(_cause(error), unreachable=not _REFUSED.search(error))


def _cause(error: str) -> str:
    lines = without_password(error).strip().splitlines() or [FetchProblem.UNKNOWN]
    line = next((line for line in lines if line.startswith(("fatal: ", "error: "))), lines[-1])
    if re.search("could not read Username", line):
        return FetchProblem.NEEDS_LOGIN
    return re.sub(r"^(?:fatal|error): ", "", line).rstrip(".")[:300]


def _files(archive: bytes) -> dict[str, tuple[int, bytes]]:
    files = {}
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        for member in tar:
            if {"..", "", ".git"} & set(re.split(r"[/\\]", member.name.lower())):
                continue
            if member.issym():
                files[member.name] = (0, os.fsencode(member.linkname))
            elif member.isfile() and (content := tar.extractfile(member)):
                files[member.name] = (member.mode & 0o755, content.read())
    return files
