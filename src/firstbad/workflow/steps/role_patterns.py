"""The commands and the words in step names that show what a step is for. Earlier entries win."""

from enum import Enum, auto


class Role(Enum):
    PUBLISH = auto()  # Changes the outside world.
    TEST = auto()
    LINT = auto()  # Format and type checks too.
    CHECK = auto()  # It speaks of checking, but may prepare something too.
    BUILD = auto()
    REPORT = auto()  # Sends results somewhere.
    SETUP = auto()
    OTHER = auto()


_NODE = r"(?:npm|pnpm|yarn|bun|deno|vp|turbo|nx|lerna)\b"
_RUNNERS = (
    "make|just|task|rake|hatch|pdm|poe|pixi|invoke|composer|mix|cargo|cross|go|dotnet|swift|bazel(?:isk)?"
)
_TASKS = rf"(?:{_NODE}|(?:{_RUNNERS})\b)"
_JVM = r"(?:mvnw?|gradlew?|sbt)\b"
_PACKAGERS = "pip3?|pipx|poetry|pdm|pipenv|conda|mamba|micromamba|gem|bundle|composer|cargo|go|playwright"
_SYSTEM_PACKAGERS = "apt|apt-get|apk|dnf|yum|brew|choco"
_SCRIPT = r"\.(?:sh|py|[cm]?js|ts|rb)"
_NO_CHECK = r"(?![\w:-]*(?:test|check|lint|build))"
_NO_SUBJECT = r"(?!(?: (?!to |and )\w+)? (?:tests?|checks?)$)"  # "Push notification tests" pushes nothing.
_END = r"(?!\S)"


def _words(most: int) -> str:
    return rf"(?: \S+){{0,{most}}}"


_BUILD_TASK = (
    rf"{_TASKS}{_words(4)} (?:build|compile|docs?)(?:[:_-]\S*)?{_END}|(?:uv|poetry|docker|mkdocs) build"
)
_COMPILERS = "cmake|ninja|meson|tsc|build|gcc|cc|clang|javac|rustc|sphinx-build"

# Builds that name no task of the project's own, and the commands that go with them.
PLAIN_BUILDS = (
    _BUILD_TASK,
    rf"(?:{_COMPILERS}|cd|echo|set|export|mkdir|ls){_END}|build{_SCRIPT}",
    rf"make(?: -\S+| \d+| all| html)*$|{_JVM}(?: -\S+| clean| compile| package| assemble| install)*$",
)

