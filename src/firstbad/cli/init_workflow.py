"""The text of the workflow that `firstbad init` writes, and how to tell that nobody has edited it."""

import hashlib
import json
import re
from collections.abc import Sequence
from string import Template

from firstbad.report.messages.init import STAMP

_WATCH = Template("""\
  workflow_run:
    workflows: $names
    types: [completed]
""")
_ON_DEFAULT_BRANCH = """github.event.workflow_run.head_branch == github.event.repository.default_branch
      && contains(fromJSON('["push", "schedule"]'), github.event.workflow_run.event)"""
_WORKFLOW = Template("""\
name: Bisect
on: # zizmor: ignore[dangerous-triggers] Code from forks never runs with write access.
$watch  issue_comment:
    types: [created]
  pull_request:
    types: [labeled]
permissions: {}
jobs:
  triage: # Takes seconds. A green run with no report to close ends here.
    if: >-
      $conditions
    runs-on: $triage_runner
    timeout-minutes: 5
    permissions: { actions: read, contents: read, issues: read, pull-requests: read }
    outputs:
      needed: $${{ steps.triage.outputs.needed }}
    steps:
      - id: triage
        uses: $triage_action
  bisect:
    needs: triage
    if: needs.triage.outputs.needed == 'true'
    concurrency: >-
      firstbad-$${{ $subjects }}
      $${{ github.event.workflow_run.conclusion }}
    runs-on: $runner
    timeout-minutes: 60
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - id: firstbad
        uses: $action
      - if: always() && steps.firstbad.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: firstbad
          path: $${{ steps.firstbad.outputs.out }}
""")


def render(watched: Sequence[str], runner: Sequence[str], action: str, triage: str) -> str:
    """A workflow for red runs of the workflows named in `watched`, for `/bisect` and for the label."""
    conditions = ["contains(github.event.comment.body, '/bisect')", "github.event.label.name == 'bisect'"]
    subjects = ["github.event.comment.id", "github.event.number"]
    if watched:
        conditions.insert(0, _ON_DEFAULT_BRANCH)
        subjects.insert(0, "github.event.workflow_run.workflow_id")
    # GitHub reads these names as filter patterns, so `C++` needs escapes.
    patterns = [re.sub(r"[\\*?+\[\]!]", r"\\\g<0>", name) for name in watched]
    body = _WORKFLOW.substitute(
        watch=_WATCH.substitute(names=_yaml(patterns)) if watched else "",
        conditions="\n      || ".join(conditions),
        subjects=" || ".join(subjects),
        runner=_yaml(runner[0] if len(runner) == 1 else list(runner)),
        action=action,
        triage_runner=_yaml(list(runner)) if "self-hosted" in runner else "ubuntu-latest",
        triage_action=triage,
    )
    return _stamp(body) + body


def action_in(text: str) -> str | None:
    """The action that a workflow of ours runs, without the folder of the host action."""
    found = re.search(r"(?m)^ +- id: firstbad\n +uses: (\S+)", text)
    return found[1].replace("/host@", "@") if found and found[1].count("/") else None


def is_unedited(text: str) -> bool:
    first_line, _, body = text.partition("\n")
    return f"{first_line}\n" == _stamp(body)


def _stamp(body: str) -> str:
    return STAMP.format(hashlib.sha256(body.encode()).hexdigest()[:8])


def _yaml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
