"""A replay as one shell script, for a checkout that has the job's toolchains and no firstbad."""

import re
import shlex
from collections.abc import Iterator, Mapping

from firstbad.replay.toolchains import ignores_inputs
from firstbad.replay.workflow_plan import WorkflowPlan
from firstbad.workflow.expressions.template import fill_pieces
from firstbad.workflow.expressions.values import MARK, to_text, truthy
from firstbad.workflow.jobs.contexts import runner_variables
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.decisions import is_forced
from firstbad.workflow.plan.job_plan import TREE, JobPlan, PlannedStep
from firstbad.workflow.plan.shell_text import condition, word
from firstbad.workflow.steps.actions import is_checkout, is_download, is_upload, moves_files
from firstbad.workflow.steps.artifacts import upload_name
from firstbad.workflow.steps.checkouts import read_checkout
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.steps.roles import CHECKS, only_checks, role_of
from firstbad.workflow.steps.shells import default_shell, shell_for, splice

_START = """\
origin=$PWD suspect='' work=$(mktemp -d) || exit 125
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
GITHUB_SHA=$(git rev-parse HEAD) || exit 125
export GITHUB_SHA CI=true GITHUB_EVENT_PATH="$work/event.json"
export GITHUB_ENV="$work/env" GITHUB_OUTPUT="$work/output" GITHUB_PATH="$work/path"
export GITHUB_STEP_SUMMARY="$work/summary"
echo '{}' > "$GITHUB_EVENT_PATH"
export RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" PYENV_ROOT="${PYENV_ROOT:-$HOME/.pyenv}"
home=$HOME

# Steps expect a new machine, so each job gets a home and a copy of the checkout, uncommitted work included.
new_job() {
  export GITHUB_WORKSPACE="$work/$1/workspace" RUNNER_TEMP="$work/$1/temp" RUNNER_TOOL_CACHE="$work/$1/tools"
  export HOME="$work/$1/home" FIRSTBAD_TREE="$GITHUB_WORKSPACE/$2" npm_config_prefix="$work/$1/npm"
  mkdir -p "$RUNNER_TEMP" "$HOME/.config" "$HOME/.cargo" "$HOME/.m2" "$FIRSTBAD_TREE" || exit 125
  for cache in .cache .npm .cargo/registry .m2/repository; do
    [ ! -e "$home/$cache" ] || ln -s "$home/$cache" "$HOME/$cache"
  done
  for settings in .npmrc .pip .config/pip .config/uv .config/go .cargo/config.toml .m2/settings.xml; do
    [ ! -e "$home/$settings" ] || cp -RL "$home/$settings" "$HOME/$settings"
  done
  PATH="$HOME/.local/bin:$HOME/go/bin:$npm_config_prefix/bin:$PATH"
  git clone -q --shared --no-checkout "$origin" "$FIRSTBAD_TREE" &&
    git -C "$FIRSTBAD_TREE" reset -q "$GITHUB_SHA" || exit 125
  (cd "$origin" && git ls-files -z -co --exclude-standard | tar --null -T - -cf - 2>/dev/null) |
    tar -xf - -C "$FIRSTBAD_TREE"
}"""
_HELPERS = {
    "carry_over": """\
# Takes in what a step wrote to GITHUB_PATH, GITHUB_ENV and GITHUB_OUTPUT.
carry_over() {
  touch "$GITHUB_PATH" "$GITHUB_ENV" "$GITHUB_OUTPUT"
  while IFS= read -r line || [ -n "$line" ]; do [ -z "$line" ] || PATH="$line:$PATH"; done < "$GITHUB_PATH"
  take_in "" < "$GITHUB_ENV"
  take_in "$1" < "$GITHUB_OUTPUT"
  rm -f "$GITHUB_PATH" "$GITHUB_ENV" "$GITHUB_OUTPUT"
}
take_in() {
  while IFS= read -r line || [ -n "$line" ]; do
    name=${line%%=*} value=${line#*=}
    case $name in *'<<'*)
      name=${line%%<<*} end=${line#*<<}
      value=$(while IFS= read -r line && [ "$line" != "$end" ]; do printf '%s\\n' "$line"; done) ;;
    esac
    [ -z "$1" ] || name=$1$(printf %s "$name" | tr a-z- A-Z_)
    case $name in '' | [0-9]* | *[!A-Za-z0-9_]*) ;; *) export "$name=$value" ;; esac
  done
}""",
    "within": 'within() { if command -v timeout > /dev/null; then timeout "$@"; else shift; "$@"; fi; }',
    "upload": """\
upload() {
  into=$work/artifacts/$1 && mkdir -p "$into" && shift
  for path in "$@"; do
    if [ -d "$path" ]; then cp -R "$path/." "$into"; elif [ -e "$path" ]; then cp "$path" "$into"; fi
  done
}""",
    "download": """\
download() {
  for from in "$work"/artifacts/$1; do
    into=$2 && { [ -n "$3" ] || into=$2/${from##*/}; }
    mkdir -p "$into" && cp -R "$from/." "$into" || return
  done
}""",
}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def predicate_text(
    blueprint: WorkflowPlan, rehearsal: JobPlan, as_run: Leg | None, hangs: bool, in_place: bool
) -> str:
    """`as_run` has the values that other jobs gave at the bad commit. `in_place` keeps the test's files."""
    lines = list(_learnt(as_run)) if as_run else []
    for number, job in enumerate(blueprint.with_earlier_jobs(rehearsal)):
        body = "\n".join(_job(job, number, hangs, in_place and job is rehearsal))
        lines += [
            "",
            f"# Job {_one_line(job.leg.name)}",
            body if job is rehearsal else f"(\n{body}\n) || exit 125",
        ]
    text = "\n".join(lines)
    helpers = [helper for name, helper in _HELPERS.items() if re.search(rf"\b{name} ", text)]
    return "\n".join([_START, *helpers, text])


