"""The commands and the words in step names that show what a step is for. Earlier entries win."""

from enum import Enum, auto

from firstbad.workflow.steps.publishing_patterns import PUBLISHING_COMMANDS, REPORTING_COMMANDS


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
    "|rebar3|gleam|dart|flutter|cabal|stack|lein|dune|mise|mage|ant|shards|crystal|nimble|xmake|rye|uv|artisan"
    r"|bake|tinygo|wasm-pack|mdbook|(?:x|ci|dev|do|run|build|make|tasks?|manage|setup)\.(?:sh|py)"
)
_TASKS = rf"(?:{_NODE}|(?:{_RUNNERS})\b)"
_JVM = r"(?:mvnw?|gradlew?|sbt)\b"
_PACKAGERS = "pip3?|pipx|poetry|pdm|pipenv|conda|mamba|micromamba|gem|bundle|composer|cargo|go|playwright"
_SYSTEM_PACKAGERS = "apt|apt-get|apk|dnf|yum|brew|choco"
_SCRIPT = r"\.(?:sh|py|[cm]?js|ts|rb)"
_END = r"(?!\S)"


def _words(most: int) -> str:
    return rf"(?: \S+){{0,{most}}}"


_BUILD_TASK = (
    rf"{_TASKS}{_words(4)} (?:build|compile|package|bundle|docs?|rustdoc)(?:[:_-]\S*)?{_END}"
    r"|(?:uv|poetry|docker|mkdocs) build"
)
_COMPILERS = (
    "cmake|ninja|meson|tsc|build|gcc|cc|clang|javac|rustc|sphinx-build|ncc|esbuild|rollup|webpack|tsup|tsdown"
)

# Builds that name no task of the project's own, and the commands that go with them.
PLAIN_BUILDS = (
    _BUILD_TASK,
    rf"(?:{_COMPILERS}|cd|echo|set|export|mkdir|ls|for|done){_END}|build{_SCRIPT}",
    rf"make(?: -\S+| \d+| all| html)*$|{_JVM}(?: -\S+| clean| compile| package| assemble| install)*$",
)

# Matched at the start of a command.
COMMANDS = {
    Role.PUBLISH: PUBLISHING_COMMANDS,
    Role.REPORT: REPORTING_COMMANDS,
    Role.SETUP: (
        rf"(?:{_PACKAGERS}|{_SYSTEM_PACKAGERS}|{_NODE}|uv(?: pip| tool| python)?|rustup(?: \w+)?)(?: -\S+)*"
        rf" (?:install|sync|ci|i|add|update|get|mod|fetch|venv|require){_END}",
        r"mix (?:deps\.get|local\.)|dotnet (?:tool )?restore|(?:dart|flutter) pub get|bundle(?: config.*)?$",
        r"yarn(?: --\S+)*$|venv |virtualenv |corepack |tox .*--notest|nox .*--install-only|composer bin ",
        rf"(?:install|bootstrap|prepare|setup(?!\.py))[\w-]*{_SCRIPT}|configure{_END}",
        r"(?:make|just|task) (?:install|setup)[:_-]\S+$",
    ),
    Role.LINT: (
        rf"(?:ruff|flake8|pylint|mypy|pyright|pyrefly|ty|black|isort|pycodestyle|pyflakes|bandit){_END}",
        rf"(?:eslint|prettier|biome|oxlint|stylelint|staticcheck|gofmt|shellcheck|rubocop|phpstan){_END}",
        rf"(?:standardrb|steep|srb|brakeman|reek|psalm|phpcs|php-cs-fixer|pint|phan|phpmd|ecs|rector|deptrac){_END}",
        rf"(?:basedpyright|pyre|pytype|pydocstyle|docformatter|yapf|vulture|deptry|stubtest|ufmt|zizmor){_END}",
        rf"(?:xo|standard|dprint|knip|attw|tsd|oxfmt|svelte-check|vue-tsc|cspell|gofumpt|goimports|gosec|revive){_END}",
        rf"(?:clang-(?:format|tidy)(?:-\d+)?|cppcheck|rustfmt|taplo|shfmt|stylua|luacheck|perlcritic|vale){_END}",
        r"mix (?:credo|dialyzer|sobelow)|rebar3 (?:dialyzer|xref)|(?:dart|flutter) analyze|rake rubocop",
        r"composer (?:cs|phpcs|psalm|analy[sz]e|normalize)|cargo (?:\+\S+ )?(?:machete|udeps|semver-checks|msrv)",
        rf"(?:codespell|typos|pre-commit|prek){_END}(?! install)|tsc .*--noEmit|cargo (?:\+\S+ )?check",
        rf"(?:{_TASKS}|tox|nox){_words(4)} (?!-)\S*"
        r"(?:lint|fmt|format|type-?check|check-types|clippy|mypy|typing|phpstan)\b",
        rf"{_NODE}(?: run)? tsc{_END}|scan-build",
        rf"go vet|compileall|py_compile|\w*-?lint[\w-]*(?:{_SCRIPT})?{_END}",
    ),
    Role.TEST: (
        rf"(?:pytest|py\.test|unittest|nose2|nosetests|trial|tox|nox|behave|doctest|rspec|phpunit){_END}",
        rf"(?:pest|paratest|simple-phpunit|phpspec|behat|codecept|cucumber|minitest|prove|busted|stestr|ward){_END}",
        rf"(?:tap|tape|uvu|borp|jasmine|qunit|lab|testcafe|pg_prove|molecule){_END}|rebar3 (?:eunit|ct)\b",
        r"(?:bundle exec |appraisal )?rake(?: -\S+| default| ci)*$|ruby .*(?:\brake|_test\.rb|/test_\w+\.rb)$",
        rf"(?:jest|vitest|mocha|ava|karma|ctest|gotestsum|ginkgo|bats){_END}|node .*--test\b|cypress run",
        rf"(?:{_TASKS}|playwright|meson|manage\.py|setup\.py|django(?:-admin)?|rails|zig){_words(6)}"
        rf" (?:\w\S*[:_-])?(?:nex|run|rich|unit|doc|go)?(?:tests?|spec|e2e|coverage)(?:[:_-]\S*)?{_END}",
        rf"(?:npm|pnpm) (?:t|tst|it|cit){_END}|cargo (?:\+\S+ )?t{_END}",
        rf"make{_words(4)} (?:dist)?check{_END}|cargo (?:\+\S+ )?(?:llvm-cov|tarpaulin)|mix coveralls",
        rf"{_JVM}.* \S*(?:[tT]est|verify|check|build){_END}",
        rf"(?:run[_-]?)?tests?(?:[_-][\w-]+)?(?:{_SCRIPT})?{_END}|[\w-]+[_-]tests?{_SCRIPT}",
        rf"node (?:\S*/)?(?:run-)?tests?(?:/\S*|{_SCRIPT})",
    ),
    Role.CHECK: (
        rf"(?:node (?:\S*/)?)?(?:[\w-]+[_-])?(?:check(?!out)|verify|validate)[\w-]*(?:{_SCRIPT})?{_END}",
        rf"{_TASKS}(?: run)? (?:\S+[:_-]|doc|link|spell)?(?:check(?!out)|verify|validate|bench)",
        r"git diff .*--(?:exit-code|quiet)",
        r"licensed status|reuse lint",
        r"twine check|terraform validate|pip3? check|(?:npm|cargo) (?:audit|deny)|pip-audit|govulncheck",
        rf"poetry check|cargo(?: \S+){{1,2}} check{_END}|\S+(?: \S+)* --?(?:check|fail-under\S*){_END}",
        r"valgrind|cibuildwheel|(?:composer|bundle|bundler|mix)[ -](?:hex\.|deps\.)?audit",
        r"cargo (?:\+\S+ )?(?:hack|miri|outdated)",
    ),
    Role.BUILD: (_BUILD_TASK, rf"(?:make|{_COMPILERS})\b|{_JVM}"),
}

