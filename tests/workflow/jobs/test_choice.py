import pytest

from tests.support.workflows import choose, job, jobs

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
    ("steps", "index"),
    [("[run: npm ci, run: eslint ., run: npm test, run: npm run e2e]", 2), ("[run: npm ci, run: make]", 2)],
)
def test_a_command_takes_the_place_of_the_first_test_or_follows_the_build(steps, index):
    step_range = choose(job(steps), command="mine")[1]
    assert (step_range.last, step_range.steps[index].run) == (index, "mine")


def test_a_long_step_name_is_cut_and_still_names_its_step():
    text = job(f"[run: pytest {LONG * 9}, run: pytest]")
    label = choose(text)[1].labels[0]
    assert (len(label), choose(text, step=label)[1].last) == (200, 0)


def test_the_default_leg_is_not_a_cross_build():
    matrix = "strategy: {matrix: {target: [aarch64-unknown-linux-gnu, x86_64-unknown-linux-gnu]}}"
    text = jobs(f"test: {{runs-on: ubuntu-latest, {matrix}, steps: [run: cargo test]}}")
    assert choose(text)[0].matrix == {"target": "x86_64-unknown-linux-gnu"}


def test_the_default_leg_has_a_php_that_needs_no_root():
    steps = "[{uses: shivammathur/setup-php@v2, with: {php-version: '${{ matrix.php }}'}}, run: phpunit]"
    workflow = job(steps, "strategy: {matrix: {php: ['7.2', '8.1', '8.4', '8.5']}}")
    assert choose(workflow)[0].matrix == {"php": "8.4"}
    assert choose(workflow.replace(", '8.4', '8.5'", ""))[0].matrix == {"php": "8.1"}


def test_the_default_is_the_job_called_test_on_a_leg_that_must_pass():
    text = jobs("""
        test-msrv: {runs-on: ubuntu-latest, steps: [run: cargo test]}
        test-features: {runs-on: ubuntu-latest, steps: [run: cargo test]}
        test: {runs-on: ubuntu-latest, strategy: {matrix: {experimental: [true, false]}}, steps: [run: cargo test]}
        """)
    assert choose(text)[0].name == "test (false)"


def test_the_default_job_is_known_by_the_task_that_its_caller_gives_it():
    called = jobs(
        "prepare: {steps: [run: echo a]}\n"
        "script: {name: '${{ inputs.browser }}', steps: [run: 'npm run ${{ inputs.task }}']}"
    )
    text = jobs("""
        test-browser: {steps: [run: npm test]}
        style: {uses: ./.github/workflows/npm.yml, with: {task: lint}}
        node: {uses: ./.github/workflows/npm.yml, with: {task: test}}
        """)
    files = {".github/workflows/npm.yml": called}
    assert (choose(text, files)[0].key, choose(text, files, job="style")[0].key) == (
        "node/script",
        "style/script",
    )