def _learnt(leg: Leg) -> Iterator[str]:
    groups = {
        f"NEEDS_{key}_": need["outputs"]
        for link in leg.chain
        for key, need in link.scope.contexts["needs"].items()
    }
    if groups:
        for prefix, values in {**groups, "MATRIX_": leg.matrix}.items():
            yield from _exports(
                {re.sub(r"\W", "_", prefix + name).upper(): to_text(item) for name, item in values.items()}
            )


def _job(job: JobPlan, number: int, hangs: bool, in_place: bool) -> Iterator[str]:
    yield f"new_job {number} {word(job.checkout.path)}"
    if in_place and job.checkout.path == ".":
        yield "GITHUB_WORKSPACE=$origin FIRSTBAD_TREE=$origin"
    variables = runner_variables(job.leg.scope)
    yield from _exports(
        {name: value for name, value in variables.items() if not MARK.search(value) and name not in job.env}
    )
    yield from _exports(job.env)
    if any(re.search(r"\bpip3? +install", move.step.run) for move in job.happening()):
        yield 'python3 -m venv --system-site-packages "$HOME/python" && PATH="$HOME/python/bin:$PATH"'
    for name in ("container", "services"):
        if job.leg.job.data.get(name):
            yield f"# The job's {name} must be provided by this machine."
    for entry in job.entries:
        lines = list(_step(job, entry, hangs)) if entry.happens else []
        if (
            entry.happens
            and not lines
            and (moves_files(entry.move.step) or ignores_inputs(entry.move.step.uses))
        ):
            continue
        remark = "" if lines else f" ({'expected of this machine: ' * entry.happens}{entry.decision.reason})"
        yield f"\n# {_one_line(entry.move.label + remark)}"
        tests = [test for link in entry.move.chain if not is_forced(link) and (test := condition(link))]
        yield from [f"if {' && '.join(tests)}; then", *lines, "fi"] if tests and lines else lines
    yield "exit 0"


