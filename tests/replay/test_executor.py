"""Whole searches of a workflow, through the engine."""

import subprocess
from functools import partial

import pytest

from firstbad.errors import FirstbadError
from firstbad.hunt.dry_run import plan_lines
from firstbad.hunt.engine import hunt
from firstbad.model import Status
from firstbad.request import Options, Request, WorkflowCheck
from tests.support.workflows import CI, composite, job, jobs, replayer, search_job

CHECKED = """
    - uses: actions/checkout@v4
    - {name: Lint, run: test ! -e untidy}
    - {name: Test, run: test ! -e broken}
    """


def request(history, good, options=None, **check):
    options = Options(good=good, confirm=1, no_explain=True, **(options or {}))
    return Request(history.path, WorkflowCheck(CI, **check), options)


search = partial(search_job, length=5)


def test_lint_that_failed_for_a_while_is_not_blamed(history):
    result, culprit = search(
        history, job(CHECKED), {1: {"untidy": ""}, 3: {"broken": ""}, 5: {"untidy": None}}
    )
    assert culprit == 3
    assert any("up to step `Test`" in note for note in result.notes)


def test_a_failed_lint_is_bisected_like_a_test(history):
    assert search(history, job(CHECKED), {1: {"broken": ""}, 4: {"untidy": ""}})[1] == 4


def test_a_good_commit_that_runs_alongside_stops_at_the_failed_step_too(history, tmp_path):
    steps = f"- run: test ! -e broken\n- run: touch '{tmp_path}/shipped'"
    assert search(history, job(steps), {2: {"broken": ""}}, {"jobs": 3})[1] == 2
    assert not (tmp_path / "shipped").exists()


@pytest.mark.parametrize(
    ("steps", "extras"),
    [
        ("[uses: actions/checkout@v4, run: pytest]", set()),
        (
            "[{uses: actions/checkout@v4, with: {submodules: recursive, lfs: false}}, run: pytest]",
            {"submodules"},
        ),
        ("[uses: actions/checkout@v4, run: git lfs pull, run: pytest]", {"lfs"}),
    ],
)
def test_submodules_and_lfs_are_wanted_only_where_the_job_has_them(history, steps, extras):
    bad = history.commit({CI: job(steps)})
    with replayer(history) as replaying:
        assert replaying.executor.extras(bad) == extras


def test_a_failed_install_is_bisected_too(history):
    assert (
        search(history, job("- run: test ! -e bad-pin\n" + "- run: make test || true"), {2: {"bad-pin": ""}})[
            1
        ]
        == 2
    )


@pytest.mark.parametrize(
    "edited",
    [
        job("- {name: Test, run: test $MODE = ok}", "env: {MODE: wrong}"),
        job("- {name: Test, run: 'true'}\n- {name: Lint, run: exit 1}"),
        job("- {name: Check it all, run: exit 1}"),
        job("- {name: Install, run: exit 1}\n- {name: Test, run: 'true'}"),
    ],
    ids=["variable", "new step", "renamed step", "new install"],
)
def test_an_edit_of_the_workflow_is_found_with_each_commits_own(history, edited):
    first = job("- {name: Test, run: test $MODE = ok}", "env: {MODE: ok}")
    assert search(history, first, {2: {CI: edited}}, length=3)[1] == 2


TESTS = "- {name: Test, run: test ! -e broken}"
LINT = "- {name: Lint, run: test ! -e untidy}"


@pytest.mark.parametrize(
    ("first", "edited"),
    [
        (job(f"- {{name: Tidy, run: rm -f untidy}}\n{LINT}"), job(LINT)),
        (job(TESTS), job(f"{TESTS}\n{LINT}")),
    ],
    ids=["step dropped", "check added"],
)
def test_a_commit_that_was_green_is_not_blamed_for_a_later_edit_of_the_workflow(history, first, edited):
    result, culprit = search(history, first, {1: {"untidy": ""}, 3: {CI: edited}})
    assert culprit == 3
    assert any("passes with its own copy" in note for note in result.notes)


