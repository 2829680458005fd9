"""What a real run of a job is likely to trip on, found without running it."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence

from firstbad.errors import FirstbadError
from firstbad.replay.limitations import Limitations
from firstbad.replay.resources import JobResources
from firstbad.replay.services import engine_problem
from firstbad.replay.toolchains import provides
from firstbad.replay.toolchains.preinstalled import TOOLCHAIN_PROGRAMS
from firstbad.replay.toolchains.runner_programs import HOST_ONLY, SOURCES
from firstbad.replay.uploaders import reports
from firstbad.report.errors.workflows import step_passed_over
from firstbad.report.messages.init import HostNeed
from firstbad.report.messages.plan import Handling
from firstbad.report.messages.plan_warnings import PlanWarning
from firstbad.request import Request
from firstbad.workflow.expressions.template import references
from firstbad.workflow.jobs.host_needs import needs_root, runner_need, step_needs
from firstbad.workflow.jobs.runners import is_other_architecture, this_architecture
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.credentials import TOKEN
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.secrets import secrets_read
from firstbad.workflow.plan.step_lines import lines_of
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.command_roles import command_roles
from firstbad.workflow.steps.commands import started_commands
from firstbad.workflow.steps.leftovers import fails_when_repeated, lasting_container
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.publishing import reporting, sounds_like_publishing
from firstbad.workflow.steps.roles import CHECKS, Role, is_harmless
from firstbad.workflow.steps.shells import default_shell, shell_for

_BUILT_IN = re.compile(
    r"alias|break|case|cd|command|continue|declare|do|done|echo|else|esac|eval|exit|export|false|fi|for|function|hash"
    r"|in|local|mapfile|popd|printf|pushd|pwd|read|readarray|readonly|return|select|set|shift|shopt|source|sudo|test"
    r"|then|trap|true|type|typeset|ulimit|umask|unset|wait|X"
)
_PROGRAM = re.compile(r"[A-Za-z][\w.+-]*")
_NEEDS_ROOT = re.compile(
    r"(?:apt|apt-get|dnf|yum|apk)(?: -\S+)* (?:install|update|add)|systemctl (?:re)?start|useradd"
)
# After these, any program may be on PATH.
_CHANGES_PATH = re.compile(r"GITHUB_PATH|\bPATH=|\bactivate\b")
_INSTALLS_UNNAMED = re.compile(
    r"\bpip3? (?:\S+ )*?(?:-r|-e|--group|--requirement|['\"]?\.)|\bsync\b|\bmake\b|\.sh\b"
    r"|(?:poetry|pdm|pipenv|bundle|conda|mamba) (?:install|env)|\bapt(?:-get)? |\bnpm .* (?:-g|--global) "
)
_PULL_REQUEST_VARIABLE = re.compile(r"\$\{?(GITHUB_(?:BASE|HEAD)_REF)\b(?!:?[-=+])")  # With no default.
_OFFLINE_EVENT = (
    ("github", "event", "pull_request"),
    ("github", "event", "head_commit"),
    ("github", "base_ref"),
)


def warnings(limitations: Limitations) -> list[str]:
    request, plan = limitations.resources.request, limitations.plan
    found: list[str] = []
    for job in plan.all_jobs(limitations.job):
        replayed = [each.step for each in job.planned if each.decision.handling is Handling.REPLAYED]
        found += _empty_values(request, job, replayed)
        found += _outside_effects(replayed)
        found += _containers(limitations, job, replayed)
        if not job.leg.job.data.get("container") and not job.leg.obstacle(plan.system):
            found += _programs(request, job)
            found += _root(limitations, job, replayed)
            found += _leftovers(limitations.resources, job, replayed)
        found += [
            PlanWarning.LEFT_OUT.words(error=step_passed_over(each.step.label, each.decision))
            for each in job.planned
            if each.decision.doubt
            and each.decision.handling is Handling.PASSED_OVER
            and not request.options.setup
        ]
    leg = limitations.job.leg
    if leg.system not in (None, plan.system) and not limitations.refusal():
        found.append(PlanWarning.OTHER_SYSTEM.words(wanted=leg.system, system=plan.system))
    elif runner_need(leg) == (HostNeed.ARCHITECTURE, "") and is_other_architecture(leg.labels):
        found.append(PlanWarning.OTHER_PROCESSOR.words(label=leg.labels[0], processor=this_architecture()))
    return list(dict.fromkeys(found))


def _empty_values(request: Request, job: JobPlan, replayed: Sequence[BoundStep]) -> Iterator[str]:
    given = {name.upper() for name in request.options.env}
    for use in secrets_read(job):
        if use.name == TOKEN and TOKEN not in given:
            yield PlanWarning.TOKEN.words(kind=use.owner_kind.capitalize(), owner=use.owner)
        elif use.name not in given:
            yield PlanWarning.SECRET.words(error=use.refusal())
    by_default = dict.fromkeys(
        f"`{link.definition.action}`"
        for step in replayed
        for link in step.chain
        for name, default in (link.action.defaults.items() if link.action else ())
        if name not in link.definition.inputs and ("github", "token") in references(default)
    )
    if by_default and TOKEN not in given:
        yield PlanWarning.DEFAULT_TOKEN.words(actions=", ".join(by_default))
    for step in replayed:
        read = references([step.definition.data.get(key) for key in ("run", "env", "with")])
        for path in _OFFLINE_EVENT:
            if path in read and not step.outer.evaluate(".".join(path)):
                yield PlanWarning.EVENT.words(step=step.label, name=".".join(path))
        for name in _PULL_REQUEST_VARIABLE.findall(step.script):
            is_set = name in given or name in step.env or f"{name}=" in step.script
            if not (is_set or step.outer.evaluate(name.lower().replace("_", ".", 1))):
                yield PlanWarning.EVENT.words(step=step.label, name=name)


def _outside_effects(replayed: Sequence[BoundStep]) -> Iterator[str]:
    for step in (step for step in replayed if not step.definition.given):
        named = next((link for link in step.chain if sounds_like_publishing(link.definition)), None)
        if named and not (is_harmless(step.definition) or step.role in CHECKS):
            yield PlanWarning.MAY_PUBLISH.words(step=named.label)
        sent = (
            each
            for each, is_stopped in reports(with_known_values(step.definition, step.outer))
            if not is_stopped
        )
        if command := reporting(step.definition) if step.definition.uses else next(sent, None):
            yield PlanWarning.SENDS_REPORT.words(step=step.label, command=command)


def _leftovers(resources: JobResources, job: JobPlan, replayed: Sequence[BoundStep]) -> Iterator[str]:
    if resources.request.options.reset or resources.request.run_as is not None:
        return
    try:
        clears = resources.containers(job.leg).clears
    except FirstbadError:
        return
    for step in replayed:
        definition = lines_of(step, ())
        container = None if clears else lasting_container(definition)
        if command := container or fails_when_repeated(definition):
            yield PlanWarning.LEFTOVER.words(step=step.label, command=command)


def _containers(limitations: Limitations, job: JobPlan, replayed: Sequence[BoundStep]) -> Iterator[str]:
    try:
        wanted = [
            "`container`" if each.in_container else "`services`"
            for each in [limitations.resources.containers(job.leg)]
            if each.plan()
        ]
    except FirstbadError:  # The plan has a line for that.
        wanted = []
    calls = (step for step in replayed if {"docker", "docker-compose"} & _called_programs(step).keys())
    wanted += [f"`{step.label}`" for step in calls]
    if wanted and (problem := engine_problem()):
        yield PlanWarning.NO_ENGINE.words(what=", ".join(wanted), problem=problem)


def _programs(request: Request, job: JobPlan) -> Iterator[str]:
    """Those that no earlier step mentions, and that none may have installed without naming them."""
    earlier, may_have_any, seen = "", False, set(TOOLCHAIN_PROGRAMS)
    for planned in job.planned:
        step = planned.step
        if not planned.happens:  # It has its own line in the plan, and may be what installs a program.
            may_have_any |= planned.decision.doubt or planned.decision.handling is Handling.REFUSED
            continue
        if step.definition.uses:
            gives = provides(step.definition.uses)
            earlier += f"\n{step.definition.action} {gives} {step.definition.inputs}".lower()
            is_replayed = planned.decision.handling is Handling.REPLAYED
            may_have_any |= is_replayed or bool(re.search(r"conda|mamba|activate-environment", earlier))
            continue
        shell = shell_for(step.setting("shell"), default_shell("Linux"))
        if not shell.is_posix:
            if not (shell.words[0] in seen or step.condition_is_pending or shutil.which(shell.words[0])):
                warning = PlanWarning.INSTALLED_PROGRAM if shell.words[0] in SOURCES else PlanWarning.SHELL
                yield warning.words(step=step.label, program=shell.words[0])
            continue
        script = with_known_values(step.definition, step.outer).run
        installs_unnamed = Role.SETUP in command_roles(script) and _INSTALLS_UNNAMED.search(script)
        may_have_any |= bool(installs_unnamed or _CHANGES_PATH.search(script))
        for program, file in _called_programs(step).items():
            mention = rf"(?<![a-z\d]){re.escape(program.lower().removesuffix('x'))}"
            installs = re.search(rf"\b(?:install|add|function)\b.*{mention}|{mention} ?\(\)", script.lower())
            if program in seen or installs or re.search(mention, earlier) or shutil.which(program):
                continue
            seen.add(program)
            source = SOURCES.get(program)
            if source and (source.conda or request.run_as is not None):
                yield PlanWarning.INSTALLED_PROGRAM.words(step=step.label, program=program)
            elif program in HOST_ONLY or not (may_have_any or (file and not source)):
                yield PlanWarning.PROGRAM.words(step=step.label, program=program)
        earlier += f"\n{script.lower()}"


def _called_programs(step: BoundStep) -> dict[str, str]:
    """Each with the file that calls it, or "" for the step's own script."""
    definition = lines_of(step, ())
    found: dict[str, str] = {}
    for file, script in [
        ("", definition.run),
        *((each.file, each.text) for each in called_scripts(definition)),
    ]:
        for command in started_commands(script):
            program = command.partition(" ")[0]
            if _PROGRAM.fullmatch(program) and not _BUILT_IN.fullmatch(program):
                found.setdefault(program, file)
    return found


