"""The commands of a tox environment, a Nox session or an Invoke task, as far as their files show them."""

import ast
import configparser
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

TOX_FILES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")  # In the order that tox looks.
_COMMAND_KEYS = ("commands_pre", "commands", "commands_post")
_FAULTS = (configparser.Error, SyntaxError, ValueError, RecursionError, MemoryError)


def named_tasks(command: str, option: str) -> list[str]:
    """`a` and `b` in `tox -e a,b` or `nox -s a b`. `option` is a pattern."""
    own = command.partition(" -- ")[0]
    lists = re.findall(rf" (?:{option})[ =]?((?:[^\s-]\S*(?: |$))+)", own)
    return [name for each in lists for name in re.findall(r"[\w.-]+", re.sub(r"\(.*?\)", "", each))]


def tox_script(path: str, text: str, names: Sequence[str]) -> str | None:
    """None when the file does not configure tox. With no name, tox runs those of its `env_list`."""
    try:
        if path.endswith(".toml"):
            table: Mapping[str, Any] = tomllib.loads(text)
            if path.endswith("pyproject.toml"):
                table = _table(_table(table, "tool"), "tox")
            if "legacy_tox_ini" not in table:
                return "\n".join(_toml_commands(table, names)) if table else None
            text = str(table["legacy_tox_ini"])
        ini = configparser.ConfigParser(interpolation=None, strict=False)
        ini.read_string(text)
    except _FAULTS:
        return None
    if not any(section.startswith(("tox", "testenv")) for section in ini):
        return None
    return "\n".join(dict.fromkeys(_ini_commands(ini, names)))


def _table(table: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    return found if isinstance(found := table.get(key), Mapping) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _toml_commands(table: Mapping[str, Any], names: Sequence[str]) -> Iterator[str]:
    for name in names or _list(table.get("env_list")) or [""]:
        settings = {**_table(table, "env_run_base"), **_table(_table(table, "env"), str(name))}
        for command in (each for key in _COMMAND_KEYS for each in _list(settings.get(key))):
            words = (word for word in _list(command) if isinstance(word, str) and word != "-")
            yield shlex.join(map(_plain, words))


def _ini_commands(ini: configparser.ConfigParser, names: Sequence[str]) -> Iterator[str]:
    core = "tox" if "tox" in ini else "tox:tox"
    listed = ini.get(core, "env_list", fallback="") or ini.get(core, "envlist", fallback="")
    for name in names or re.findall(r"[\w.-]+", listed) or [""]:
        for key in _COMMAND_KEYS:
            text = ini.get(f"testenv:{name}", key, fallback=ini.get("testenv", key, fallback=""))
            text = re.sub(r"\{\[([^]]+)\](\w+)\}", lambda to: ini.get(to[1], to[2], fallback=""), text)
            for line in text.replace("\\\n", " ").split("\n"):
                condition = re.match(r"([\w.,!{}-]+):\s+", line)
                if not condition or _holds(condition[1], name):
                    yield _plain(line[condition.end() if condition else 0 :].lstrip("-! "))


def _holds(condition: str, name: str) -> bool:
    """A line such as `py39-!lint,docs: COMMAND` is only for the environments with those factors."""
    return any(
        all((factor.lstrip("!") in name.split("-")) != factor.startswith("!") for factor in each.split("-"))
        for each in condition.split(",")
    )


def _plain(text: str) -> str:
    text = re.sub(r"\{env_?python\}", "python", text)
    return re.sub(r"\{(?:env_?bin_?dir|tox_?ini_?dir|tox_root)\}(?:/|\{/\})", "./", text)


def nox_script(text: str, names: Sequence[str]) -> str:
    """What the named sessions, or else the default ones, run whatever their arguments are."""
    functions = _functions(text)
    if not names and (chosen := re.search(r"(?m)^[\w.]*options\.sessions *\+?= *([\[(][^\])]*|.*)", text)):
        names = re.findall(r"""["']([\w.-]+)""", chosen[1])
    elif not names:
        marks = {each.name: " ".join(map(ast.unparse, each.decorator_list)) for each in functions}
        names = [name for name, mark in marks.items() if "session" in mark and "default=False" not in mark]
    wanted = {re.sub(r"-(?:pypy-?)?\d[\w.]*$", "", name).replace("-", "_") for name in names}
    calls = (
        line.value
        for function in functions
        if function.name in wanted
        for line in function.body
        if isinstance(line, ast.Expr) and isinstance(line.value, ast.Call)
    )
    return "\n".join(
        shlex.join(str(word.value) if isinstance(word, ast.Constant) else "X" for word in call.args)
        for call in calls
        if isinstance(call.func, ast.Attribute) and call.func.attr in ("run", "run_always", "run_install")
    )


def invoke_lines(text: str, names: Sequence[str]) -> Iterator[str]:
    """What the named tasks run whatever their arguments are. Another task shows as a call of that."""
    functions = {each.name: each for each in _functions(text)}
    for function in filter(None, (functions.get(name.replace("-", "_")) for name in names)):
        variables: dict[str, str] = {}
        for line in function.body:
            if isinstance(line, ast.Assign):
                variables[ast.unparse(line.targets[0])] = _string(line.value, variables)
            elif isinstance(line, ast.Expr) and isinstance(call := line.value, ast.Call):
                called = ast.unparse(call.func)
                if called.rpartition(".")[2] == "run" and call.args:
                    may_fail = any(each.arg == "warn" for each in call.keywords)
                    yield _string(call.args[0], variables) + " || true" * may_fail
                elif called in functions:
                    yield f"invoke {called}"


def _functions(text: str) -> list[ast.FunctionDef]:
    try:
        return [each for each in ast.parse(text).body if isinstance(each, ast.FunctionDef)]
    except _FAULTS:
        return []


def _string(node: ast.expr, variables: Mapping[str, str]) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(_string(each, {}) for each in node.values)
    return str(node.value) if isinstance(node, ast.Constant) else variables.get(ast.unparse(node), "X")