# The shell's own checks, and the commands that go with them.
ASSERTIONS = (
    rf"(?:test|\[\[?|[ef]?grep|diff|cmp|false|assert|import|sha\d+sum (?:-c|--check)|exit (?!0$)\S+){_END}"
    r"|from \S+ import"
)
HARMLESS = (
    r"(?:echo|printf|true|:|exit|fi|done|esac|for|case|set|export|cd|pushd|popd|pwd|ls|cat|head|tail|wc|sort|tr|cut|sed"
    rf"|jq|tee|touch|mkdir|cp|mv|rm|ln|chmod|sleep|date|uname|which|command -v|printenv|git (?:status|diff|log)){_END}"
    r"|\S+ (?:(?:--)?version|-v|-VV?)$"
)

# Matched against `owner/name/folder`, in lower case. Most other checks say so in their names.
ACTIONS = {
    Role.TEST: (
        r"cypress-io/github-action|pypa/cibuildwheel|reactivecircus/android-emulator-runner|.*/(?:run-)?tox(?:-action)?$",
        r"julia-actions/julia-runtest|r-lib/actions/check-r-package|php-actions/phpunit|actions-rs/tarpaulin",
        r"google/.*/run_fuzzers",
    ),
    Role.LINT: (
        r"(?!.*(?:setup|install|matcher|cache))[^./][^/]*/.*(?:ruff|flake8|mypy|pyright|black$|isort|codespell|typos|zizmor"
        r"|shellcheck|shfmt|staticcheck|govulncheck|gosec|bandit|clippy|rustfmt|prettier|biome|normalize|rubocop|phpstan|lychee"
        r"|cargo-(?:deny|machete|udeps|semver-checks)|audit|lint(?:er)?-action|vale-action|prek-action|reuse-action)",
        r"pre-commit/action|psf/black|tox-dev/action-pre-commit|[^./][^/]*/(?:super-|mega)linter",
    ),
    Role.BUILD: (
        r"hynek/build-and-inspect-python-package|docker/(?:build-push|bake)-action|pyo3/maturin-action",
        r"goreleaser/goreleaser-action|actions/jekyll-build-pages|ammaraskar/sphinx-action|withastro/action",
    ),
}

# Searched for in a step's name.
NAMES = {
    Role.SETUP: (r"^\W*(?:install|set ?up|prepare|init|cache|restore|download|start|create|configure|get)",),
    Role.LINT: (r"lint|\bformat|\bstyle|\btype ?check|\btypes\b|\btyping\b|\bmypy|\bclippy|\bspell",),
    Role.TEST: (
        r"test(?:s|er|ing|suite)?\b(?<!latest)(?<!attest)|\bspecs?\b|\be2e\b|\bsmoke\b|\bcypress|\bsuite\b",
    ),
    Role.CHECK: (r"\bcheck(?:s|er)?\b(?! ?out)|\bverif[iy]|\bvalidat|\benforce|\bassert|\bbench",),
    Role.BUILD: (r"\bbuild|\bcompile",),
}

# Such a name keeps a step from counting as a check. "Push notification tests" pushes nothing.
PUBLISHING_NAMES = (
    r"^\W*(?:publish|deploy|release|push|ship|upload|send|notify|comment|post|announce)\b"
    r"(?! (?:build|mode|notes?|tests?$|checks?$)\b)(?!(?: (?!to |and |for |on )\S+){1,3} (?:tests?|checks?|lint)$)",
    r"(?:\band|&|\bthen) (?:publish|deploy|push|release|upload)",
)
