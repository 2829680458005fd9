"""The checks that look only at what changed since some base.

Such a check passes where it finds nothing to look at. So a pass says nothing of the commit, and the first commit
to fail may only have touched what an earlier one broke.
"""

import re
from collections.abc import Sequence

from firstbad.workflow.expressions.template import references
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.steps.actions import is_change_filter
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.commands import as_program, commands
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS
from firstbad.workflow.steps.sure_lines import possible_lines, sure_lines
from firstbad.workflow.syntax.model import StepDefinition, mapping

_SELECTS = re.compile(
    r"nx(?:-cloud record -- nx)? (?:affected|format:check(?!.*--all))|moon ci|darker\b|pretty-quick|git.clang-format"
    r"|(?:turbo|nx|lerna|pnpm|yarn|jest|vitest|biome|pants|playwright|golangci-lint|pre-commit|prek|lint-staged) "
    r"(?:.* )?(?:--(?:affected|since|changed(?:Since|-since)?|only-?[cC]hanged|last-?[cC]ommit|from-ref|diff="
    r"|new-from-\S+|new(?!\S))(?![\w-])|(?:--filter|-F)[ =]\S*\[)"
    # A branch is where it is today, at every commit. Coverage of the diff only follows a whole run of the tests.
    r"|(?!git |echo |printf |diff-(?:cover|quality) |\[|test )\S+ (?:.*[ =])?\W?origin/"
)
_LISTS = re.compile(
    r"git (?:--no-pager )?diff(?:-tree)?(?!.* --(?:stat|no-index))(?: (?!-- )\S+)*? [\"']?"
    r"(?:origin/|HEAD[~^]|[\w}\"]*\.\.\.?(?:HEAD|\$|[\"']?(?!\S))|(?:main|master)(?!\.?[\w/-])|[0-9a-f]{40}"
    r"|\$\{?\w*(?i:base(?!_?(?:dir|path|name|line))|before))"
)
_SELECTING_INPUT = re.compile(r"only-new-issues=true|--from-ref|--new-from-|validate_all_codebase=false")
_BASE_VARIABLE = re.compile(r"\$\{?(GITHUB_BASE_REF)\b(?!:?[-=+])")  # With no default.
_BASE_PATHS = (("github", "base_ref"), ("github", "event", "pull_request", "base"))


def only_changes(
    step: BoundStep, lines: StepDefinition, earlier: Sequence[BoundStep], leg: Leg
) -> str | None:
    """What limits a step that may be the test to the changes. `lines` are those that it may run."""
    if not step.decides or not any(
        link.stage is StepStage.TEST or link.role in CHECKS for link in step.chain
    ):
        return None
    settings = {**step.inputs, **step.env} if step.definition.uses else {}
    if found := _SELECTING_INPUT.search(" ".join(map("=".join, settings.items())).lower()):
        return found[0]
    script = "\n".join([lines.run, *(each.text for each in called_scripts(sure_lines(lines)))])
    for command in commands(script):
        if _SELECTS.match(command) or _SELECTS.match(as_program(command)) or _LISTS.match(command):
            return command
    read = references(
        [link.definition.data.get(key) for link in step.chain for key in ("run", "env", "with")]
    )
    for path in sorted(path for path in read if len(path) == 4 and path[2] == "outputs"):
        if _is_list_of_changes(path, earlier, leg):
            return ".".join(path)
    written = {place for each in earlier if "git " in each.script for place in _lists_left_by(each)}
    used = re.findall(r"\$?[\w./-]*\w", lines.run.replace("${", "$"))
    return next((place for place in used if place in written), None)


def _lists_left_by(step: BoundStep) -> list[str]:
    """The variables and files in which it may leave a list of changes."""
    if not _lists_changes(step):
        return []
    names = re.findall(r"(\w+)(?:=|<<)", step.script) if "GITHUB_ENV" in step.script else []
    files = re.findall(r"""(?:>|\btee) *["']?(?!/dev/)([\w./-]*[./][\w-]+)""", step.script)
    return [*(f"${name}" for name in names), *files]


def missing_base(step: BoundStep, sure: StepDefinition) -> str | None:
    """How the step names its pull request's base, where the replay has none. A push has none in CI either."""
    github = step.scope.contexts["github"]
    if not github["event_name"].startswith("pull_request") or github["base_ref"]:
        return None
    if all(each.startswith(("echo ", "printf ", "set ")) for each in commands(sure.run)):
        return None
    if (found := _BASE_VARIABLE.search(sure.run)) and f"{found[1]}=" not in step.script:
        return found[1]
    settings = [step.script, step.definition.data.get("env")]
    read = references(settings) if "||" not in str(settings) else set()
    return next((".".join(path) for path in _BASE_PATHS if path in read), None)


def _is_list_of_changes(path: tuple[str, ...], earlier: Sequence[BoundStep], leg: Leg) -> bool:
    context, owner, _, name = path
    if context == "steps":
        return any(
            (is_change_filter(each.definition) and name.endswith("_files")) or _lists_changes(each)
            for each in earlier
            if each.definition.id.lower() == owner
        )
    jobs = (job for key, job in leg.workflow.jobs.items() if context == "needs" and key.lower() == owner)
    return any(
        key.lower() == name and "_files" in str(value) and any(map(is_change_filter, job.steps))
        for job in jobs
        for key, value in mapping(job.data.get("outputs")).items()
    )


def _lists_changes(step: BoundStep) -> bool:
    return any(map(_LISTS.match, commands(possible_lines(step.definition, step.outer).run)))
