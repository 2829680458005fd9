"""When a pull request's own commits are not to blame: the base is broken, or the two clash.

CI tests the head merged with the base. So when the head passes alone, we search that merge along the base.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from firstbad.action.checks import has_step, workflow_at
from firstbad.action.plan import PlannedSearch
from firstbad.git import history
from firstbad.git.history import first_parent_line
from firstbad.git.merging import merge_commit
from firstbad.git.repo import Repo
from firstbad.model import Commit, Status, short
from firstbad.report.messages import action_notes as notes
from firstbad.request import Request, WorkflowCheck
from firstbad.result import Result, Step

Hunt = Callable[[Request], Result]


def with_own_workflow(repo: Repo, search: PlannedSearch, request: Request, result: Result) -> Request | None:
    """The base's workflow may need files that the pull request's commits lack. Then try theirs."""
    check = request.check
    if not (isinstance(check, WorkflowCheck) and check.source):
        return None
    own = workflow_at(repo, search.bad, check.path)
    no_answer = result.status in (Status.UNSUPPORTED, Status.GOOD_FAILS)
    if not (no_answer and own and has_step(own, check.job or "", check.step or "")):
        return None
    return replace(request, check=replace(check, source=None), notes=(*request.notes, notes.OWN_WORKFLOW))


def follow_up(repo: Repo, search: PlannedSearch, request: Request, result: Result, hunt: Hunt) -> Result:
    if result.status is Status.GOOD_FAILS:
        summary = notes.BASE_FAILS.format(sha=short(search.good), summary=result.summary)
        return replace(result, summary=summary)
    if result.status is not Status.BAD_PASSES or search.base in ("", search.good):
        return result
    line = first_parent_line(repo, search.good, search.base)
    merges = {merge: base for base in line if (merge := merge_commit(repo, base, search.bad))}
    if search.base not in merges.values():
        result = replace(result, notes=(*result.notes, notes.CONFLICTS_WITH_BASE))
    if not merges:
        return result
    bases = {search.bad: search.good, **merges}  # The head merged into its own base is the head.
    merged = hunt(_along(repo, request, bases, "merged"))
    if merged.status is Status.BAD_PASSES:
        return replace(result, notes=(*result.notes, notes.MERGE_PASSES))
    clash = _about_base(repo, merged, bases, search)
    if clash.culprit is None or clash.parent is None:
        return clash
    candidates = first_parent_line(repo, clash.parent.sha, clash.culprit.sha)
    if len(candidates) > 1:
        return _as_range(repo, clash, candidates)
    ends = {sha: sha for sha in (clash.parent.sha, clash.culprit.sha)}
    alone = hunt(_along(repo, request, ends, "base"))
    if alone.status is Status.FOUND:
        summary = notes.BASE_BROKE.format(sha=short(clash.culprit.sha))
        return replace(alone, summary=summary, good=clash.good, bad=clash.bad)
    return replace(
        clash,
        summary=notes.clashes_with(clash.culprit.sha, base_passes=alone.status is Status.BAD_PASSES),
        next_steps=(notes.MERGE_THE_BASE,),
        reproduce=notes.REPRODUCE_MERGE.format(base=clash.culprit.sha, head=search.bad),
    )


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


def _about_base(repo: Repo, result: Result, bases: Mapping[str, str], search: PlannedSearch) -> Result:
    """Our merges exist nowhere else, so speak of the base commits that they were made from."""

    def commit(merge: Commit | None) -> Commit | None:
        return merge and history.describe(repo, [bases.get(merge.sha, merge.sha)])[0]

    def steps(runs: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(replace(step, sha=bases.get(step.sha, step.sha)) for step in runs)

    words = partial(notes.with_other_ids, ids=bases)
    return replace(
        result,
        summary=notes.ONLY_MERGE_FAILS.format(summary=words(result.summary)),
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
        notes=(notes.RUNS_WERE_MERGES.format(head=short(search.bad)), *map(words, result.notes)),
        reproduce="",
    )


def _as_range(repo: Repo, clash: Result, candidates: list[str]) -> Result:
    return replace(
        clash,
        status=Status.RANGE,
        summary=notes.CLASH_IN_RANGE,
        next_steps=(notes.MERGE_THE_BASE,),
        culprit=None,
        parent=None,
        candidates=tuple(candidates),
        suspects=tuple(history.describe(repo, candidates[:10])),
        confirmation=(),
        blast_radius=(),
    )
