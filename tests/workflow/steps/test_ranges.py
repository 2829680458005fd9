import pytest

from tests.support.workflows import choose, composite, job


@pytest.mark.parametrize(
    ("steps", "last"),
    [
        ("[run: npm ci, run: npm test, run: npm run build, run: ./ship-it]", 2),
        ("[run: npm ci, run: npm run lint, run: ./ci.sh, run: npm publish]", 1),
        ("[run: make test, run: make -j 4, run: make ship]", 1),
        ("[run: pytest, {name: Announce the build, run: ./tell}]", 0),
        ("[run: pytest, run: npm run build && ./away]", 0),
        ("[run: npm ci, run: ./do, run: make docker-push]", -1),
        ("[uses: actions/checkout@v4, uses: acme/thing@v1]", -1),
        ("[{name: Deploy to the test server, run: ./do}]", -1),
        ("[run: ./do, run: grep -q ok out, run: touch sent]", 1),
        ("[run: pytest, uses: astral-sh/ruff-action@v3, uses: acme/thing@v1]", 1),
        ("[run: pytest, run: npm publish, run: ./tell, {name: Smoke test, run: ./try}]", 0),
        ("[run: pytest, {name: Deploy, run: ./do}, {name: Smoke test, run: ./try}]", 0),
        ("[run: npm ci, run: docker push a, run: npm test]", 2),
        ("[run: pytest, run: codecov, run: mypy .]", 2),
        ("[run: make, run: ./go, {run: ./tidy, if: always()}]", 0),
        ("[run: pytest, {run: mypy ., continue-on-error: true}]", 0),
        ("[run: npm run lint, uses: ./suite, run: echo done]", 1),
        ("[uses: actions/setup-node@v4, {uses: nick-fields/retry@v3, with: {command: npm test}}]", 1),
    ],
)
def test_the_search_for_the_failed_step_ends_at_the_last_check(steps, last):
    assert choose(job(steps), {"suite/action.yml": composite("- run: jest")})[1].last == last


def test_a_command_in_the_matrix_counts():
    workflow = job("[run: '${{ matrix.line }}', run: ./do]", "strategy: {matrix: {line: [npm test]}}")
    assert choose(workflow)[1].last == 0


def test_a_given_command_follows_the_install_and_no_unknown_step():
    step_range = choose(job("[run: echo hi, run: npm ci, run: ./do, run: ./away]"), command="mine")[1]
    assert [step.run for step in step_range.steps[: step_range.last + 1]] == ["echo hi", "npm ci", "mine"]
