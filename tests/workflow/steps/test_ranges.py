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
        ("[run: pytest, run: codecov, run: mypy .]", 2),
        ("[run: make, run: ./go, {run: ./tidy, if: always()}]", 0),
        ("[run: pytest, {run: mypy ., continue-on-error: true}]", 0),
        ("[run: npm run lint, uses: ./suite, run: echo done]", 1),
        ("[uses: actions/setup-node@v4, {uses: nick-fields/retry@v3, with: {command: npm test}}]", 1),
    ],
)
def test_the_search_for_the_failed_step_ends_at_the_last_check(steps, last):
    assert choose(job(steps), {"suite/action.yml": composite("- run: jest")})[1].last == last
