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
from firstbad.workflow.steps.change_lists import change_list, without_printed_lists
from firstbad.workflow.steps.command_roles import command_role
from firstbad.workflow.steps.commands import as_program, commands
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS, Role
from firstbad.workflow.steps.sure_commands import unconditional_commands
from firstbad.workflow.steps.sure_lines import possible_lines, sure_lines
from firstbad.workflow.syntax.model import StepDefinition, mapping

_SELECTS = re.compile(
    r"nx(?:-cloud record -- nx)? (?:affected|format:check(?!.*--all))|moon ci|darker\b|pretty-quick|git.clang-format"
    r"|diff-quality|pytest (?:.* )?--picked(?![= ]first)|commitlint|(?:pre-commit|prek) (?:.* )?(?:-s|--source)\b"
    r"|lint-staged (?:.* )?--diff[= ]"
    r"|(?:turbo|nx|lerna|pnpm|yarn|jest|vitest|biome|pants|playwright|golangci-lint|pre-commit|prek) "
    r"(?:.* )?(?:--(?:affected|since|changed(?:Since|-since)?|only-?[cC]hanged|last-?[cC]ommit|from-ref"
    r"|new-from-[a-z-]+|new)(?![\w-]|=false|=(?!\S))|(?:--filter|-F)[ =]\S*(?<!/)\[)"
    # A branch is where it is today, at every commit. Coverage of the diff only follows a whole run of the tests.
    r"|(?!git |echo |printf |diff-cover |\[|test )\S+ (?:.*[ =])?\W?origin/(?![\w/-]*\.[a-z]|\W?(?!\S))"
)
_LISTING_ACTION = re.compile(r"changed-files|file-changes|get-diff")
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
    called = called_scripts(sure_lines(lines, unconditional_commands))
    script = "\n".join([without_printed_lists(lines.run), *(each.text for each in called)])
    selecting = (
        command
        for command in commands(script)
        if _SELECTS.match(command) or _SELECTS.match(as_program(command))
        if command_role(command) is not Role.REPORT
    )
    return next(selecting, None) or change_list(script) or _list_read_by(step, _lists_left_by(earlier, leg))


def _lists_left_by(steps: Sequence[BoundStep], leg: Leg) -> list[str]:
    """Patterns for the outputs, variables and files in which they may leave a list of changes, or hand one on."""
    places = [
        re.escape(f"needs.{key}.outputs.{name}".lower())
        for key, job in leg.workflow.jobs.items()
        for name, value in mapping(job.data.get("outputs")).items()
        if "_files" in str(value) and any(map(is_change_filter, job.steps))
    ]
    for step in steps:
        outputs = re.escape(f"steps.{step.definition.id.lower()}.outputs.")
        if is_change_filter(step.definition):
            places.append(f"{outputs}.*_files")
        elif _makes_list(step) or (step.script and places and _list_read_by(step, places)):
            names = re.findall(r"(\w+)(?:=|<<)", step.script) if "GITHUB_ENV" in step.script else []
            files = re.findall(r"""(?:>|\btee) *["']?(?!/dev/)([\w./-]*[./][\w-]+)""", step.script)
            places += [f"{outputs}.*", *(rf"\${name}|env\.{name.lower()}" for name in names)]
            places += map(re.escape, files)
    return places


def _makes_list(step: BoundStep) -> bool:
    if "git " not in step.script:
        return bool(_LISTING_ACTION.search(step.definition.action))
    return bool(change_list(without_printed_lists(possible_lines(step.definition, step.outer).run)))


def _list_read_by(step: BoundStep, places: Sequence[str]) -> str | None:
    read = references(
        [link.definition.data.get(key) for link in step.chain for key in ("run", "env", "with")]
    )
    run = possible_lines(step.definition, step.outer).run if places else ""
    used = [*sorted(map(".".join, read)), *re.findall(r"\$?[\w./-]*\w", run.replace("${", "$"))]
    return next(filter(re.compile("|".join(places)).fullmatch, used), None)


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
