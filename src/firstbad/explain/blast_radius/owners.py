"""Who owns the changed files, by GitHub's CODEOWNERS rules."""

import re
from collections.abc import Collection, Iterable, Iterator

from firstbad.ecosystems.parsing import text_of
from firstbad.explain.blast_radius.ranking import Affected
from firstbad.git.inspection import LARGEST_SOURCE, read_blobs
from firstbad.git.patches import FileChange
from firstbad.git.repo import Repo
from firstbad.report.messages import blast_radius as reasons

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # GitHub reads the first that exists.


def code_owners(
    store: Repo, sha: str, changes: Iterable[FileChange], at_fault: Collection[str]
) -> Iterator[Affected]:
    for _, content in list(read_blobs(store, (f"{sha}:{place}" for place in PLACES), LARGEST_SOURCE))[:1]:
        owned = owners(text_of(content), (change.path for change in changes))
        for owner, paths in sorted(owned.items(), key=lambda item: -len(item[1])):
            paths.sort(key=lambda path: path not in at_fault)
            yield Affected(
                "owner", owner, reasons.owns(paths), paths[0], paths[0] in at_fault or not at_fault
            )


def owners(text: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """The paths of each owner. The last matching rule wins, even when it names nobody."""
    from pathspec import GitIgnoreSpec

    rules = []
    for line in text.split("\n"):
        words = re.findall(r"(?:\\.|\S)+", re.split(r"(?:^|\s)#", line)[0])
        if words and not words[0].startswith(("!", "[")) and words[0].count("*") <= 6:
            try:
                rules.append((words[0], GitIgnoreSpec.from_lines(words[:1]), words[1:]))
            except (ValueError, re.error):
                continue  # GitHub skips a line that it cannot read.
    found: dict[str, list[str]] = {}
    for path in paths:
        for pattern, spec, names in reversed(rules):
            # Unlike in .gitignore, `docs/*` does not reach into the folders under `docs`.
            shallow = pattern.endswith("/*") and "**" not in pattern
            if spec.match_file(path) and not (shallow and path.count("/") != pattern.lstrip("/").count("/")):
                for name in filter(lambda name: "@" in name, names):
                    found.setdefault(name, []).append(path)
                break
    return found
