"""What the predicate does around any step that starts a program."""

from firstbad.workflow.plan.bound_step import BoundStep, OnFailure
from firstbad.workflow.plan.job_plan import PlannedStep

FUNCTIONS = """\
within() { if command -v timeout > /dev/null; then timeout "$@"; else shift; "$@"; fi; }
# Takes in what a step wrote to GITHUB_PATH, GITHUB_ENV and GITHUB_OUTPUT.
carry_over() {
  set -- "$1" "$firstbad_work/path" "$firstbad_work/env" "$firstbad_work/output"
  touch "$2" "$3" "$4"
  while IFS= read -r line || [ -n "$line" ]; do [ -z "$line" ] || PATH="$line:$PATH"; done < "$2"
  take_in "" < "$3"
  take_in "$1" < "$4"
  for file in "$2" "$3" "$4"; do : > "$file"; done
}
take_in() {
  while IFS= read -r line || [ -n "$line" ]; do
    name=${line%%=*} value=${line#*=}
    case $name in *'<<'*)
      name=${line%%<<*} end=${line#*<<}
      value=$(while IFS= read -r line && [ "$line" != "$end" ]; do printf '%s\\n' "$line"; done) ;;
    esac
    case $1 in '') ;; STATE_) name=$1$name ;; *) name=$1$(printf %s "$name" | tr a-z- A-Z_) ;; esac
    case $name in '' | [0-9]* | *[!A-Za-z0-9_]*) ;; *) export "$name=$value" ;; esac
  done
}
with_state() {
  export GITHUB_STATE="$firstbad_job/$1state"
  touch "$GITHUB_STATE" && take_in STATE_ < "$GITHUB_STATE"
}
# Shows what the last command printed, and takes in its `::set-output` lines and the like.
read_commands() {
  set -- $? "$1" "$2"
  cat "$firstbad_work/printed"
  awk -v work="$firstbad_work" -v state="$firstbad_job/$2state" -v unsecure="$3" '
    { sub(/^[ \\t]*/, ""); sub(/\\r$/, "") }
    stop != "" { if ($0 == "::" stop "::") stop = ""; next }
    !/^::.*::/ { next }
    { cut = index(substr($0, 3), "::"); head = substr($0, 3, cut - 1); text = substr($0, cut + 4); to = "" }
    { gsub(/%0D/, "\\r", text); gsub(/%0A/, "\\n", text); gsub(/%25/, "%", text) }
    head == "stop-commands" { stop = text }
    head == "add-path" && unsecure == "true" { print text >> (work "/path") }
    head ~ /^set-env name=/ && unsecure == "true" { to = work "/env" }
    head ~ /^set-output name=/ { to = work "/output" }
    head ~ /^save-state name=/ { to = state }
    { sub(/^[^=]*=/, "", head); sub(/,.*/, "", head) }
    to != "" { print head "<<END_OF_VALUE\\n" text "\\nEND_OF_VALUE" >> to }
  ' "$firstbad_work/printed"
  return "$1"
}"""


def own_variables(step: BoundStep) -> dict[str, str]:
    github = step.scope.contexts["github"]
    names = ("action", "action_path", "action_repository", "action_ref")
    return step.own_env | {f"GITHUB_{name.upper()}": github[name] for name in names if github.get(name)}


def reading_commands(run: str, planned: PlannedStep) -> str:
    """The same shell command, with the workflow commands in its output obeyed."""
    from_step = planned.step.own_env.get("ACTIONS_ALLOW_UNSECURE_COMMANDS", "").lower() == "true"
    unsecure = "true" if from_step else '"$ACTIONS_ALLOW_UNSECURE_COMMANDS"'
    return f'{{ {run} > "$firstbad_work/printed" 2>&1; read_commands {planned.output_prefix} {unsecure}; }}'


def on_failure(planned: PlannedStep, hangs: bool) -> str:
    """What follows the step's command on its line."""
    step, outcome = planned.step, f"export {planned.output_prefix}_OUTCOME"
    timed_out = "[ $code != 124 ] || code=125; " if step.timeout and not hangs else ""
    failed = {
        OnFailure.VERDICT: f'{{ code=$?; {timed_out}exit "${{suspect:-$code}}"; }}',
        OnFailure.TRUST_ONLY_A_PASS: f"{outcome}=failure suspect=125",
        OnFailure.UNTESTABLE: "exit 125",
    }.get(step.on_failure, f"{outcome}=failure")
    return f" && {outcome}=success || {failed}" if step.definition.id else f" || {failed}"
