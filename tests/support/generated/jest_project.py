"""The project with tests, written in JavaScript."""

from functools import partial

from tests.support.generated import suite
from tests.support.generated.project import FUNCTIONS, MODULES, Project, readme
from tests.support.generated.suite_events import BROKEN_IMPORT, CLOSE_RAISES, EVENTS

BROKEN = {
    "missing": "const currency = require('./currency');",
    "syntax": "const LIMITS = {low: 1,, high: 9};",
}
FLAKY = """
test('server answers', () => {
  const fs = require('fs');
  const server = process.env.SHOP_SERVER;
  const call = fs.statSync(`${server}/calls`).size;
  fs.appendFileSync(`${server}/calls`, '.');
  if (fs.readFileSync(`${server}/luck`, 'utf8')[call] !== '+') throw new Error('the server timed out');
});"""


def files(state):
    closing = "throw new Error('a connection is still open');" if CLOSE_RAISES in state else "return true;"
    return {
        "README.md": readme(state),
        "package.json": '{"jest": {"transform": {}, "testEnvironment": "node", "watchman": false}}\n',
        "shop/settings.js": "exports.RATES = {};\nexports.UNITS = {};\n",
        "shop/units.js": "require('./settings').UNITS.piece = {size: 1};\n",
        "shop/store.js": f"exports.close = () => {{\n  {closing}\n}};\n",
        **{f"shop/{module}.js": _module(state, module) for module in MODULES},
        **{_file_id(state, file): _test_file(state, file) for file in MODULES},
    }


def _module(state, module):
    broken, how = state.get(BROKEN_IMPORT, (None, None))
    lines = ["const settings = require('./settings');", *([BROKEN[how]] if broken == module else [])]
    lines += ["", f"exports.NAME = '{module}';"]
    for number in range(state.get(("helpers", module), 0)):
        lines += ["", f"exports.label{number} = (text) => `{number}: ${{text}}`;"]
    for function in (name for name, home in FUNCTIONS.items() if home == module):
        lines += [
            "",
            f"exports.{function} = (amount) => {{",
            *(f"  {line}" for line in _body(state, function)),
            "};",
        ]
    return "\n".join(lines) + "\n"


def _body(state, function):
    raises, fee = state.get(("raises", function)), state["fee", function]
    if note := state.get(("note", function)):
        yield f"// Also used for {note}."
    if raises == "check":
        goods = state.get(("message", function), "goods")
        yield f"if (amount < 1000) throw new RangeError('too little for {function} of {goods}');"
    if ("capped", function) in state:
        yield f"amount = Math.min(amount, {suite.LARGE});"
    if ("needs units", function) in state:
        yield "amount *= settings.UNITS.piece.size;"
    rate = f"(settings.RATES.{function} ?? {state['rate', function]})"
    amount = {"attribute": "amount.net()", "name": f"{function}Amount"}.get(raises, "amount")
    respelled = state.get(("spelling", function))
    yield f"const total = {rate} * {amount};" if respelled else f"const total = {amount} * {rate};"
    yield f"return {fee} + total;" if respelled else f"return total + {fee};"


def _test_file(state, file):
    shop = "../" * _file_id(state, file).count("/") + "shop"
    modules = (*suite.imports_of(state, file), "settings", "store")
    lines = [f"const {module} = require('{shop}/{module}');" for module in modules]
    lines += [f"require('{shop}/units');"] if ("imports units", file) in state else []
    lines += ["", "afterAll(() => {", "  store.close();", "});"] if ("fixture", file) in state else []
    lines += ["", f"test('{file} loads', () => {{", f"  expect({file}.NAME).toBe('{file}');", "});"]
    lines += [FLAKY] if ("flaky", file) in state else []
    for test in suite.tests_in(state, file):
        lines += ["", *_test(state, test), "});"]
    return "\n".join(lines) + "\n"


def _test(state, test):
    function, cases = state["test", test], state.get(("cases", test))
    call, matcher = f"{FUNCTIONS[function]}.{function}", "toEqual" if ("message", test) in state else "toBe"
    opening = "test.skip" if ("skip", test) in state else "test"
    if cases:
        yield f"{opening}.each(["
        yield from (f"  [{amount}, {suite.expected(state, test, amount)}]," for amount in cases)
        yield f"])('{_title(state, test)} %#', (amount, wanted) => {{"
    else:
        yield f"{opening}('{_title(state, test)}', () => {{"
    if remark := state.get(("remark", test)):
        yield f"  // As agreed for {remark}."
    if ("overrides", test) in state:
        yield f"  settings.RATES.{function} = {suite.OVERRIDE};"
        yield f"  expect(settings.RATES).toHaveProperty('{function}');"
        if state["overrides", test] == "tidy":
            yield f"  delete settings.RATES.{function};"
    elif cases:
        yield f"  expect({call}(amount)).{matcher}(wanted);"
    else:
        yield f"  expect({call}({suite.AMOUNT})).{matcher}({suite.expected(state, test, suite.AMOUNT)});"


def _title(state, test):
    return state["name", test].replace("_", " ")


def _file_id(state, file):
    return f"tests/{state['path', file].replace('test_', '')}.test.js"


def _test_id(state, test, at):
    case = f" {at}" if ("cases", test) in state else ""
    return f"{_file_id(state, state['file', test])}::{_title(state, test)}{case}"


JEST = Project(
    "jest",
    ("jest --runInBand",),
    suite.start,
    files,
    partial(suite.outcomes, test_id=_test_id, file_id=_file_id, one_process=False),
    **EVENTS,
)
