import pytest

from firstbad.workflow.steps.branches import taken_branches

KNOWN = {"OS": "Linux", "RUNNER_OS": "Linux", "PG": "14", "NONE": "", "1": "up"}


@pytest.mark.parametrize(
    ("script", "left"),
    [
        ('if [ "$OS" = macOS ]; then a; elif [[ ${OS} == Lin* ]]; then b; else c; fi; d', "b d"),
        ('if [[ "3.9" == "3.8" || $OS != Linux ]]\nthen\n  a\nelse\n  b\nfi', "b"),
        ("if [ a = a ]; then\n  if b; then c; fi\nelse\n  if d; then e; fi\nfi", "if b then c fi"),
        ("if [ a = b ]; then a; elif b; then c; else d; fi", "if b then c else d fi"),
        ('case "$OS" in\n  mac*|Win*) a ;;\n  "Lin"*) b; c ;;\n  *) d ;;\nesac\ne', "b c e"),
        ('if [[ "${PG-}" =~ ^[0-9.]+$ ]]; then a; fi; if [ "$PG" -ge 18 ]; then b; fi', "a"),
        ('S="$(uname -s)"; case $S in Darwin) a ;; [Ll]inux*) b ;; esac', 'S="$(uname -s)" b'),
        ('A=${1:-down}; B=${NONE:-b}; if test "$A-$B" = up-b; then a; fi', "A=${1:-down} B=${NONE:-b} a"),
        ("[ $OS = macOS ] && a; [[ -z $NONE ]] && b && c; [ $OS = Linux ] || d", "b && c"),
        ("if [[ -e a && $OS = macOS ]]; then a; fi; b", "b"),
        (
            'echo "if not; fi" # else\ncat <<END\nif\nEND\nif [ a = b ]; then a; fi',
            'echo "if not fi" cat <END',
        ),
        ("for a in b; do if [ a = b ]; then a; fi; c; done", "for a in b do c done"),
        ("case $OS in macOS) a ;; esac; b", "b"),
        ('if [ -z "$OS" ]; then a; elif [ -n "" ]; then b; else c; fi', "c"),
    ],
)
def test_only_the_branch_that_runs_is_left(script, left):
    assert taken_branches(script, KNOWN).replace(";", " ").split() == left.split()


@pytest.mark.parametrize(
    "script",
    [
        'if [ "$OTHER" = a ]; then a; fi',
        "a && OS=b\nif [ $OS = Linux ]; then a; fi",
        "if b; then OS=b; fi\nif [ $OS = Linux ]; then a; fi",
        "shift; if [ $1 = up ]; then a; fi",
        "f() {\nif [ $1 = up ]; then a; fi\n}",
        "if [[ $OS =~ (a*)*b ]]; then a; fi",
        "if [[ a = a ]] && b; then a; fi",
        "if [ -f a ]; then a; fi",
        "if ($OS -eq 'Linux') { a }",
        "echo 'if [ a = b ]; then a; fi",
        "if [ a = a ] && b; then a; fi",
        "b && if [ a = a ]; then a; fi",
        "if [ a = a ]; then a; fi || true",
        "if [ a = a ]; then a",
        "case $OTHER in a) b ;; esac",
        "case $OS in $OTHER) a ;; *) b ;; esac",
        "case $OS in Linux) a ;& *) b ;; esac",
        "case $OS in Linux) a ;; esac || true",
    ],
)
def test_what_only_a_run_can_tell_stays(script):
    assert taken_branches(script, KNOWN).split() == script.split()
