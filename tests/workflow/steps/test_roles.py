import pytest

from firstbad.workflow.steps.roles import Role, role_of
from firstbad.workflow.syntax.model import StepDefinition

ROLES = {
    Role.TEST: [
        "uv run --group dev coverage run -m pytest -q",
        "cd a && RUST_LOG=1 cargo +nightly nextest run",
        "./mvnw -B verify",
        "pnpm run test:unit",
        "npm t",
        "python manage.py test",
        "bash scripts/test.sh",
        "cargo test --release",
        "pnpm vitest --coverage",
        "hatch run pytest",
        ".venv/bin/python -m pytest",
        "cross-env CI=1 nyc mocha",
        "mix coveralls",
        "script/test",
        "make distcheck",
        "wasm-pack test --node",
        "./x.py test",
    ],
    Role.LINT: [
        "python -m mypy src",
        "npx tsc --noEmit",
        "make lint",
        "npm run tsc",
        "go vet ./...",
        "cargo clippy --tests",
        "vendor/bin/php-cs-fixer fix --diff --dry-run",
        "clang-format-18 --dry-run -Werror a.c",
    ],
    Role.SETUP: [
        "pip install pytest ruff",
        "sudo apt-get -y install x",
        "yarn --immutable",
        "composer bin phpstan update",
        "uv sync --group test",
        "make install-lint",
    ],
    Role.CHECK: ["make linkcheck", "terraform fmt -check"],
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
        "/usr/bin/test -f x",
        "./rollout.sh test",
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


def test_an_action_that_is_told_to_test_is_a_test():
    assert role_of(StepDefinition({"uses": "acme/meson-build@v1", "with": {"action": "test"}})) is Role.TEST


def test_a_linters_action_lints_whatever_the_step_is_called_unless_it_only_installs():
    step = {"name": "Install golangci-lint", "uses": "golangci/golangci-lint-action@v9"}
    assert role_of(StepDefinition(step)) is Role.LINT
    assert role_of(StepDefinition({**step, "with": {"install-only": True}})) is Role.SETUP
