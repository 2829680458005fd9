"""The model of a project with tests: which logical test fails in which state."""

from tests.support.generated.project import FUNCTIONS, MODULES, Seen, having

AMOUNT = 10
LARGE = 50  # A function can be wrong for larger amounts only.
OVERRIDE = 100  # The rate that a polluter leaves behind.


def start(rng):
    state = {("path", module): f"test_{module}" for module in MODULES}
    for function, module in FUNCTIONS.items():
        state |= {("rate", function): rng.randint(2, 9), ("fee", function): rng.randint(1, 9)}
        state |= new_test(state, function, function, module)
        if rng.random() < 0.25:
            state["cases", function] = (5, 80)
    shared = rng.choice(list(FUNCTIONS))
    return state | new_test(state, f"{shared}_at_checkout", shared, rng.choice(MODULES))


def new_test(state, test, function, file):
    return {
        ("test", test): function,
        ("name", test): test,
        ("file", test): file,
        ("place", test): last_place(state),
        ("expects", test): (state["rate", function], state["fee", function]),
    }


def last_place(state):
    return max(having(state, "place").values(), default=0) + 1


def tests_in(state, file):
    tests = [test for test in having(state, "test") if state["file", test] == file]
    return sorted(tests, key=lambda test: (state["place", test], test))


def imports_of(state, file):
    return sorted({file} | {FUNCTIONS[state["test", test]] for test in tests_in(state, file)})


def expected(state, test, amount):
    rate, fee = state["expects", test]
    return amount * rate + fee


def outcomes(state, test_id, file_id, one_process):
    """With `one_process`, files share their modules, and one that does not load stops the whole run."""
    broken, _ = state.get(("broken import", ""), (None, None))
    unloadable = [file for file in MODULES if broken in imports_of(state, file)]
    runs = not (one_process and unloadable)
    seen, overridden = {}, set()
    if broken:
        seen[f"import of {broken}"] = Seen(tuple(file_id(state, file) for file in unloadable), True)
    for file in sorted(MODULES, key=lambda file: state["path", file].split("/")):
        overridden = overridden if one_process else set()
        has_units = any(("imports units", other) in state for other in (MODULES if one_process else [file]))
        loads, last = file not in unloadable, None
        for test in tests_in(state, file):
            for at, amount in enumerate(state.get(("cases", test), [AMOUNT])):
                last = test_id(state, test, at)
                red = _fails(state, test, amount, overridden, has_units)
                seen[f"{test}({amount})"] = Seen((last,), red, loads, runs)
        if ("fixture", file) in state:
            first = "server_answers" if ("flaky", file) in state else f"{file}_loads"
            blamed = (
                (last or f"{file_id(state, file)}::test_{first}") if one_process else file_id(state, file)
            )
            seen[f"teardown of {file}"] = Seen((blamed,), ("close raises", "") in state, loads, runs)
    return seen


def _fails(state, test, amount, overridden, has_units):
    function = state["test", test]
    if ("skip", test) in state:
        return False
    if ("overrides", test) in state:
        (overridden.add if state["overrides", test] == "leaks" else overridden.discard)(function)
        return False
    if ("raises", function) in state or (("needs units", function) in state and not has_units):
        return True
    if ("capped", function) in state and amount > LARGE:
        return True
    rate = OVERRIDE if function in overridden else state["rate", function]
    return amount * rate + state["fee", function] != expected(state, test, amount)
