"""Puts a generated history before firstbad, by its public names alone, or before the real tool."""

import os
import traceback
from unittest import mock

from firstbad.hunt.engine import hunt
from firstbad.request import CommandCheck, Hints, Options, Request
from tests.support.generated import tools
from tests.support.generated.repository import build, git
from tests.support.generated.truth import grade


def graded_search(history, folder):
    """The answer and its grade, with commits as numbers."""
    repo = folder / "shop"
    shas = build(history, repo)
    with mock.patch.dict(os.environ, tools.set_luck(folder / "server", history.luck)):
        hints = Hints()
        if history.from_ci:
            hints = Hints(log=tools.run(history.command, repo).stdout, ci_failed=True)
        options = Options(good=shas[0], no_explain=not history.explain)
        try:
            result = hunt(Request(repo, CommandCheck((history.command,)), options, hints))
        except Exception:
            return {"grade": "CRASH", "answer": {"error": traceback.format_exc()}, "runs": 0}
    named = [shas.index(found.culprit.sha) for found in (result, *result.more) if found.culprit]
    candidates = sorted(map(shas.index, result.candidates)) if result.status == "range" else []
    answer = {
        "status": str(result.status),
        "named": named,
        "candidates": candidates,
        "summary": result.summary,
    }
    return {"grade": grade(history.faults, named, candidates), "answer": answer, "runs": len(result.steps)}


def model_errors(history, folder):
    """Each commit at which the whole command fails otherwise than the model says."""
    repo, errors = folder / "shop", []
    shas = build(history, repo)
    with mock.patch.dict(os.environ, tools.set_luck(folder / "server", "+" * len(shas))):
        for number, commit in enumerate(history.commits):
            git(repo, "checkout", "-q", shas[number])
            seen = history.project.outcomes(commit.state).values()
            model = sorted(name for test in seen if test.red and test.shown for name in test.ids)
            real = sorted(tools.failing_ids(history.project.tool, history.command, repo))
            if model != real:
                errors.append(f"c{number}: the model has {model}, and {history.project.tool} {real}")
    return errors
