"""Splits a step's script into simple commands. It reads as much of the shell as it takes to tell what is called."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

_LONGEST = 2000  # Characters of one command that are looked at.
_MAX_DEPTH = 3  # Of `sh -c` and `$(...)`.
_EXPRESSION = re.compile(r"\$\{\{.{0,300}?\}\}", re.DOTALL)
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-? ?['\"\\]?([A-Za-z_]\w*)")
_READS_SCRIPT = re.compile(r"(?:^|[\s|])(?:ba|z)?sh\b(?! +[\w./]+)")
# The innermost ones. Other brackets may stand inside, in pairs.
_SUBSTITUTION = re.compile(r"[$<]\((?!\()((?>(?:[^()]|(?<![$<])\([^()]{0,200}\)){0,2000}))\)")
_BACKTICKS = re.compile(r"'[^'\n]*'|\\.|(?<!\S)#.*|`([^`\n]+)`")
_TOKEN = re.compile(
    r"""'[^']*'|"(?:[^"\\]|\\.){0,2000}"|\\.|(?P<comment>(?<!\S)#[^\n]*)|(?P<end>\n|&&|\|\||[;|]|(?<=\s)&(?=\s))""",
    re.DOTALL,
)
_QUOTED = r"""(?:"([^"]*)"|'([^']*)')"""
_INLINE_SCRIPT = re.compile(rf"(?:\b(?:ba|z)?sh(?: -\w+)* -\w*c|^eval) {_QUOTED}")
TIMEOUT = r"timeout(?: (?:-[ks]|--kill-after|--signal) \S+| -\S+){0,4} \S+"
_SHELL_WORDS = (
    r"[A-Za-z_]\w*\+?=\(.*",  # An array.
    r"[A-Za-z_]\w*=(?:\"[^\"]*\"|'[^']*'|\S*)",
    r"then|do|else|if|elif|while|until|!|time|exec|nohup|(?:/usr/bin/)?env|command(?! -)",
    rf"{TIMEOUT}|[^\s()]+\)",
)
_OPTIONS = r"(?: (?:--(?:filter|dir|directory|project|prefix|cwd|env)|-[CFe]|workspace) \S+| -\S+){0,8}"
_LAUNCHERS = (
    r"""(?:[^\s=]*/)?(?:sudo|xargs|npx|bunx|uvx|xvfb-run|python[\d.]*|py|bash|sh|cross-env|nyc|c8)(?:\.exe)?["']?""",
    r"source|\.|nice|stdbuf|retry|dotenv(?: -e \S+)*(?: run)?",
    r"""["']?(?:\$\{?\w+\}?|X)["']?(?= -m )""",  # An interpreter in a variable.
    rf"(?:[^\s=]*/)?(?:uv(?: tool)?|poetry|pipenv|pipx|coverage|conda|micromamba){_OPTIONS} run",
    rf"(?:pnpm|npm|yarn|bundle|lerna|composer(?: global)?|asdf|rbenv|pyenv|cabal|stack|opam){_OPTIONS} (?:exec|dlx)",
    rf"pnpx|(?:npm|bun){_OPTIONS} x|pixi exec|mise (?:exec|x)(?: \S+){{0,8}}? --|rustup run \S+|dotnet tool run",
    r"nix (?:develop|shell)(?: \S+){0,8}? (?:-c|--command)|(?:devbox|doppler|op) run|php(?: -d ?\S+)*",
    r"--(?:python|(?:only-|no-)?group|extra|with(?:-requirements|-editable)?|package|project|directory|source|name"
    r"|from|spec|env-file|index|reporter) \S+",
    r"""(?:-s |--server-args[ =])(?:"[^"]*"|'[^']*')|-[WnI] \S+|-\S+|\d[\d.]*""",
)
# These run a task of the project, or with no task of that name a program that it has installed.
_TASK_OR_PROGRAM = re.compile(
    rf"(?:(?:pnpm|yarn|bun){_OPTIONS}(?: run)? |(?:hatch|pdm|pixi|rye){_OPTIONS} run{_OPTIONS} (?:[\w.-]+:)?)"
    r"([\w.-]+(?: .*)?)"
)
_VERSION_OR_SUFFIX = re.compile(r"(?<=\w)(?:@\S+|==\S+|\.exe|\.cmd|\.phar)$")
_WORD = r"""(?:"[^"]*"|'[^']*'|[^\s"'])+"""
_SWITCHES = (
    r"-[ditTP]+|--(?:rm|init|privileged|interactive|tty|detach|read-only|no-deps|no-TTY|build|service-ports)"
)
_IN_CONTAINER = re.compile(
    r"(?:docker|podman|nerdctl|docker-compose)(?: (?:container|compose|-[fp] \S+))* (?:run|exec)"
    rf"(?P<options>(?>(?: (?>(?:{_SWITCHES})(?!\S)|--?[\w-]+[= ]{_WORD}))*))"
    rf" (?P<image>{_WORD})(?P<rest>.*)"
)
# `go run host/owner/tool/v2@latest` and `deno run npm:tool` start a program that is named by its package.
_FROM_PACKAGE = re.compile(
    r"(?:go (?:run|tool)|deno (?:run|x)|nix run)(?: -\S+)* (?:\S*?[/:#])??([\w.-]+)(?:/v\d+)?(?:@\S+)?((?: .*)?)"
)
_BEFORE_PROGRAM = re.compile(f"(?:(?:{'|'.join(_SHELL_WORDS)}) )*")
_BEFORE_WORK = re.compile(f"(?:(?:{'|'.join((*_SHELL_WORDS, *_LAUNCHERS))}) )*")


