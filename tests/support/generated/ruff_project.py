"""A project that is linted: its model, its files and its events. A diagnostic is (owner, code, name)."""

from tests.support.generated.project import (
    FUNCTIONS,
    LAND_AGAIN,
    MEND,
    MODULES,
    REVERT,
    UNDO,
    WORDS,
    Edit,
    Plot,
    Project,
    Seen,
    add_helper,
    another,
    comment,
    having,
    readme,
    write_docs,
)

LIBRARIES = ("os", "sys", "json", "re", "math", "time", "decimal", "logging", "itertools")
# Ruff words the last two alike wherever they are. An unused import belongs to a module, the rest to a function.
SOURCE = {
    "F401": "import {name}{noqa}",
    "F841": "    {name} = amount * 2{noqa}",
    "F821": "    amount += default_{name}{noqa}",
    "E711": "    if amount == None:{noqa}\n        return 0",
    "E722": "    try:\n        amount = int(amount)\n    except:{noqa}\n        return 0",
}
SYNTAX_ERROR = ("syntax error", "")


def start(rng):
    state = {("path", module): module for module in MODULES}
    for place, (function, module) in enumerate(FUNCTIONS.items()):
        state |= {("file", function): module, ("place", function): place}
    return state


def outcomes(state):
    broken = state.get(SYNTAX_ERROR)
    seen = {f"syntax of {broken}": Seen((f"{_path(state, broken)}::invalid-syntax",), True)} if broken else {}
    for owner, code, name in having(state, "error"):
        module = state.get(("file", owner), owner)
        red = ("noqa", (owner, code, name)) not in state
        seen[f"{code} {name} in {owner}"] = Seen((f"{_path(state, module)}::{code}",), red, module != broken)
    return seen


def files(state):
    return {
        "README.md": readme(state),
        "ruff.toml": '[lint]\nselect = ["E4", "E7", "F"]\n',
        "shop/__init__.py": "",
        **{_path(state, module): _module(state, module) for module in MODULES},
    }


def _path(state, module):
    return f"shop/{state['path', module]}.py"


def _module(state, module):
    lines = [f'"""The rules of {module}."""', "", *_errors(state, module), "", f'NAME = "{module}"']
    lines += ["LIMITS = {'low': 1,, 'high': 9}"] if state.get(SYNTAX_ERROR) == module else []
    for number in range(state.get(("helpers", module), 0)):
        lines += ["", "", f"def label_{number}(text):", f'    return f"{module} {number}: {{text}}"']
    for function in sorted(FUNCTIONS, key=lambda name: state["place", name]):
        if state["file", function] == module:
            lines += ["", "", f"def {function}(amount):", f'    """The {function} for an amount."""']
            lines += (
                [f"    # Also used for {state['note', function]}."] if ("note", function) in state else []
            )
            lines += [
                *_errors(state, function),
                f"    total = amount * {len(function)}",
                "    return round(total, 2)",
            ]
    return "\n".join(lines) + "\n"


def _errors(state, owner):
    return [
        SOURCE[code].format(
            name=name, noqa=f"  # noqa: {code}" if ("noqa", (owner, code, name)) in state else ""
        )
        for _, code, name in sorted(error for error in having(state, "error") if error[0] == owner)
    ]


def _errors_near(state, function):
    return sorted(
        error for error in having(state, "error") if error[0] in (function, state["file", function])
    )


def add_error(rng, state, function):
    (code,) = rng.choices(list(SOURCE), (4, 3, 2, 1, 1))
    name = {"F401": rng.choice(LIBRARIES), "F841": rng.choice(WORDS), "F821": rng.choice(WORDS)}.get(code, "")
    key = ("error", (state["file", function] if code == "F401" else function, code, name))
    mend = {key: None} | comment(rng, state, function).facts
    return None if key in state else Edit(f"Update {function}", {key: True}, mend)


def mend_earlier_error(rng, state, function):
    """Of two errors that overlap, the older one goes."""
    near = _errors_near(state, function)
    errors = [error for error in having(state, "error") if error in near]
    return Edit(f"Tidy {function}", {("error", errors[0]): None}) if errors else None


def rename_file(rng, state, function):
    module = state["file", function]
    path = another(rng, (f"core/{module}", f"{module}_rules", f"_{module}"), state["path", module])
    return Edit(f"Rename {module}", {("path", module): path})


def move_lines(rng, state, function):
    places = having(state, "place").values()
    return Edit(f"Reorder {function}", {("place", function): rng.choice((min(places) - 1, max(places) + 1))})


def move_function(rng, state, function):
    return Edit(f"Move {function}", {("file", function): another(rng, MODULES, state["file", function])})


def add_noqa(rng, state, function):
    return Edit(f"Quieten {function}", {("noqa", error): True for error in _errors_near(state, function)})


def remove_noqa(rng, state, function):
    return Edit(f"Lint {function} again", {("noqa", error): None for error in _errors_near(state, function)})


def break_syntax(rng, state, function):
    module = state["file", function]
    return (
        None
        if SYNTAX_ERROR in state
        else Edit(f"Reorganize {module}", {SYNTAX_ERROR: module}, {SYNTAX_ERROR: None})
    )


RUFF = Project(
    "ruff",
    (
        "ruff check .",
        "ruff check",
        "ruff check --output-format=concise .",
        "ruff check --output-format=github .",
    ),
    start,
    files,
    outcomes,
    plots=(
        Plot((add_error,), weight=4),
        Plot((add_error, MEND), weight=4),
        Plot((add_error, add_error, mend_earlier_error), weight=4),
        Plot((add_error, MEND, add_error)),
        Plot((add_error, REVERT)),
        Plot((add_error, REVERT, LAND_AGAIN)),
        Plot((add_error, UNDO, LAND_AGAIN)),
        Plot((add_error, rename_file), weight=3),
        Plot((rename_file, add_error), weight=1),
        Plot((add_error, move_lines)),
        Plot((add_error, move_function), weight=1),
        Plot((add_error, add_noqa), weight=1),
        Plot((add_error, add_noqa, remove_noqa), weight=1),
        Plot((break_syntax, MEND)),
        Plot((break_syntax,), weight=1),
    ),
    harmless=(comment, comment, add_helper, add_helper, write_docs, move_lines),
    crossing=Plot((rename_file, add_error)),
    always_failed=Plot(before=(add_error,)),
)
