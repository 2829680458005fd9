"""Who is to blame, by the model alone, and the grade of an answer. Commits are numbers, and 0 is the good end."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    test: str
    culprits: tuple[int, ...]  # Any of these is right.
    hidden: bool  # The test does not run just before its red stretch, so a range with a culprit is right too.


def faults_of(parents, seen):
    """One for each test that fails at the bad end and has been green since the good end."""
    faults = []
    for test, last in seen[-1].items():
        if last.red and last.loads:
            culprits, hidden = _blame(test, _first_parents(parents, len(seen) - 1), parents, seen)
            if culprits:
                faults.append(Fault(test, tuple(sorted(culprits)), hidden))
    return tuple(faults)


def _first_parents(parents, commit):
    line = [commit]
    while parents[line[-1]]:
        line.append(parents[line[-1]][0])
    return line


def _blame(test, line, parents, seen):
    """The start of the last red stretch of a line, which is given newest first."""

    def red(commit):
        return test in seen[commit] and seen[commit][test].red

    def shown(commit):
        if test in seen[commit]:
            return seen[commit][test].shown
        return all(other.runs for other in seen[commit].values())

    green = next((at for at, commit in enumerate(line) if not red(commit) and shown(commit)), len(line))
    first_shown = max((at for at in range(green) if shown(line[at])), default=0)
    # Where the test does not run, the model still knows what it would do. Such a pass ends no stretch, but
    # to name the break after it blames nobody who is innocent.
    starts = [at for at in range(min(green, len(line) - 1)) if red(line[at]) and not red(line[at + 1])]
    starts = {*starts[:1], *[at for at in starts if at >= first_shown][:1]}
    hidden = any(not (shown(line[at]) and shown(line[at + 1])) for at in starts if at >= first_shown)
    hidden = hidden or (green < len(line) and green > first_shown + 1)
    culprits = set()
    for start in (line[at] for at in starts):
        if len(parents[start]) == 1 or not red(other := parents[start][1]):
            culprits.add(start)
            continue
        branch = [commit for commit in _first_parents(parents, other) if commit not in line]
        inner, obscured = _blame(test, [*branch, parents[branch[-1]][0]], parents, seen)
        renamed = seen[other][test].ids != seen[start][test].ids
        culprits |= inner | ({start} if hidden or obscured or renamed or not inner else set())
        hidden = hidden or obscured
    return culprits, hidden


def grade(faults, named, candidates):
    """`named` is the culprit and then the further ones. `candidates` are those of a range."""
    if any(all(commit not in fault.culprits for fault in faults) for commit in named):
        return "WRONG"
    if named or not (faults or candidates):
        return "RIGHT"
    return (
        "RIGHT"
        if any(fault.hidden and set(fault.culprits) & set(candidates) for fault in faults)
        else "MISSED"
    )
