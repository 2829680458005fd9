"""Builds a real git repository in a few lines, and runs the real command on it."""

import json
import os
import subprocess
import sys
from pathlib import Path

START = 1_700_000_000
FIRSTBAD = (sys.executable, "-m", "firstbad")


class History:
    def __init__(self, path, *init_args):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.clock = START
        self.git("init", "-q", "-b", "main", *init_args)

    def git(self, *args, author="Test Author", check=True):
        date = f"{self.clock} +0000"
        env = dict(os.environ)
        for role in ("AUTHOR", "COMMITTER"):
            env |= {
                f"GIT_{role}_NAME": author,
                f"GIT_{role}_EMAIL": "a@example.invalid",
                f"GIT_{role}_DATE": date,
            }
        done = subprocess.run(["git", *args], cwd=self.path, env=env, capture_output=True, check=False)
        assert not check or done.returncode == 0, done.stderr.decode(errors="replace")
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Text or bytes by path; None deletes. A file that starts with `#!` is executable."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            data = content.encode() if isinstance(content, str) else content
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            if data.startswith(b"#!"):
                path.chmod(0o755)

    def commit(self, files=None, subject=None, author="Test Author"):
        """Commit these changes; with none, change a file that nothing reads."""
        self.clock += 3600
        self.write(files or {f"notes/{self.clock}.txt": "note\n"})
        self.git("add", "-A")
        subject = subject or f"Change {(self.clock - START) // 3600}"
        self.git("commit", "-q", "--allow-empty", "-m", subject, author=author)
        return self.git("rev-parse", "HEAD")

    def line(self, length, changes):
        """Commits c0 to c<length>; `changes` gives the files of some of them by number."""
        return [self.commit(changes.get(number), f"c{number}") for number in range(length + 1)]

    def merge(self, branch, subject=None):
        self.clock += 3600
        self.git("merge", "-q", "--no-ff", "-m", subject or f"Merge {branch}", branch)
        return self.git("rev-parse", "HEAD")

    def firstbad(self, *args, env=None, stdin="", cwd=None):
        return subprocess.run(
            [*FIRSTBAD, *map(str, args)],
            cwd=cwd or self.path,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    def bisect(self, *args, **how):
        """`firstbad run --json ...`, as the parsed result."""
        done = self.firstbad("run", "--json", *args, **how)
        assert done.returncode in (0, 1), done.stderr
        assert "Traceback" not in done.stderr or done.stdout, done.stderr
        return json.loads(done.stdout)

    def snapshot(self):
        """All of the checkout that a search must leave alone."""
        files = {
            str(path.relative_to(self.path)): path.read_bytes()
            for path in self.path.rglob("*")
            if path.is_file() and path.relative_to(self.path).parts[:2] != (".git", "firstbad")
        }
        return files, self.git("for-each-ref"), self.git("worktree", "list")