@pytest.mark.parametrize(
    ("first", "edited"),
    [
        (
            job(f"{LINT}\n- {{name: Lint all text, run: test ! -e typo -a ! -e misprint}}"),
            job("- {name: Lint all, run: test ! -e untidy -a ! -e typo -a ! -e misprint}"),
        ),
        (
            jobs(f"test: {{steps: [{TESTS[2:]}]}}\nold: {{steps: [{LINT[2:]}]}}"),
            jobs(f"test: {{steps: [{TESTS[2:]}]}}\nnew: {{steps: [{LINT[2:]}]}}"),
        ),
    ],
    ids=["steps joined", "job renamed"],
)
def test_an_edit_that_only_rearranges_the_workflow_is_not_blamed(history, first, edited):
    name = "new" if "new:" in edited else "test"
    assert search(history, first, {1: {"untidy": ""}, 3: {CI: edited}}, job=name)[1] == 1


def test_looking_back_goes_on_with_the_bad_ends_workflow_when_the_older_ones_cannot_install(history):
    rotten = job(f"- {{name: Install, run: exit 1}}\n{TESTS}")
    shas = history.line(3, {0: {CI: rotten}, 2: {"broken": ""}, 3: {CI: job(TESTS)}})
    result = hunt(request(history, None))
    assert result.culprit.sha == shas[2]
    assert not any("own copy" in note for note in result.notes)


def test_renaming_the_failed_step_of_a_local_action_is_not_blamed(history):
    def action(name):
        lint = f"- {{name: {name}, run: test ! -e untidy, shell: sh}}"
        return {"all/action.yml": composite(f"{lint}\n- {{name: Test, run: 'true', shell: sh}}")}

    changes = {0: action("Lint"), 1: {"untidy": ""}, 3: action("Lint all")}
    assert search(history, job("- uses: ./all"), changes)[1] == 1


@pytest.mark.parametrize("has_good", [True, False])
def test_renaming_an_input_of_a_local_action_is_not_blamed(history, has_good):
    def version(name):
        step = f"- {{name: Test, run: 'test ! -e \"${{{{ inputs.{name} }}}}\"', shell: sh}}"
        action = composite(step, f"inputs: {{{name}: {{default: other}}}}")
        return {CI: job(f"- {{uses: ./all, with: {{{name}: broken}}}}"), "all/action.yml": action}

    shas = history.line(3, {0: version("file"), 1: {"broken": ""}, 3: version("path")})
    assert hunt(request(history, shas[0] if has_good else None)).culprit.sha == shas[1]


@pytest.mark.parametrize("has_good", [True, False])
def test_a_rule_that_the_workflow_turns_on_has_not_merely_moved(history, has_good):
    lint = "echo 'a.py:1:1: W605 invalid escape sequence'; exit 1"
    lenient, strict = (job(f"- {{name: Lint, run: '{line}'}}") for line in ("true", "sh lint"))
    shas = history.line(1, {0: {CI: lenient, "a.py": "x\n", "lint": lint}, 1: {CI: strict}})
    result = hunt(request(history, shas[0] if has_good else None))
    assert (result.status, result.tests) == (Status.FOUND, ("a.py: W605 invalid escape sequence",))
    assert result.culprit.sha == shas[1]


@pytest.mark.parametrize("on_branch", [True, False])
def test_a_branch_that_edits_the_workflow_is_judged_by_its_own_copies(history, on_branch):
    good = history.commit({CI: job(TESTS)})
    history.git("checkout", "-qb", "side")
    untidy = history.commit({"untidy": ""})
    if not on_branch:
        history.git("checkout", "-q", "-")
    stricter = history.commit({CI: job(f"{TESTS}\n{LINT}")})
    if on_branch:
        history.git("checkout", "-q", "-")
    history.commit()
    history.merge("side")
    assert hunt(request(history, good)).culprit.sha == (stricter if on_branch else untidy)


def test_a_culprit_that_is_older_than_the_workflow_gets_a_note(history):
    result, culprit = search(history, "", {1: {CI: None, "broken": ""}, 2: {CI: job(TESTS)}}, length=2)
    assert culprit == 1
    assert any(f"has no `{CI}`" in note for note in result.notes)


