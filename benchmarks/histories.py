"""Repositories for the speed benchmark: real projects with a made-up history, and very large ones."""

import random
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    path: str
    right: str
    wrong: str


@dataclass(frozen=True)
class Project:
    release: str
    source: str  # The folder to import from.
    needs: tuple[str, ...]
    faults: tuple[Fault, ...]


@dataclass(frozen=True)
class Built:
    folder: Path
    commits: list[str]
    culprit: str


def import_history(folder: Path, commits: Iterable[Mapping[str, bytes]], guilty: int) -> Built:
    """One commit for each set of changed files."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        for number, files in enumerate(commits):
            subject = b"Change %d" % number
            git.stdin.write(b"commit refs/heads/main\n")
            git.stdin.write(
                b"committer Benchmark <b@example.invalid> %d +0000\n" % (1_600_000_000 + 600 * number)
            )
            git.stdin.write(b"data %d\n%s\n" % (len(subject), subject))
            for path, content in files.items():
                git.stdin.write(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)
    shas = subprocess.check_output(["git", "rev-list", "--reverse", "HEAD"], cwd=folder, text=True).split()
    return Built(folder, shas, shas[guilty])


def generated(folder: Path, commits: int, files: int) -> Built:
    """`grep -q ok state` fails from 61% of the way on. Each commit changes one file."""
    guilty = max(1, commits * 61 // 100)
    names = [f"part{number // 100}/file{number}.txt" for number in range(files)]

    def changes() -> Iterable[dict[str, bytes]]:
        yield {"state": b"ok\n", **{name: name.encode() * 20 for name in names}}
        for number in range(1, commits + 1):
            yield {"state": b"bad\n"} if number == guilty else {names[number * 7 % files]: b"%d\n" % number}

    return import_history(folder, changes(), guilty)


def sdist_files(project: Project, cache: Path) -> dict[str, bytes]:
    folder = cache / project.release
    if not any(folder.glob("*.tar.gz")):
        name = project.release.partition("==")[0]
        wanted = ["--no-deps", "--no-binary", name, "-d", folder, project.release]
        subprocess.run([sys.executable, "-m", "pip", "download", "-q", *wanted], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        members = (member for member in archive if member.isfile())
        return {member.name.partition("/")[2]: archive.extractfile(member).read() for member in members}


def with_history(folder: Path, files: dict[str, bytes], fault: Fault, commits: int, seed: int) -> Built:
    """Each commit adds a comment to a source, test or text file chosen at random; one makes the fault."""
    chance = random.Random(seed)
    guilty = chance.randint(1, commits)
    editable = sorted(path for path in files if path.endswith((".py", ".rst")) and path != "setup.py")
    now = dict(files)

    def changes() -> Iterable[dict[str, bytes]]:
        yield files
        for number in range(1, commits + 1):
            path = fault.path if number == guilty else chance.choice(editable)
            if number == guilty:
                assert fault.right.encode() in now[path], fault
                now[path] = now[path].replace(fault.right.encode(), fault.wrong.encode(), 1)
            else:
                now[path] += b"\n# Note %d.\n" % number
            yield {path: now[path]}

    return import_history(folder, changes(), guilty)


def with_fault(folder: Path, clone: Path, fault: Fault, commits: int) -> Built:
    """The clone's last commits along its first parents, with the fault in those from 61% of the way on."""
    subprocess.run(["git", "clone", "-q", "--shared", "--no-tags", clone, folder], check=True)

    def git(*words: str, given: bytes | None = None) -> bytes:
        person = ("-c", "user.name=Benchmark", "-c", "user.email=b@example.invalid")
        return subprocess.check_output(["git", *person, *words], cwd=folder, input=given)

    real = git("rev-list", "--first-parent", "--reverse", f"-{commits + 1}", "HEAD").decode().split()
    guilty, shas = max(1, commits * 61 // 100), real[:1]
    for number, sha in enumerate(real[1:], 1):
        git("read-tree", sha)
        if number >= guilty:
            source = git("show", f"{sha}:{fault.path}")
            assert fault.right.encode() in source, f"{sha} lacks {fault.right!r}"
            wrong = source.replace(fault.right.encode(), fault.wrong.encode(), 1)
            blob = git("hash-object", "-w", "--stdin", given=wrong).decode().strip()
            git("update-index", "--cacheinfo", f"100644,{blob},{fault.path}")
        tree, message = git("write-tree").decode().strip(), git("log", "-1", "--format=%B", sha)
        shas.append(git("commit-tree", tree, "-p", shas[-1], given=message).decode().strip())
    git("checkout", "-qf", "-B", "main", shas[-1])
    return Built(folder, shas, shas[guilty])