@lru_cache(maxsize=1024)
def commands(script: str) -> Sequence[str]:
    """Each simple command, from the name of the program that does the work: `pytest` in `uv run pytest`."""
    parts = (command.partition(" ") for command in commands_with_paths(script))
    named = ((_program_name(path), rest) for path, _, rest in parts)
    return [f"{name} {rest}".strip() for name, rest in named if name]


def _program_name(path: str) -> str:
    folder, _, name = path.rpartition("/")
    is_own_test = name == "test" and folder and not path.startswith("/")  # `script/test` is not the shell's.
    return "test.sh" if is_own_test else _VERSION_OR_SUFFIX.sub("", name)


def as_program(command: str) -> str:
    """`vitest run` for `pnpm vitest run`: what a task runner starts when it has no such task."""
    found = _TASK_OR_PROGRAM.fullmatch(command)
    return next(iter(commands(found[1])), "") if found else ""


def commands_with_paths(script: str) -> list[str]:
    """The same, with each program as it is written."""
    return _after(_BEFORE_WORK, script)


def started_commands(script: str) -> list[str]:
    """Each simple command, from the program that the shell starts: `uv` in `uv run pytest`."""
    return _after(_BEFORE_PROGRAM, script)


def _after(prefix: re.Pattern[str], script: str) -> list[str]:
    parts = (prefix.sub("", f"{command} ", count=1).partition(" ") for command in _simple_commands(script))
    return [f"{name} {rest}".strip() for program, _, rest in parts if (name := program.strip("\"'"))]


@lru_cache(maxsize=1024)
def _simple_commands(script: str) -> tuple[str, ...]:
    return tuple(_split(without_here_documents(_EXPRESSION.sub("X", script)), _MAX_DEPTH))


def without_here_documents(script: str) -> str:
    """Also without lines of comment, and with continued lines joined."""
    lines = re.sub(r"\r\n?", "\n", script).replace("\\\n", " ").split("\n")
    last_place = {line.strip(): at for at, line in enumerate(lines)}
    kept, end = [], None
    for at, line in enumerate(lines):
        if end:
            end = None if line.strip() == end else end
        elif not line.lstrip().startswith("#"):
            kept.append(line)
            found = _HERE_DOCUMENT.search(line)
            # `echo "notes<<END" >> $GITHUB_OUTPUT` starts none.
            if found and last_place.get(found[1], 0) > at and not _READS_SCRIPT.search(line):
                end = found[1]
    return "\n".join(kept)


def _split(text: str, depth: int) -> Iterator[str]:
    text = _BACKTICKS.sub(lambda found: f"$({found[1]})" if found[1] else found[0], text)
    nested, start, parts = list[str](), 0, []
    for _ in range(_MAX_DEPTH):
        nested += _SUBSTITUTION.findall(text)
        text = _SUBSTITUTION.sub("$X", text)
    for token in _TOKEN.finditer(text):
        if token.lastgroup:
            parts.append(text[start : token.start()])
            start = token.end()
    for part in (*parts, text[start:]):
        is_label = re.fullmatch(r"\s*[^\s()]+\)\s*", part) and re.search(r"\bcase ", text)
        if not is_label and (command := " ".join(part.strip(" \t(){}")[:_LONGEST].split())):
            yield command
            nested += _handed_on(command)
    for inner in nested if depth else ():
        yield from _split(inner, depth - 1)


def _handed_on(command: str) -> list[str]:
    """The scripts that a command has among its arguments."""
    program, _, rest = _BEFORE_WORK.sub("", command, count=1).partition(" ")
    program = program.rpartition("/")[2]
    if found := _IN_CONTAINER.fullmatch(f"{program} {rest}"):
        # What follows the image is a command, or the arguments of the program that the image is named for.
        entry = re.search(r"--entrypoint[= ](\S+)", found["options"])
        own = entry[1] if entry else re.split("[:@]", found["image"].rpartition("/")[2])[0]
        is_verb = entry or re.match(r" (?:push|release|upload)\b", found["rest"])
        return [own + found["rest"], "" if is_verb else found["rest"]] if found["rest"] else []
    if found := _FROM_PACKAGE.fullmatch(f"{program} {rest}"):
        return [found[1].removesuffix(".go") + found[2].removeprefix(" --" * found[2].startswith(" -- "))]
    if program == "find":
        return re.findall(r"-exec(?:dir)? (.*?)(?= \\;| \+|$)", rest)
    if program == "concurrently":
        return [re.sub(r"^npm:", "npm run ", "".join(found)) for found in re.findall(_QUOTED, rest)]
    if program == "nr":
        return [f"npm run {rest}"]
    if program in ("run-s", "run-p", "npm-run-all"):
        return [f"npm run {task}" for task in re.findall(r"(?<![^\s'\"])\w[^\s'\"]*", rest)]
    return ["".join(found) for found in _INLINE_SCRIPT.findall(command)]
