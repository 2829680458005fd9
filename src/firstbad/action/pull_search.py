"""When a pull request's own commits are not to blame: the base is broken, or the two clash.

CI tests the head merged with the base. So when the head passes alone, we search that merge along the base.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from firstbad.action.plan import Search
from firstbad.git import history
from firstbad.git.history import first_parent_line
from firstbad.git.merging import merge_commit
from firstbad.git.repo import Repo
from firstbad.model import Commit, Status, short
from firstbad.request import Request
from firstbad.result import Result, Step

NOT_ITS_FAULT = "This is not this pull request's fault"
Hunt = Callable[[Request], Result]


def follow_up(repo: Repo, search: Search, request: Request, result: Result, hunt: Hunt) -> Result:
    if result.status is Status.GOOD_FAILS:
        summary = f"{NOT_ITS_FAULT}: its base, `{short(search.good)}`, already fails. {result.summary}"
        return replace(result, summary=summary)
    if result.status is not Status.BAD_PASSES or search.base in ("", search.good):
        return result
    line = first_parent_line(repo, search.good, search.base)
    merges = {merge: base for base in line if (merge := merge_commit(repo, base, search.bad))}
    if search.base not in merges.values():
        note = "The pull request conflicts with the tip of its base, so that merge was not tested."
        result = replace(result, notes=(*result.notes, note))
    if not merges:
        return result
    bases = {search.bad: search.good, **merges}  # The head merged into its own base is the head.
    merged = hunt(_along(repo, request, bases, "merged"))
    if merged.status is Status.BAD_PASSES:
        return replace(result, notes=(*result.notes, "The head merged with its base passes too."))
    clash = _about_base(repo, merged, bases, search)
    if clash.culprit is None or clash.parent is None:
        return clash
    hidden = first_parent_line(repo, clash.parent.sha, clash.culprit.sha)
    if len(hidden) > 1:
        return _unclear(repo, clash, hidden)
    ends = {sha: sha for sha in (clash.parent.sha, clash.culprit.sha)}
    alone = hunt(_along(repo, request, ends, "base"))
    if alone.status is Status.FOUND:
        summary = f"{NOT_ITS_FAULT}: the base is already broken, since `{short(clash.culprit.sha)}`."
        return replace(alone, summary=summary, good=clash.good, bad=clash.bad)
    return _clash(clash, clash.culprit, search, base_passes=alone.status is Status.BAD_PASSES)


def _along(repo: Repo, request: Request, shas: Mapping[str, str], folder: str) -> Request:
    line = tuple(history.describe(repo, shas))
    options = replace(
        request.options,
        good=line[0].sha,
        bad=line[-1].sha,
        no_explain=True,
        out=str(Path(request.options.out or "") / folder),
    )
    return replace(request, line=line, options=options, hints=replace(request.hints, verdicts={}))


def _about_base(repo: Repo, result: Result, bases: Mapping[str, str], search: Search) -> Result:
    """Our merges exist nowhere else, so speak of the base commits that they were made from."""

    def commit(merge: Commit | None) -> Commit | None:
        return merge and history.describe(repo, [bases.get(merge.sha, merge.sha)])[0]

    def steps(runs: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(replace(step, sha=bases.get(step.sha, step.sha)) for step in runs)

    def words(text: str) -> str:
        for merge, base in bases.items():
            text = text.replace(merge, base).replace(short(merge), short(base))
        return text

    note = (
        f"Each run was of the pull request's head, `{short(search.bad)}`, merged into the base commit shown."
    )
    return replace(
        result,
        summary=f"The head passes alone, and fails only when merged with its base. {words(result.summary)}",
        next_steps=tuple(map(words, result.next_steps)),
        good=commit(result.good),
        bad=commit(result.bad),
        culprit=commit(result.culprit),
        parent=commit(result.parent),
        candidates=tuple(bases.get(sha, sha) for sha in result.candidates),
        suspects=tuple(filter(None, map(commit, result.suspects))),
        steps=steps(result.steps),
        confirmation=steps(result.confirmation),
        more=(),
        merge=None,
        notes=(note, *map(words, result.notes)),
        reproduce="",
    )


def _unclear(repo: Repo, clash: Result, hidden: list[str]) -> Result:
    return replace(
        clash,
        status=Status.RANGE,
        summary="The head passes alone, and clashes with one of these base commits. Some do not merge with it.",
        next_steps=("Merge the base into the pull request, and mend the failure there.",),
        culprit=None,
        parent=None,
        candidates=tuple(hidden),
        suspects=tuple(history.describe(repo, hidden[:10])),
        confirmation=(),
        blast_radius=(),
    )


def _clash(result: Result, culprit: Commit, search: Search, *, base_passes: bool) -> Result:
    both = " Each passes without the other." if base_passes else ""
    return replace(
        result,
        summary=(
            "The head passes alone, and fails only when merged with its base: "
            f"it clashes with the base commit `{short(culprit.sha)}`.{both}"
        ),
        next_steps=("Merge the base into the pull request, and mend the failure there.",),
        reproduce=f"git switch --detach {culprit.sha} && git merge --no-edit {search.bad}",
    )