def _step(job: JobPlan, entry: PlannedStep, hangs: bool) -> Iterator[str]:
    move = entry.move
    here = 'cd "$GITHUB_WORKSPACE"'
    if move.step.run:
        yield from _script(entry, hangs)
    elif (
        is_checkout(move.step) and (other := read_checkout(move.inputs, move.scope)).path != job.checkout.path
    ):
        script, variables = other.script(move.scope, TREE)
        yield from ["(", *_exports(variables), f"{here} && sh -ec {shlex.quote(script)}", ") || exit 125"]
    elif is_upload(move.step):
        paths = [
            line.strip() for line in move.inputs.get("path", "").splitlines() if line.strip()[:1] not in "!#"
        ]
        patterns = ("*".join(word(part) if part else "" for part in re.split(r"\*+", path)) for path in paths)
        yield f"({here} && upload {word(upload_name(move.inputs))} {' '.join(patterns)})"
    elif is_download(move.step):
        inputs = move.inputs
        together = "together" if inputs.get("name") or inputs.get("merge-multiple") == "true" else ""
        words = map(
            word, (inputs.get("name") or inputs.get("pattern") or "*", inputs.get("path") or ".", together)
        )
        yield f"({here} && download {' '.join(words)}){'' if move.replaced else ' || exit 125'}"
    elif move.step.action == "hynek/build-and-inspect-python-package":
        source = word(move.inputs.get("path") or ".")
        yield f'({here} && python3 -m build --outdir "$work/artifacts/Packages" {source}) || exit 125'


def _script(entry: PlannedStep, hangs: bool) -> Iterator[str]:
    move = entry.move
    shell = shell_for(move.setting("shell"), default_shell("Linux"))
    script, carried = splice(fill_pieces(move.step.run, move.scope), shell.is_posix)
    end = "END_OF_STEP"
    while end in script:
        end += "_"
    file = f"$work/{entry.output_prefix.lower()}script{shell.suffix}"
    yield f"cat > \"{file}\" <<'{end}'\n{shell.file_text(script)}{end}"
    argv = " ".join(f'"{file}"'.join(map(word, each.split("{0}"))).replace("''", "") for each in shell.words)
    limit = f"within {move.timeout:g} " if move.timeout else ""
    folder = TREE if move.step.given and move.part is StepStage.BEFORE else move.setting("working-directory")
    action_path = move.scope.contexts["github"].get("action_path")
    variables = move.own_env | carried | ({"GITHUB_ACTION_PATH": action_path} if action_path else {})
    start = ['cd "$GITHUB_WORKSPACE"', *([f"cd {word(folder)}"] if folder else [])]
    run = "; ".join([*_exports(variables), f"{' && '.join(start)} || exit 125", f"{limit}{argv}"])
    yield f"({run}) &" if truthy(move.step.data.get("background")) else f"({run}){_on_failure(entry, hangs)}"
    if move.part is not StepStage.TARGET:
        yield f"carry_over {entry.output_prefix}"


def _on_failure(entry: PlannedStep, hangs: bool) -> str:
    move = entry.move
    outcome = f"export {entry.output_prefix}_OUTCOME"
    may_fail = any(link.may_fail for link in move.chain if link.part is not StepStage.TARGET)
    if move.part is not StepStage.TARGET and may_fail:
        failed = f"{outcome}=failure"
    elif move.part is not StepStage.BEFORE:
        timed_out = "[ $code != 124 ] || code=125; " if move.timeout and not hangs else ""
        failed = f'{{ code=$?; {timed_out}exit "${{suspect:-$code}}"; }}'
    elif role_of(move.step) in CHECKS:
        failed = f"{outcome}=failure" + ("" if only_checks(move.step) else " suspect=125")
    else:
        failed = "exit 125"
    return f" && {outcome}=success || {failed}" if move.step.id else f" || {failed}"


def _exports(variables: Mapping[str, str]) -> Iterator[str]:
    return (f"export {name}={word(value)}" for name, value in variables.items() if _NAME.fullmatch(name))


def _one_line(text: str) -> str:
    return " ".join(text.split())
