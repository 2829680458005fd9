"""The project with tests, written in Python."""

from functools import partial

from tests.support.generated import suite
from tests.support.generated.project import FUNCTIONS, MODULES, Project, readme
from tests.support.generated.suite_events import BROKEN_IMPORT, CLOSE_RAISES, EVENTS

BROKEN = {"missing": "from shop.settings import CURRENCY", "syntax": "LIMITS = {'low': 1,, 'high': 9}"}
FIXTURE = """
@pytest.fixture(scope="module", autouse=True)
def opened_store():
    yield
    store.close()
"""
FLAKY = """
def test_server_answers():
    server = Path(os.environ["SHOP_SERVER"])
    with open(server / "calls", "a") as calls:
        call = calls.tell()
        calls.write(".")
    assert (server / "luck").read_text()[call] == "+", "the server timed out"
"""


def files(state):
    closing = 'raise RuntimeError("a connection is still open")' if CLOSE_RAISES in state else "return True"
    return {
        "README.md": readme(state),
        ".gitignore": "__pycache__/\n",
        "pytest.ini": "[pytest]\npythonpath = .\ntestpaths = tests\n",
        "shop/__init__.py": "",
        "shop/settings.py": "RATES = {}\nUNITS = {}\n",
        "shop/units.py": 'from shop import settings\n\nsettings.UNITS["piece"] = 1\n',
        "shop/store.py": f"def close():\n    {closing}\n",
        **{f"shop/{module}.py": _module(state, module) for module in MODULES},
        **{_file_id(state, file): _test_file(state, file) for file in MODULES},
    }


def _module(state, module):
    broken, how = state.get(BROKEN_IMPORT, (None, None))
    lines = [
        "from shop import settings",
        *([BROKEN[how]] if broken == module else []),
        "",
        f'NAME = "{module}"',
    ]
    for number in range(state.get(("helpers", module), 0)):
        lines += ["", "", f"def label_{number}(text):", f'    return f"{number}: {{text}}"']
    for function in (name for name, home in FUNCTIONS.items() if home == module):
        lines += ["", "", f"def {function}(amount):", *(f"    {line}" for line in _body(state, function))]
    return "\n".join(lines) + "\n"


def _body(state, function):
    raises, fee = state.get(("raises", function)), state["fee", function]
    if note := state.get(("note", function)):
        yield f"# Also used for {note}."
    if raises == "check":
        yield "if amount < 1000:"
        yield f'    raise ValueError("too little for {function} of {state.get(("message", function), "goods")}")'
    if ("capped", function) in state:
        yield f"amount = min(amount, {suite.LARGE})"
    if ("needs units", function) in state:
        yield 'amount *= settings.UNITS["piece"]'
    rate = f'settings.RATES.get("{function}", {state["rate", function]})'
    amount = {"attribute": "amount.net", "name": f"{function}_amount"}.get(raises, "amount")
    respelled = state.get(("spelling", function))
    yield f"total = {rate} * {amount}" if respelled else f"total = {amount} * {rate}"
    yield f"return {fee} + total" if respelled else f"return total + {fee}"


def _test_file(state, file):
    lines = ["import os", "from pathlib import Path", ""] if ("flaky", file) in state else []
    lines += [
        "import pytest",
        "",
        f"from shop import {', '.join(suite.imports_of(state, file))}, settings, store",
    ]
    lines += ["import shop.units"] if ("imports units", file) in state else []
    lines += ["", FIXTURE] if ("fixture", file) in state else [""]
    lines += ["", f"def test_{file}_loads():", f'    assert {file}.NAME == "{file}"', ""]
    lines += [FLAKY] if ("flaky", file) in state else []
    for test in suite.tests_in(state, file):
        lines += ["", *_test(state, test), ""]
    return "\n".join(lines)


def _test(state, test):
    function, cases = state["test", test], state.get(("cases", test))
    call = f"{FUNCTIONS[function]}.{function}"
    message = f', "wrong for {state["message", test]}"' if ("message", test) in state else ""
    if ("skip", test) in state:
        yield '@pytest.mark.skip(reason="for now")'
    if cases:
        yield "@pytest.mark.parametrize("
        yield '    "case",'
        yield "    ["
        yield from (f"        ({amount}, {suite.expected(state, test, amount)})," for amount in cases)
        yield "    ],"
        yield ")"
    yield f"def test_{state['name', test]}({'case' if cases else ''}):"
    if remark := state.get(("remark", test)):
        yield f"    # As agreed for {remark}."
    if ("overrides", test) in state:
        yield f'    settings.RATES["{function}"] = {suite.OVERRIDE}'
        yield f'    assert "{function}" in settings.RATES'
        if state["overrides", test] == "tidy":
            yield f'    del settings.RATES["{function}"]'
    elif cases:
        yield "    amount, wanted = case"
        yield f"    assert {call}(amount) == wanted{message}"
    else:
        yield f"    assert {call}({suite.AMOUNT}) == {suite.expected(state, test, suite.AMOUNT)}{message}"


def _file_id(state, file):
    return f"tests/{state['path', file]}.py"


def _test_id(state, test, at):
    case = f"[case{at}]" if ("cases", test) in state else ""
    return f"{_file_id(state, state['file', test])}::test_{state['name', test]}{case}"


PYTEST = Project(
    "pytest",
    ("pytest", "pytest -q", "pytest tests"),
    suite.start,
    files,
    partial(suite.outcomes, test_id=_test_id, file_id=_file_id, one_process=True),
    **EVENTS,
)
