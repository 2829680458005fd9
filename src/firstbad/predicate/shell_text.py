"""The pieces of `predicate.sh`. It removes only what it made, and stops with 255 where it cannot judge."""

START = """\
#!/bin/sh
# Written by firstbad. Run it in a checkout, or with `git bisect run`.
# It exits with 0 when the check passes, 1 when it fails, and 125 when this commit cannot be tested.
stop() { echo "$1" >&2; exit 255; }
here=$(CDPATH= cd "$(dirname "$0")" && pwd) && top=$(git rev-parse --show-toplevel) && cd "$top" || exit 255
FIRSTBAD_SHA=$(git rev-parse -q --verify HEAD)
spare=$(mktemp -d) || exit 255
trap 'rm -rf "$spare"' EXIT
trap 'exit 130' HUP INT TERM
# Python's bytecode cannot tell apart two commits that are checked out within a second.
export FIRSTBAD_SHA PYTHONPYCACHEPREFIX="$spare/bytecode"
git -c core.quotePath=false ls-files --others --directory >"$spare/before" || exit 255"""

FIND_PYTHON = """
# The search's own judge reads each run. It is in the zip file, and needs only Python.
for python in {python} python3 python3.14 python3.13 python3.12 python3.11 python; do
  python=$("$python" -EP -c '{imports}; print(sys.executable)' 2>/dev/null) && break
  python=
done"""

UNPACK_JUDGE = """\
[ -n "$python" ] || stop {no_python}
export FIRSTBAD_PYTHON="$python" FIRSTBAD_JUDGE="$spare/judge" FIRSTBAD_OUT="$here"
export FIRSTBAD_CHECKOUT="$top" FIRSTBAD_TREE="$top" FIRSTBAD_FILES="$FIRSTBAD_SHA"
"$python" -I -m zipfile -e "$here/{archive}" "$FIRSTBAD_JUDGE" 2>/dev/null || stop {no_archive}
printf '%s\\n' {settings} >"$FIRSTBAD_JUDGE/settings.json" && mkdir "$FIRSTBAD_JUDGE/objects" || exit 255"""

UNPACK_PUBLISHING_CHECK = """\
# A step whose files publish at this commit does not run.
if [ -n "$python" ]; then
  export FIRSTBAD_PYTHON="$python" FIRSTBAD_PUBLISHING="$spare/publishing"
  "$python" -I -m zipfile -e "$here/{archive}" "$FIRSTBAD_PUBLISHING" 2>/dev/null || stop {no_archive}
else
  echo {no_python} >&2
fi"""

AS_OF = """\
# Start again, behind an index on loopback that hides the releases which came after the date.
if [ -z "${{FIRSTBAD_AS_OF-}}" ]; then
  [ -n "$python" ] || stop {no_python}
  "$python" -I -m zipfile -e "$here/{archive}" "$spare/index" 2>/dev/null || stop {no_archive}
  "$python" -EP "$spare/index" {date} "$here/${{0##*/}}"
  exit
fi"""

RECORD_FILES = """\
# The files to test are in no commit. Record them for the judge, outside the repository.
FIRSTBAD_FILES=$(
  export GIT_ALTERNATE_OBJECT_DIRECTORIES="$(git rev-parse --git-path objects)"
  export GIT_OBJECT_DIRECTORY="$FIRSTBAD_JUDGE/objects" GIT_INDEX_FILE="$spare/index"
  git -c core.splitIndex=false add -A --ignore-errors 2>/dev/null
  git -c core.splitIndex=false write-tree
) || exit 255"""

JUDGE = '"$FIRSTBAD_PYTHON" -EP "$FIRSTBAD_JUDGE"'

OVERLAY = """
# Your own files wait in the git directory, which no clean-up empties, and are put back at the end.
overlaid() {{ for file in {paths}; do "$1" "$file"; done; }}
lay() {{
  [ -f "$here/{folder}/$1" ] || stop {no_folder}
  mkdir -p "$(dirname "$own/$1")" "$(dirname "$spare/laid/$1")" "$(dirname "./$1")" || exit 255
  if [ -e "./$1" ] || [ -L "./$1" ]; then mv "./$1" "$own/$1" || exit 255; fi
  touch "$spare/laid/$1" && cp "$here/{folder}/$1" "./$1" || exit 255
}}
put_back() {{
  [ ! -e "$spare/laid/$1" ] || rm -f "./$1"
  if [ -e "$own/$1" ] || [ -L "$own/$1" ]; then mkdir -p "$(dirname "./$1")" && mv "$own/$1" "./$1"; fi
}}
own=$(mktemp -d "$(git rev-parse --absolute-git-dir)/firstbad-overlay.XXXXXX") || exit 255
trap 'overlaid put_back; find "$own" -depth -type d -exec rmdir {{}} +; rm -rf "$spare"' EXIT
overlaid lay"""

EXIT_CODE_VERDICT = "case $? in 0) exit 0 ;; {untestable}) exit 125 ;; *) exit 1 ;; esac"

JUDGE_VERDICT = """\
code=$? verdict=$(cat "$FIRSTBAD_JUDGE/verdict" 2>/dev/null)
rm -f "$FIRSTBAD_JUDGE/verdict"
# With no verdict, the test did not start or did not end.
case $code/$verdict in */255) exit 255 ;; 124/) exit {timed_out} ;; 125/* | */) exit 125 ;; esac
exit $verdict"""

REPEAT = """\
# A commit is bad when more than {allowed} of {runs} runs fail.
failures=0 runs=0 skips=0
while [ "$runs" -lt {runs} ]; do
  export FIRSTBAD_REPEAT="$runs"
  one_run
  case $? in
    0) runs=$((runs + 1)) ;;
    1) runs=$((runs + 1)) failures=$((failures + 1)); [ "$failures" -le {allowed} ] || exit 1 ;;
    125) skips=$((skips + 1)); [ "$skips" -le "$runs" ] || exit 125 ;;
    *) exit 255 ;;
  esac
done
exit 0"""

# Only while bisecting, when nobody is at work in the checkout, and never a path that was there before.
END = """\
code=$?

# What this run built and git ignores would be stale at the next commit.
if [ -s "$(git rev-parse --git-path BISECT_START)" ]; then
  git -c core.quotePath=false ls-files --others --ignored --exclude-standard --directory |
    while IFS= read -r built; do
      awk 'index($0, built) == 1 || index(built, $0) == 1 { exit 1 }' built="$built" "$spare/before" &&
        rm -rf "./$built"
    done
fi"""

FIX_IN_GIT_BISECT = """
# git bisect takes 0 for the older side. Unless it is looking at or before the failing end, that side has the bug.
new=$(head -n 1 "$(git rev-parse --git-path BISECT_TERMS)" 2>/dev/null)
if git rev-parse -q --verify "refs/bisect/$new" >/dev/null &&
  ! git merge-base --is-ancestor "refs/bisect/$new" {bad} 2>/dev/null; then
  echo {notice} >&2
  case $code in 0) code=1 ;; 1) code=0 ;; esac
fi"""