# Matched at the start of a command.
COMMANDS = {
    Role.PUBLISH: (
        rf"(?:{_NODE}|cargo|poetry|uv|flit|hatch|pdm|maturin|changeset|vsce|jsr){_words(3)} publish{_END}",
        r"twine upload|(?:git|docker|podman|buildah|gem|helm|nuget|dotnet nuget)(?: -C \S+)? push",
        r"gh (?:release (?:create|upload|edit|delete)|(?:pr|issue) (?:create|merge|comment|edit))",
        r"docker .*--push|semantic-release|goreleaser release(?!.*--snapshot)",
        r"mkdocs gh-deploy|mike deploy|gh-pages\b|kubectl rollout|terraform apply|pulumi up",
        r"aws s3 (?:sync|cp) (?!s3:)\S+ \S?s3:",
        r"(?:vercel|netlify|firebase|fly|flyctl|wrangler|serverless|cdk|gcloud \w+) deploy",
        rf"{_TASKS}(?: run)? (?:deploy|publish|release|upload){_NO_CHECK}\b",
        rf"{_JVM}.* (?:deploy|publish(?!\w*Local)\w*){_END}",
        rf"(?:deploy|publish|release|upload){_NO_CHECK}[\w-]*(?:{_SCRIPT})?{_END}",
    ),
    Role.REPORT: (r"codecov|coveralls|goveralls|smokeshow|sonar-scanner|cc-test-reporter|.*codecov\.io",),
    Role.LINT: (
        rf"(?:ruff|flake8|pylint|mypy|pyright|pyrefly|ty|black|isort|pycodestyle|pyflakes|bandit){_END}",
        rf"(?:eslint|prettier|biome|oxlint|stylelint|staticcheck|gofmt|shellcheck|rubocop){_END}",
        rf"(?:codespell|typos|pre-commit|prek){_END}(?! install)|tsc .*--noEmit|cargo (?:\+\S+ )?check",
        rf"(?:{_TASKS}|tox|nox){_words(4)} (?!-)\S*(?:lint|fmt|format|type-?check|check-types|clippy|mypy)\b",
        rf"go vet|compileall|py_compile|\w*-?lint[\w-]*(?:{_SCRIPT})?{_END}",
    ),
    Role.SETUP: (
        rf"(?:{_PACKAGERS}|{_SYSTEM_PACKAGERS}|{_NODE}|uv(?: pip| tool| python)?|rustup(?: \w+)?)(?: -\S+)*"
        rf" (?:install|sync|ci|i|add|update|get|mod|fetch|venv){_END}",
        r"yarn(?: --\S+)*$|venv |virtualenv |corepack |tox .*--notest|nox .*--install-only",
    ),
    Role.TEST: (
        rf"(?:pytest|py\.test|unittest|nose2|nosetests|trial|tox|nox|behave|doctest|rspec|phpunit){_END}",
        rf"(?:jest|vitest|mocha|ava|karma|ctest|gotestsum|ginkgo|bats){_END}|node .*--test\b|cypress run",
        rf"(?:{_TASKS}|playwright|meson|manage\.py|setup\.py|django(?:-admin)?|rails|zig){_words(6)}"
        rf" (?:\w\S*[:_-])?(?:nex|run|rich|unit|doc|go)?(?:tests?|spec|e2e|coverage)(?:[:_-]\S*)?{_END}",
        rf"make{_words(4)} check{_END}|cargo (?:\+\S+ )?(?:llvm-cov|tarpaulin)",
        rf"{_JVM}.* \S*(?:[tT]est|verify|check|build){_END}",
        rf"(?:run[_-]?)?tests?(?:[_-][\w-]+)?(?:{_SCRIPT})?{_END}|[\w-]+[_-]tests?{_SCRIPT}",
        rf"node (?:\S*/)?(?:run-)?tests?(?:/\S*|{_SCRIPT})",
    ),
    Role.BUILD: (_BUILD_TASK, rf"(?:make|{_COMPILERS})\b|{_JVM}"),
    Role.CHECK: (
        rf"(?:node )?(?:check|verify|validate)[\w-]*(?:{_SCRIPT})?{_END}",
        rf"{_TASKS}(?: run)? check|git diff .*--exit-code",
    ),
}

# Searched for in a step's name.
NAMES = {
    Role.SETUP: (r"^\W*(?:install|set ?up|prepare|init|cache|restore|download|start|create|configure|get)",),
    Role.REPORT: (rf"^\W*(?:upload|send|notify|comment)\b{_NO_SUBJECT}|codecov|coveralls",),
    Role.PUBLISH: (
        rf"^\W*(?:publish|deploy|release|push|ship)\b(?! (?:build|mode|tests?|checks?)\b){_NO_SUBJECT}",
        r"(?:\band|&|\bthen) (?:publish|deploy|push|release)",
    ),
    Role.LINT: (r"lint|\bformat|\bstyle|\btype[ -]?check|\btypes\b|\btyping\b|\bmypy|\bclippy|\bspell",),
    Role.TEST: (r"test(?:s|ing|suite)?\b(?<!latest)(?<!attest)|\bspecs?\b|\be2e\b|\bsmoke\b|\bcypress",),
    Role.CHECK: (r"\bchecks?\b(?! ?out)|\bverify|\bvalidate|\benforce",),
    Role.BUILD: (r"\bbuild|\bcompile",),
}

# Words in front of the program that does the work.
PREFIXES = (
    r"[A-Za-z_]\w*=(?:\"[^\"]*\"|'[^']*'|\S*)",
    r"sudo|env|time|exec|then|do|else|if|!|npx|bunx|uvx|xvfb-run|timeout \S+|python[\d.]*|py|bash|sh",
    r"(?:uv|poetry|pipenv|pipx|coverage|conda|micromamba) run|(?:pnpm|npm|yarn|bundle) (?:exec|dlx)",
    r"--(?:python|group|extra|with|package|project|source|name) \S+|-[Wn] \S+|-\S+",
)
