"""Writes a generated history as a git repository."""

import subprocess

AUTHORS = ("Ada", "Ben", "Cleo", "Dev")
FIRST_DATE = 1_750_000_000


def git(folder, *words):
    return subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def build(history, folder):
    """Returns the commits' ids, with the last one checked out."""
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "--template=", "-b", "main")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    shas = []
    with subprocess.Popen(["git", "fast-import", "--quiet", "--force"], cwd=folder, **pipes) as importer:
        for number, commit in enumerate(history.commits):
            importer.stdin.write(_commit(number, commit, history.project.files(commit.state), shas))
            importer.stdin.flush()
            shas.append(importer.stdout.readline().strip())  # A revert's message needs it.
    git(folder, "reset", "-q", "--hard")
    return shas


def _commit(number, commit, files, shas):
    author = AUTHORS[number % len(AUTHORS)]
    body = "" if commit.reverts is None else f"\nThis reverts commit {shas[commit.reverts]}.\n"
    lines = [
        "commit refs/heads/main",
        f"mark :{number + 1}",
        f"committer {author} <{author.lower()}@example.com> {FIRST_DATE + 3600 * number} +0000",
        _data(f"{commit.subject}\n{body}"),
        *(f"{word} :{parent + 1}" for word, parent in zip(("from", "merge"), commit.parents, strict=False)),
        "deleteall",
        *(f"M 100644 inline {path}\n{_data(text)}" for path, text in files.items()),
    ]
    return "\n".join(lines) + f"\n\nget-mark :{number + 1}\n"


def _data(text):
    return f"data {len(text.encode())}\n{text}".removesuffix("\n")
