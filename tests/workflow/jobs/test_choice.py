import pytest

from firstbad.request import WorkflowCheck
from firstbad.workflow.jobs.choice import choose_leg, choose_steps
from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.legs import all_legs
from firstbad.workflow.steps.other_version import matching_range
from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.syntax.model import StepDefinition
from tests.support.workflows import CI, composite, job, jobs, parsed

LONG = "x" * 95
NAMED = jobs(f"""
    templated:
      name: Py ${{{{ matrix.py }}}} for ${{{{ github.event.number }}}}
      strategy: {{matrix: {{py: [3.9, 3.10]}}}}
      steps: [run: make]
    plain:
      name: Unit
      strategy: {{matrix: {{db: [{{name: pg}}, {{name: my}}], include: [{{unseen: 1}}]}}}}
      steps: [run: make]
    long:
      strategy: {{matrix: {{a: [a{LONG}, b{LONG}]}}}}
      steps: [run: make]
    computed:
      needs: plain
      strategy: {{matrix: "${{{{ fromJSON(needs.plain.outputs.all) }}}}"}}
      steps: [run: make]
    caller: {{name: Outer, uses: ./.github/workflows/called.yml, with: {{what: fast}}}}
    invalid: {{strategy: {{matrix: "${{{{ 1 +"}}, steps: [run: make]}}
    """)
CALLED = {".github/workflows/called.yml": jobs("inner: {name: 'Is ${{ inputs.what }}', steps: [run: make]}")}


def choose(text, files=None, **names):
    workflow, check = parsed(text, files), WorkflowCheck(CI, **names)
    leg = choose_leg(all_legs(workflow, run_scope(workflow, "Linux", {}, {})), check, "Linux")
    return leg, choose_steps(leg, check, None)


@pytest.mark.parametrize(
    ("name", "key", "matrix"),
    [
        ("Py 3.1 for 77", "templated", {"py": 3.1}),
        ("Unit (my)", "plain", {"db": {"name": "my"}, "unseen": 1}),
        ("unit", "plain", {"db": {"name": "pg"}, "unseen": 1}),
        (f"long (b{LONG}"[:97] + "...", "long", {"a": f"b{LONG}"}),
        ("computed (any, thing)", "computed", {}),
        ("Outer / Is fast", "caller/inner", {}),
        ("caller", "caller/inner", {}),
    ],
)
def test_job_names_lead_back_to_their_leg(name, key, matrix):
    leg, _ = choose(NAMED, CALLED, job=name)
    assert (leg.key, leg.matrix) == (key, matrix)


def test_matrix_values_are_given_as_they_are_written():
    assert choose(NAMED, CALLED, matrix={"py": "3.10"})[0].matrix == {"py": 3.1}
    assert choose(NAMED, CALLED, matrix={"db.name": "my"})[0].name == "Unit (my)"


def test_a_workflow_that_calls_itself_is_refused_by_the_limit():
    assert "limit of 10" in choose(jobs(f"loop: {{uses: ./{CI}}}"))[0].error.cause


STEPS = job(
    """
    - uses: actions/checkout@v4
    - run: |
        tox -e ${{ matrix.py }}
        echo done
    - {name: "Shard ${{ steps.a.outputs.n }} of ${{ env.ALL }}", run: pytest, id: shard}
    - {name: Test, run: pytest, if: runner.os == 'Windows'}
    - {name: Test, run: pytest}
    - {name: Test, run: pytest}
    """,
    "strategy: {matrix: {py: [py312]}}",
)


@pytest.mark.parametrize(
    ("name", "occurrence", "index"),
    [
        ("Run actions/checkout@v4", 0, 0),
        ("Run tox -e py312", 0, 1),
        ("tox -e py312", 0, 1),
        ("Shard 2 of 4", 0, 2),
        ("shard", 0, 2),
        ("Test", 0, 4),
        ("Test", 2, 5),
        ("Test (3)", 0, 5),
    ],
)
def test_step_names_lead_back_to_their_step(name, occurrence, index):
    assert choose(STEPS, step=name, step_occurrence=occurrence)[1].last == index


