"""Comments and step summaries that hold no result, and what later runs add to a post."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from firstbad.errors import FirstbadError
from firstbad.model import short
from firstbad.report import safe
from firstbad.report.markdown import comment
from firstbad.report.markdown.context import Context

# Headlines.
COULD_NOT_RUN = "firstbad could not run"
SEARCH_FAILED = "The search could not run"
NOT_SEARCHED = "Nothing was searched"
NOT_THE_CODE = "This failure is not the code's"
DRY_RUN = "Dry run"

BASELINE_TITLE = "firstbad: benchmark baseline"
ANSWERED_ELSEWHERE = "A later search has the answer: <{url}>\n"
FILES_NOT_KEPT = (
    "<sub>The files named here were not kept. Pass the output `out` to `actions/upload-artifact`.</sub>"
)
_USAGE = """\
/bisect [good=REF] [bad=REF] [job=NAME] [test=ID] [flaky]
/bisect RUN_URL
/bisect fix bad=REF [good=REF] [job=NAME] [test=ID] [flaky]
/bisect accept"""
_FORK, _RUNS_CODE = "Not searched: these commits come from a fork", "A search runs their code."
_STILL_FAILING = re.compile(r"\s*<sub>Still failing at [^\n]*</sub>\s*\Z")


@dataclass(frozen=True)
class Notice:
    headline: str
    sentences: tuple[str, ...] = ()
    block: str = ""

    def render(self, context: Context | None = None) -> str:
        return comment.notice(self.headline, *self.sentences, context=context, block=self.block)

    @property
    def summary(self) -> str:
        return f"{self.headline}."


def about(error: FirstbadError, headline: str, block: str = "") -> Notice:
    return Notice(headline, (error.cause, *error.next_steps), block)


def usage(error: FirstbadError) -> Notice:
    return about(error, "Usage", _USAGE)


def searching(older: str, newer: str) -> Notice:
    start = f"from `{short(older)}` to" if older else "back from"
    return Notice(
        "Searching…", (f"Testing commits {start} `{short(newer)}`. This comment will hold the answer.",)
    )


def baseline(reason: str) -> Notice:
    kept = "This issue stores that commit, and is reopened when the benchmark gets worse."
    return Notice("Benchmark baseline", (reason, kept))


def accepted(sha: str) -> Notice:
    return Notice("Slowdown accepted", (f"The baseline is now `{short(sha)}`.",))


def fork_on_self_hosted() -> Notice:
    why = f"{_RUNS_CODE} A self-hosted runner would keep whatever that code leaves behind."
    return Notice(_FORK, (why, "Run the bisect job on a GitHub-hosted runner."))


def fork_beside_token(event: str) -> Notice:
    why = f"{_RUNS_CODE} This job, under `{event}`, may hold a token that can write, and secrets."
    way = "Use the reusable workflow, which runs tested code in a job of its own, or the label under `pull_request`."
    return Notice(_FORK, (why, way))


def also_broken(checks: Iterable[tuple[str, str]]) -> str:
    """The other workflows and jobs that the same release breaks."""
    names = (
        " in ".join(safe.code(name, 100) for name in (job, workflow) if name) for workflow, job in checks
    )
    return f"The same release breaks {', '.join(dict.fromkeys(names))}. This issue is closed when all pass again."


def with_still_failing(body: str, sha: str, context: Context) -> str:
    return f"{without_still_failing(body).rstrip()}\n\n<sub>Still failing at {context.sha(sha)}.</sub>\n"


def without_still_failing(body: str) -> str:
    return _STILL_FAILING.sub("", body)
