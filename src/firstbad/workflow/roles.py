"""Guesses what a step is for, from its commands first and its name second."""

import re
from enum import Enum, auto
from functools import lru_cache

from firstbad.workflow.model import Step


class Role(Enum):
    PUBLISH = auto()  # Changes the outside world.
    TEST = auto()
    LINT = auto()  # Format and type checks too.
    CHECK = auto()  # Its name speaks of checking, but it may prepare something too.
    BUILD = auto()
    REPORT = auto()  # Sends results somewhere.
    SETUP = auto()
    OTHER = auto()


CHECKS = (Role.TEST, Role.LINT, Role.CHECK)
_NODE = r"(?:npm|pnpm|yarn|bun|deno|vp|turbo|nx|lerna)\b"
_TASKS = (
    rf"(?:{_NODE}|make|just|task|rake|hatch|pdm|poe|pixi|invoke|composer|mix|cargo|go|dotnet|swift|bazel\w*)"
)
_JVM = r"(?:mvnw?|gradlew?|sbt)\b"
_COMMANDS = {
    role: re.compile(pattern)
    for role, pattern in {
        Role.PUBLISH: (
            rf"(?:{_NODE}|cargo|poetry|uv|flit|hatch|pdm|maturin|changeset|vsce|jsr)(?: \S+){{0,3}} publish(?!\S)"
            r"|twine upload|(?:git|docker|podman|buildah|gem|helm|nuget|dotnet nuget)(?: -C \S+)? push"
            r"|docker .*--push|gh (?:release (?:create|upload|edit|delete)|(?:pr|issue) (?:create|merge|comment|edit))"
            r"|semantic-release|goreleaser release(?!.*--snapshot)|mkdocs gh-deploy|mike deploy|gh-pages\b"
            r"|kubectl (?:apply|rollout)|terraform apply|pulumi up|aws s3 (?:sync|cp) [^s]\S* s3:"
            r"|(?:vercel|netlify|firebase|fly|flyctl|wrangler|serverless|cdk|gcloud \w+) deploy"
            rf"|{_TASKS}(?: run)? (?:deploy|publish|release|upload)(?![\w:-]*(?:test|check|lint|build))\b"
            rf"|{_JVM}.* (?:deploy|publish(?!\w*Local)\w*)(?!\S)"
            r"|(?:deploy|publish|release|upload)(?![\w-]*(?:test|check|lint|build))[\w-]*\.(?:sh|py|m?js)\b"
        ),
        Role.REPORT: r"codecov|coveralls|goveralls|smokeshow|sonar-scanner|cc-test-reporter|.*codecov\.io",
        Role.LINT: (
            r"(?:ruff|flake8|pylint|mypy|pyright|pyrefly|ty|black|isort|pycodestyle|pyflakes|codespell|bandit|eslint"
            r"|prettier|biome|oxlint|stylelint|golangci-lint|staticcheck|gofmt|shellcheck|rubocop|yamllint"
            r"|pre-commit|prek|typos|actionlint)(?!\S)(?! install)|tsc .*--noEmit"
            rf"|(?:{_TASKS}|tox|nox)(?: \S+){{0,4}} \S*(?:lint|fmt|format|type-?check|check-types|clippy|vet|mypy)\b"
            r"|cargo (?:\+\S+ )?check|\S*lint[\w-]*(?:\.(?:sh|py|m?js))?(?!\S)"
        ),
        Role.SETUP: (
            r"(?:pip3?|pipx|uv(?: pip| tool| python)?|poetry|pdm|pipenv|conda|mamba|micromamba|apt(?:-get)?|apk|dnf"
            rf"|yum|brew|choco|gem|bundle|composer|rustup(?: \w+)?|cargo|go|playwright|{_NODE})(?: -\S+)*"
            r" (?:install|sync|ci|i|add|update|get|mod|fetch|venv)(?!\S)|yarn(?: --\S+)*$|venv |virtualenv |corepack "
            r"|tox .*--notest|nox .*--install-only"
        ),
        Role.TEST: (
            r"(?:pytest|py\.test|unittest|nose2|nosetests|trial|tox|nox|jest|vitest|mocha|ava|karma|rspec|phpunit"
            r"|ctest|gotestsum|ginkgo|bats|behave|doctest)(?!\S)|node .*--test\b|cypress run"
            rf"|(?:{_TASKS}|playwright|meson|manage\.py|setup\.py|django(?:-admin)?|rails|zig)(?: \S+){{0,6}}"
            r" (?:\S*[:_-])?(?:next|run)?(?:tests?|spec|e2e|coverage)(?:[:_-]\S*)?(?!\S)|make(?: \S+){0,4} check(?!\S)"
            rf"|{_JVM}.* :?(?:\w*[tT]est|verify|check|build)\b|cargo (?:\+\S+ )?(?:llvm-cov|tarpaulin)"
            r"|(?:run[_-]?)?tests?(?:[_-][\w-]+)?(?:\.(?:sh|py|m?js))?(?!\S)|[\w-]+_tests?\.(?:sh|py|m?js)"
        ),
        Role.BUILD: (
            rf"{_TASKS}(?: \S+){{0,4}} (?:build|compile|doc|docs)(?:[:_-]\S*)?(?!\S)|(?:uv|poetry|docker|mkdocs) build"
            rf"|(?:make|cmake|ninja|meson|tsc|build|gcc|cc|clang|javac|rustc|sphinx-build|compileall)\b|{_JVM}"
        ),
    }.items()
}
_NAMES = {
    role: re.compile(pattern)
    for role, pattern in {
        Role.SETUP: r"^(?:\W*)(?:install|set ?up|prepare|init|cache|restore|download|start|create|configure|get)",
        Role.REPORT: r"\b(?:upload|codecov|coveralls|notify|slack|comment)|^(?:send|post|store|save|archive)\b",
        Role.PUBLISH: r"^\W*(?:publish|deploy|release|push|ship|tag)\b(?! (?:build|mode|tests?)\b)|\band (?:publish|deploy|push)",
        Role.LINT: r"lint|\bformat|\bstyle|\btype[ -]?check|\btypes\b|\btyping\b|\bmypy|\bclippy|\bspell",
        Role.TEST: r"test(?:s|ing|suite)?\b(?<!latest)(?<!attest)|\bspecs?\b|\be2e\b|\bsmoke\b|\bcypress",
        Role.CHECK: r"\bchecks?\b(?! ?out)|\bverify|\bvalidate",
        Role.BUILD: r"\bbuild|\bcompile",
    }.items()
}
_PREFIX = re.compile(
    r"(?:(?:[A-Za-z_]\w*=(?:\"[^\"]*\"|'[^']*'|\S*)|sudo|env|time|exec|then|do|else|if|!|npx|bunx|uvx|xvfb-run|timeout \S+"
    r"|(?:uv|poetry|pipenv|pdm|pipx|coverage|conda|micromamba) run|(?:pnpm|npm|yarn|bundle) (?:exec|dlx)"
    r"|python[\d.]*|py|bash|sh|--(?:python|group|extra|with|package|project|source|name)[ =]\S+|-[Wn] \S+|-\S+) )*"
)
_EXPRESSION = re.compile(r"\$\{\{.{0,300}?\}\}", re.DOTALL)