def test_the_default_is_a_usual_leg_of_the_job_that_tests():
    text = jobs("""
        lint: {runs-on: ubuntu-latest, steps: [run: ruff check]}
        e2e-tests: {runs-on: ubuntu-latest, steps: [run: npx playwright test]}
        build:
          runs-on: ${{ matrix.os }}
          strategy: {matrix: {os: [macos-14, ubuntu-latest], py: [pypy3.10, "3.12"]}}
          steps: [run: pytest]
        done: {needs: build, if: always(), steps: [run: exit 0]}
        """)
    assert choose(text)[0].name == choose(text, job="done")[0].name == "build (ubuntu-latest, 3.12)"


@pytest.mark.parametrize(
    ("steps", "last"),
    [
        ("[run: npm ci, run: npm test, run: npm run build, run: ./ship-it]", 2),
        ("[run: npm ci, run: npm run lint, run: ./ci.sh, run: npm publish]", 2),
        ("[run: make test, run: make -j 4, run: make ship]", 1),
        ("[run: pytest, {name: Announce the build, run: ./tell}]", 0),
        ("[run: pytest, run: npm run build && ./away]", 0),
        ("[run: pytest, run: codecov, run: mypy .]", 2),
        ("[run: make, run: ./go, {run: ./tidy, if: always()}]", 1),
        ("[run: pytest, {run: mypy ., continue-on-error: true}]", 0),
        ("[run: npm run lint, uses: ./suite, run: echo done]", 1),
        ("[uses: actions/setup-node@v4, {uses: nick-fields/retry@v3, with: {command: npm test}}]", 1),
    ],
)
def test_the_search_for_the_failed_step_ends_at_the_last_check(steps, last):
    assert choose(job(steps), {"suite/action.yml": composite("- run: jest")})[1].last == last


@pytest.mark.parametrize(
    ("steps", "index"),
    [("[run: npm ci, run: eslint ., run: npm test, run: npm run e2e]", 2), ("[run: npm ci, run: make]", 2)],
)
def test_a_command_takes_the_place_of_the_first_test_or_follows_the_build(steps, index):
    step_range = choose(job(steps), command="mine")[1]
    assert (step_range.last, step_range.steps[index].run) == (index, "mine")


@pytest.mark.parametrize(
    ("old", "scripts"),
    [
        ("[run: ./a, run: ./b -q, run: ./away]", ["./a", "./b -q"]),
        ("[run: ./b -q, run: ./gone]", ["./b -q"]),
        ("[run: ./a, run: ./away]", ["./a", "true"]),
        ("[run: ./a, run: ./away, run: ./b -q]", ["./a", "true"]),
    ],
)
def test_another_version_of_the_job_never_runs_what_follows_the_failed_step(old, scripts):
    new = choose(job("[run: ./a, run: ./b -v, run: ./away]"), step="./b -v")[1]
    step_range = matching_range(new, choose(job(old))[1], None)
    assert [step.run for step in step_range.steps[: step_range.last + 1]] == scripts


def test_a_long_step_name_is_cut_and_still_names_its_step():
    text = job(f"[run: pytest {LONG * 9}, run: pytest]")
    label = choose(text)[1].labels[0]
    assert (len(label), choose(text, step=label)[1].last) == (200, 0)


ROLES = {
    Role.TEST: [
        "uv run --group dev coverage run -m pytest -q",
        "cd a && RUST_LOG=1 cargo +nightly nextest run",
        "./mvnw -B verify",
        "pnpm run test:unit",
        "python manage.py test",
        "bash scripts/test.sh",
        "cargo test --release",
    ],
    Role.LINT: [
        "python -m mypy src",
        "npx tsc --noEmit",
        "make lint",
        "go vet ./...",
        "cargo clippy --tests",
    ],
    Role.SETUP: [
        "pip install pytest ruff",
        "sudo apt-get -y install x",
        "yarn --immutable",
        "uv sync --group test",
    ],
    Role.BUILD: ["make -j4", "npm run build", "cargo build --release", "python -m build"],
    Role.PUBLISH: [
        "python -m twine upload dist/*",
        "make && git push",
        "./scripts/deploy.sh",
        "npm run release",
    ],
    Role.REPORT: ["bash <(curl -s https://codecov.io/bash)", "coveralls"],
    Role.OTHER: [
        "test -f x",
        "echo npm publish",
        "cargo publish --dry-run",
        "pytest --version",
        "# pytest",
        "docs/",
    ],
}


@pytest.mark.parametrize(
    ("role", "script"), [(role, line) for role, lines in ROLES.items() for line in lines]
)
def test_commands_show_what_a_step_is_for(role, script):
    assert role_of(StepDefinition({"run": script})) is role
