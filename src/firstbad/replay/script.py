"""A replay as one shell script, for a checkout that has the job's toolchains and no firstbad."""

import json
import re
from collections.abc import Iterator, Sequence

from firstbad.replay.handlers import handler_for
from firstbad.replay.toolchains import ignores_inputs
from firstbad.report.messages.replay import ReplayNote, left_out_of_script
from firstbad.workflow.expressions.values import MARK, to_text
from firstbad.workflow.jobs.contexts import runner_variables
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.plan.real_actions import temp_paths
from firstbad.workflow.plan.shell_text import condition, exports, word
from firstbad.workflow.steps.actions import moves_files
from firstbad.workflow.steps.called_files import called_scripts

_START = """\
origin=$PWD suspect='' firstbad_work=$(mktemp -d) || exit 125
readonly firstbad_work  # It is deleted at the end, and a job may export any name.
firstbad_posts='' firstbad_made='' firstbad_node=$(command -v node)
# Runs the `post` of each action, last first.
finish() {
  while [ -n "$firstbad_posts" ]; do
    set -- "$1" "${firstbad_posts%% *}" && firstbad_posts=${firstbad_posts#* } && "$2" "$1"
  done
}
trap 'finish failure; chmod -R u+w "$firstbad_work"; rm -rf "$firstbad_work" $firstbad_made' EXIT
trap 'exit 130' INT TERM
GITHUB_SHA=$(git rev-parse HEAD) || exit 125
export GITHUB_SHA CI=true GITHUB_EVENT_PATH="$firstbad_work/event.json"
export GITHUB_ENV="$firstbad_work/env" GITHUB_OUTPUT="$firstbad_work/output"
export GITHUB_PATH="$firstbad_work/path" GITHUB_STEP_SUMMARY="$firstbad_work/summary"
export FIRSTBAD_ACTIONS="$firstbad_work/actions"
touch "$GITHUB_ENV" "$GITHUB_OUTPUT" "$GITHUB_PATH" "$GITHUB_STEP_SUMMARY"
export RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" PYENV_ROOT="${PYENV_ROOT:-$HOME/.pyenv}"
home=$HOME

# Steps expect a new machine, so each job gets a home and a copy of the checkout, uncommitted work included.
new_job() {
  firstbad_job=$firstbad_work/$1
  export GITHUB_WORKSPACE="$firstbad_job/workspace" RUNNER_TEMP="$firstbad_job/temp"
  export RUNNER_TOOL_CACHE="$firstbad_job/tools" HOME="$firstbad_job/home" RUNNER_WORKSPACE="$firstbad_job"
  export FIRSTBAD_TREE="$GITHUB_WORKSPACE/$2" npm_config_prefix="$firstbad_job/npm"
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
_FETCH = """\
fetch_action() (
  export GIT_DIR="$FIRSTBAD_ACTIONS/$2.git" GIT_TERMINAL_PROMPT=0
  mkdir -p "$FIRSTBAD_ACTIONS/$2" && git init -q --bare &&
    { git fetch -q --depth=1 -- "$1" "$2" || git fetch -q --tags -- "$1" '+refs/heads/*:refs/heads/*'; } &&
    git -c core.autocrlf=false archive "$2" | tar -xf - -C "$FIRSTBAD_ACTIONS/$2"
)"""


def script_text(jobs: Sequence[JobPlan], as_run: Leg | None, hangs: bool, judge: str) -> str:
    """`as_run` has the values that other jobs gave at the bad commit. `judge` starts the test's steps."""
    functions = dict.fromkeys(handler_for(step).shell_functions for job in jobs for step in job.steps)
    lines = [_START, *filter(None, functions), *(_outputs_of_needs(as_run) if as_run else ())]
    lines += _fetches(jobs)
    for number, job in enumerate(jobs):
        body = "\n".join(_job(job, number, hangs, judge if job is jobs[-1] else ""))
        lines.append("\n" + _comment(ReplayNote.SCRIPT_JOB.words(job=job.leg.name)))
        lines.append(body if job is jobs[-1] else f"(\n{body}\n) || exit 125")
    return "\n".join(lines)


def _fetches(jobs: Sequence[JobPlan]) -> Iterator[str]:
    actions = [action for job in jobs for action in job.fetched]
    if sources := {action.source.commit: action.source.url for action in actions if action.source}:
        yield _FETCH
    yield from (f"fetch_action {word(url)} {commit} || exit 125" for commit, url in sources.items())
    for path in sorted({path for action in actions for path in temp_paths(action)}):
        yield f'[ -e {path} ] || [ -L {path} ] || firstbad_made="$firstbad_made {path}"'


def _outputs_of_needs(leg: Leg) -> Iterator[str]:
    needs = {key: need for link in leg.chain for key, need in link.scope.contexts["needs"].items()}
    groups = {f"NEEDS_{key}_": need["outputs"] for key, need in needs.items()}
    for prefix, values in {**groups, "MATRIX_": leg.matrix}.items() if groups else ():
        yield from exports(
            {re.sub(r"\W", "_", prefix + name).upper(): to_text(values[name]) for name in values}
        )


def _job(job: JobPlan, number: int, hangs: bool, judge: str) -> Iterator[str]:
    yield f"new_job {number} {word(job.checkout.path)}"
    variables, env = runner_variables(job.leg.scope), {} if job.error else job.leg.env
    yield from exports(
        {name: text for name, text in variables.items() if not MARK.search(text) and name not in env}
    )
    yield from exports(job.leg.image_variables | dict(env))
    yield f'printf %s {word(json.dumps(job.leg.scope.contexts["github"]["event"]))} > "$GITHUB_EVENT_PATH"'
    yield from _own_python(job)
    for name in filter(job.leg.job.data.get, ("container", "services")):
        yield _comment(ReplayNote.SCRIPT_EXPECTS.words(setting=name))
    for planned in job.planned:
        yield from handler_for(planned.step).shell_begin(planned) if planned.happens else ()
    for planned in job.planned:
        step = planned.step
        if lines := planned.happens and list(handler_for(step).shell_lines(planned, job, hangs, judge)):
            yield "\n" + _comment(step.label)
            tests = [condition(link) for link in step.chain if link.condition_is_pending]
            yield from [f"if {' && '.join(tests)}; then", *lines, "fi"] if tests else lines
        elif not (planned.happens and (moves_files(step.definition) or ignores_inputs(step.definition.uses))):
            yield "\n" + _comment(left_out_of_script(step.label, planned.decision))
    yield "finish success\nexit 0"


def _own_python(job: JobPlan) -> Iterator[str]:
    """With the machine's packages in sight, pip would install no pytest, and the machine's would start."""
    scripts = [text for step in job.steps for text in _scripts(step)]
    text = "\n".join([*scripts, *(name for step in job.steps for name in step.env)])
    if not re.search(r"\bpip3? +(?:-\S+ +)*(?:install|sync)", text):
        return
    # pip refuses `--user` in an environment that hides the machine's packages.
    shared = " --system-site-packages" if re.search(r"--user\b|PIP_USER", text) else ""
    yield f'python3 -m venv{shared} "$HOME/python" && PATH="$HOME/python/bin:$PATH" || exit 125'
    if re.search(r"\buv pip .*--system\b|UV_SYSTEM_PYTHON", text):  # uv would pass over the environment.
        yield 'export UV_PYTHON="$HOME/python/bin/python"'


def _scripts(step: BoundStep) -> list[str]:
    return [step.script, *(called.text for called in called_scripts(step.definition))]


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())