def commands(script: str) -> list[str]:
    """Each simple command, from the name of the program that does the work."""
    text = _EXPRESSION.sub("X", script).replace("\\\n", " ")
    found = []
    for part in re.split(r"\n|&&|\|\||[;|]", re.sub(r"(?m)(?:^|\s)#.*", "", text)):
        command = " ".join(part[:400].strip(" \t(){}").split()) + " "
        prefix = _PREFIX.match(command)
        program, _, rest = command[prefix.end() if prefix else 0 :].partition(" ")
        if program and program != "test":  # The shell's own `test` is no test suite.
            found.append(f"{program.rpartition('/')[2]} {rest}".strip())
    return found


@lru_cache(maxsize=1024)
def command_roles(script: str) -> frozenset[Role]:
    found = set()
    for command in commands(script):
        if not re.search(r" (?:--dry-run|--version|--help|version)$| --dry-run ", command):
            found.add(next((role for role, known in _COMMANDS.items() if known.match(command)), Role.OTHER))
    return frozenset(found)


def role_of(step: Step) -> Role:
    done = command_roles("\n".join(each.run for each in (step, *step.inner_steps)))
    name = step.text("name").lower() or re.sub(
        r"[-_/.]", " ", step.action.rpartition("/")[2] or step.id.lower()
    )
    named = next((role for role, words in _NAMES.items() if words.search(name[:200])), Role.OTHER)
    if Role.TEST in done and named not in (Role.PUBLISH, Role.LINT):
        return Role.TEST
    if named is Role.PUBLISH or Role.PUBLISH in done:
        return Role.PUBLISH
    if Role.LINT in done:
        return Role.LINT
    if named is Role.REPORT or (Role.REPORT in done and named is not Role.TEST):
        return Role.REPORT
    if named is not Role.OTHER and done != {Role.SETUP}:
        return named
    if any(re.match(r"(?:check|verify|validate)[\w-]*(?:\.\w+)?(?!\S)", line) for line in commands(step.run)):
        return Role.CHECK
    return next((role for role in (Role.BUILD, Role.SETUP) if role in done), Role.OTHER)


def only_checks(step: Step) -> bool:
    """Whether the steps after it are sure to work the same when it fails."""
    return role_of(step) in (Role.TEST, Role.LINT) and not command_roles(step.run) & {Role.SETUP, Role.BUILD}


def publishing_command(script: str) -> str | None:
    return next((command for command in commands(script) if Role.PUBLISH in command_roles(command)), None)