def test_an_unknown_action_is_passed_over_when_the_ends_show_the_flip(history):
    result, culprit = search(
        history, job("- uses: acme/prepare@v1\n- run: test ! -e broken"), {2: {"broken": ""}}
    )
    assert culprit == 2
    assert any("acme/prepare" in note and "passed over" in note for note in result.notes)


@pytest.mark.parametrize(
    ("workflow", "words"),
    [
        (job("- uses: acme/prepare@v1\n- {name: Test, run: cat prepared}"), ["acme/prepare", "--setup"]),
        (job("- uses: actions/checkout@v4\n- uses: acme/run-suite@v1"), ["acme/run-suite", "command: LINE"]),
        (job("- run: 'true'\n- {name: Lint, uses: acme/thing@v1}"), ["Lint", "command: LINE"]),
        (job("- run: make test", "runs-on: windows-latest"), ["Windows", "`/host`"]),
        (
            job("- {name: Test, run: 'test -n \"$K\"', env: {K: '${{ secrets.KEY }}'}}"),
            ["Test", "--env KEY="],
        ),
        (job("- run: sudo make install\n- run: make test"), ["sudo make install", "--allow-sudo"]),
        (job("- run: sudo ./prepare.sh\n- run: make test"), ["sudo ./prepare.sh", "--allow-sudo", "--setup"]),
        (job("- run: npm test && npm publish"), ["npm publish", "command: LINE"]),
        (job("- run: make test ${{ matrix.a"), ["make test", "not closed"]),
        (job("- {run: make test, shell: fish}"), ["make test", "`fish`"]),
        (job("- {run: make test, timeout-minutes: '${{ nope }}'}"), ["make test", "`nope`"]),
        (job("- {name: Test, run: 'exit ${{ vars.CODE || 1 }}'}"), ["variable CODE", "vars.CODE"]),
        (jobs("test: {uses: acme/ci/.github/workflows/test.yml@v1}"), ["acme/ci", "command: LINE"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_what_cannot_be_replayed_is_named_with_the_way_round(history, workflow, words):
    result, _ = search(history, workflow, {}, length=1)
    assert result.status is Status.UNSUPPORTED
    assert [word for word in words if word not in " ".join((result.summary, *result.next_steps))] == []


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("acme-tool", "acme/setup"),
        ("cat made-by-it", "acme/setup"),
        (': "${API:?}"', "--env KEY="),
        ('test -n "$API" && exit', "--env KEY="),
    ],
    ids=["program", "file", "secret", "secret that the error does not name"],
)
def test_the_commit_that_began_to_need_what_we_leave_out_is_not_blamed(history, script, named):
    steps = "- uses: acme/setup@v1\n- {name: Test, run: sh suite, env: {API: '${{ secrets.KEY }}'}}"
    result, _ = search(history, job(steps), {0: {"suite": ""}, 2: {"suite": f"{script}; exit 1"}}, length=2)
    assert result.status is Status.UNSUPPORTED
    assert named in " ".join((result.summary, *result.next_steps))


@pytest.mark.parametrize(("script", "env"), [("exit 1", {}), ('echo "$API"; exit 1', {"KEY": ""})])
def test_a_culprit_that_does_not_name_a_secret_or_was_given_it_is_named(history, script, env):
    steps = "- {name: Test, run: sh suite, env: {API: '${{ secrets.KEY }}'}}"
    changes = {0: {"suite": ""}, 2: {"suite": script, "README.md": "Set API first."}}
    assert search(history, job(steps), changes, {"env": env}, length=2)[1] == 2


def test_a_command_needs_nothing_of_a_job_that_cannot_be_read(history):
    remote = jobs("test: {uses: acme/ci/.github/workflows/test.yml@v1}")
    assert search(history, remote, {2: {"broken": ""}}, step="Theirs", command="test ! -e broken")[1] == 2


def test_drift_is_not_put_down_to_harmless_actions(history):
    steps = "- uses: actions/cache@v4\n- uses: codecov/codecov-action@v5\n- {name: Test, run: exit 1}"
    workflow = job(steps, "env: {GITHUB_TOKEN: '${{ secrets.GITHUB_TOKEN }}'}")
    assert search(history, workflow, {}, length=1)[0].status is Status.GOOD_FAILS


def test_the_plan_says_what_becomes_of_each_step(history):
    steps = """
        - uses: actions/checkout@v4
        - uses: acme/prepare@v1
        - {name: On Windows, run: dir, if: runner.os == 'Windows'}
        - run: sudo apt-get install -y libfoo
        - {name: Test, run: "pytest --key ${{ secrets.KEY }}"}
        - {name: Publish, run: twine upload dist/*}
        """
    good = history.commit({CI: job(steps)})
    history.commit()
    lines = plan_lines(request(history, good, {"env": {"KEY": "sesame"}}))
    handlings = [line[2:13].strip() for line in lines if line.startswith("  ")]
    assert handlings == ["provided", "passed over", "passed over", "refused", "replayed", "passed over"]
    assert "sesame" not in "\n".join(lines)


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"job": "tset"}, "no job `tset`. Its jobs are: `test`"),
        ({"step": "Tests"}, "no step `Tests`.*`Lint`, `Test`"),
        ({"matrix": {"py": "3.9"}}, "has py=3.9.*`py=3.11`"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(history, check, message):
    history.commit({CI: job(CHECKED, "strategy: {matrix: {py: ['3.11']}}")})
    with pytest.raises(FirstbadError, match=message):
        plan_lines(request(history, None, **check))


STATEFUL = jobs("""
    build:
      runs-on: ubuntu-latest
      steps:
        - run: mkdir out && cp word out/word
        - {uses: actions/upload-artifact@v4, with: {name: built, path: out}}
    test:
      needs: build
      runs-on: ubuntu-latest
      strategy: {matrix: {want: [right]}}
      env: {WANT: "${{ matrix.want }}", TITLE: "${{ github.event.title }}"}
      steps:
        - {uses: actions/download-artifact@v4, with: {name: built, path: got}}
        - {name: Install, run: 'test ! -e unbuildable; mkdir ~/tool; echo edited >> word'}
        - {id: read, uses: ./read}
        - {run: exit 1, if: steps.read.outputs.word == 'never' || hashFiles('absent') != ''}
        - {name: Lint, run: test ! -e untidy}
        - name: Test
          working-directory: got
          run: |
            test "${{ github.event.title }}" = "$TITLE"
            test '${{ steps.read.outputs.word }}${{ env.MORE }}' = "$WANT$(tool)"
    """)
READ = composite(
    """
    - id: inner
      shell: bash
      run: |
        echo "word=$(cat got/word)" >> "$GITHUB_OUTPUT"
        printf 'MORE<<END\\n+\\nEND\\n' >> "$GITHUB_ENV"
        echo "$GITHUB_ACTION_PATH" >> "$GITHUB_PATH"
    """,
    "outputs: {word: {value: '${{ steps.inner.outputs.word }}'}}",
)


def test_the_predicate_drives_git_bisect_and_leaves_the_checkout_alone(history):
    changes = {
        0: {"word": "right", "read/action.yml": READ, "read/tool": "#!/bin/sh\necho +\n"},
        1: {"unbuildable": ""},
        2: {"unbuildable": None, "untidy": ""},
        3: {"word": "wrong"},
        5: {"untidy": None},
    }
    result, culprit = search(history, STATEFUL, changes, github={"event": {"title": "it's $(touch pwned)"}})
    assert culprit == 3

    def status():
        return subprocess.run([result.predicate], cwd=history.path, capture_output=True).returncode

    history.git("bisect", "start", result.bad.sha, result.good.sha)
    assert f"{result.culprit.sha} is the first bad commit" in history.git("bisect", "run", result.predicate)
    history.git("checkout", "-q", f"{result.bad.sha}~4")
    assert status() == 125
    history.git("bisect", "reset")
    assert (status(), history.git("status", "--porcelain")) == (1, "")
    history.write({"word": "right"})
    assert status() == 0