def _in_our_container(job: JobPlan) -> Iterator[str]:
    """What is sure to need the host is refused. These may do without it."""
    steps = job.steps
    for at, step in enumerate(steps):
        earlier = [each.definition for each in steps[:at]]
        needs = list(step_needs(lines_of(step, steps[:at]), step.outer, HOST_ONLY, earlier))
        for need, subject in dict(reversed(needs)).items():  # The first of each kind.
            if need is HostNeed.VERSIONS:
                yield PlanWarning.FEWER_VERSIONS.words(language=subject)
            elif need is not HostNeed.RUST:
                yield PlanWarning.NEEDS_HOST.words(step=step.label, need=need.value.format(subject))


def _root(limitations: Limitations, job: JobPlan, replayed: Sequence[BoundStep]) -> Iterator[str]:
    if limitations.resources.request.run_as is not None:
        yield from () if limitations.refusal() else _in_our_container(job)
        return
    forbidden = limitations.resources.toolchains.forbidden_command
    for step in replayed:
        if needs_root(step.definition) and forbidden("sudo true"):
            yield PlanWarning.ACTION_NEEDS_RUNNER.words(action=step.definition.action)
        for called in called_scripts(step.definition):
            if forbidden(called.text) == "sudo":
                yield PlanWarning.SUDO.words(step=step.label, file=called.file)
        command = next(filter(_NEEDS_ROOT.match, started_commands(step.script)), None)
        if command and os.name == "posix" and os.geteuid() != 0:
            yield PlanWarning.NOT_ROOT.words(step=step.label, command=command)
