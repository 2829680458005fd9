"""What happens to a project with tests. A function's first test has the function's name as its key."""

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
    add_helper,
    another,
    comment,
    having,
    write_docs,
)
from tests.support.generated.suite import LARGE, last_place, new_test

BROKEN_IMPORT, CLOSE_RAISES = ("broken import", ""), ("close raises", "")


def wrong_value(rng, state, function):
    return _change_number(rng, state, function, rng.choice(("rate", "fee")))


def _change_number(rng, state, function, part):
    right = state["expects", function][part == "fee"]
    mend = {(part, function): right, ("spelling", function): not state.get(("spelling", function))}
    return Edit(f"Update {function}", {(part, function): state[part, function] + rng.randint(1, 4)}, mend)


def exception(rng, state, function):
    kind = another(rng, ("attribute", "name", "check"), state.get(("raises", function)))
    mend = {("raises", function): None, ("spelling", function): not state.get(("spelling", function))}
    return Edit(f"Rework {function}", {("raises", function): kind}, mend)


def change_message(rng, state, function):
    if rng.random() < 0.5:
        return _change_number(rng, state, function, "fee")
    word = another(rng, WORDS, state.get(("message", function)))
    return Edit(f"Reword the messages of {function}", {("message", function): word})


def update_test(rng, state, function):
    now = (state["rate", function], state["fee", function])
    tests = [test for test, tested in having(state, "test").items() if tested == function]
    return Edit(f"Update the tests of {function}", {("expects", test): now for test in tests})


def parametrize(rng, state, function):
    return Edit(f"Test {function} with more amounts", {("cases", function): (5, 80)})


def break_one_case(rng, state, function):
    return Edit(f"Limit {function}", {("capped", function): True}, {("capped", function): None})


def insert_parameter(rng, state, function):
    cases = state["cases", function]
    amount = rng.choice([amount for amount in range(1, LARGE) if amount not in cases])
    return Edit(f"Test {function} with {amount}", {("cases", function): (amount, *cases)})


def rename_test(rng, state, function):
    name = another(rng, [f"{function}_of_{word}" for word in WORDS], state["name", function])
    return Edit(f"Rename the test of {function}", {("name", function): name})


def move_test(rng, state, function):
    if (
        BROKEN_IMPORT in state
    ):  # One more file would fail to load, and whose fault that is has no clear answer.
        return None
    file = another(rng, MODULES, state["file", function])
    return Edit(
        f"Move the test of {function}", {("file", function): file, ("place", function): last_place(state)}
    )


def move_file(rng, state, function):
    file = state["file", function]
    path = another(rng, (f"unit/test_{file}", f"test_{file}_rules", f"test_shop_{file}"), state["path", file])
    return Edit(f"Move the tests of {file}", {("path", file): path})


def skip(rng, state, function):
    return Edit(f"Skip the test of {function}", {("skip", function): True})


def unskip(rng, state, function):
    return Edit(f"Run the test of {function} again", {("skip", function): None})


def add_test(rng, state, function):
    test = f"{function}_for_{rng.choice(WORDS)}"
    if ("name", test) in state:
        return None
    return Edit(f"Test {function} further", new_test(state, test, function, FUNCTIONS[function]))


def add_failing_test(rng, state, function):
    if not (edit := add_test(rng, state, function)):
        return None
    (test,) = having(edit.facts, "test")
    rate, fee = edit.facts["expects", test]
    return Edit(
        edit.subject, edit.facts | {("expects", test): (rate, fee - 1)}, {("expects", test): (rate, fee)}
    )


def break_import(rng, state, function):
    if BROKEN_IMPORT in state:
        return None
    module = FUNCTIONS[function]
    how = rng.choice(("missing", "syntax"))
    return Edit(f"Reorganize {module}", {BROKEN_IMPORT: (module, how)}, {BROKEN_IMPORT: None})


def add_tidy_test(rng, state, function):
    """A test that overrides a setting and puts it back. It runs first in its file."""
    test = f"{function}_override"
    file = rng.choice((state["file", function], MODULES[0]))
    facts = new_test(state, test, function, file) | {("place", test): 0, ("overrides", test): "tidy"}
    return Edit(f"Test an override of {function}", facts)


def drop_clean_up(rng, state, function):
    key = ("overrides", f"{function}_override")
    return Edit("Shorten a test", {key: "leaks"}, {key: "tidy"}) if key in state else None


def add_polluter(rng, state, function):
    edit, key = add_tidy_test(rng, state, function), ("overrides", f"{function}_override")
    return Edit(edit.subject, edit.facts | {key: "leaks"}, {key: "tidy"})


def share_import(rng, state, function):
    """The function works once any test file has imported `units`, and two of them do."""
    files = {state["file", test] for test, tested in having(state, "test").items() if tested == function}
    files.add(another(rng, MODULES, state["file", function]))
    return Edit(
        "", {("needs units", function): True} | {("imports units", file): True for file in sorted(files)}
    )


def drop_import(rng, state, function):
    if not (files := sorted(having(state, "imports units"))):
        return None
    key = (
        "imports units",
        state["file", function] if state["file", function] in files else rng.choice(files),
    )
    return Edit("Remove an unused import", {key: None}, {key: True})


def add_fixture(rng, state, function):
    return None if having(state, "fixture") else Edit("", {("fixture", FUNCTIONS[function]): True})


def break_teardown(rng, state, function):
    return Edit("Check the store on closing", {CLOSE_RAISES: True}, {CLOSE_RAISES: None})


def add_flaky_test(rng, state, function):
    return Edit("Test the server", {("flaky", FUNCTIONS[function]): True})


def comment_on_test(rng, state, function):
    word = another(rng, WORDS, state.get(("remark", function)))
    return Edit(f"Explain the test of {function}", {("remark", function): word})


PLOTS = (
    Plot((wrong_value,), weight=4),
    Plot((exception,), weight=3),
    Plot((wrong_value, MEND)),
    Plot((exception, MEND)),
    Plot((wrong_value, update_test)),
    Plot((wrong_value, REVERT)),
    Plot((exception, UNDO)),
    Plot((wrong_value, REVERT, LAND_AGAIN)),
    Plot((exception, REVERT, LAND_AGAIN), weight=1),
    Plot((wrong_value, UNDO, LAND_AGAIN)),
    Plot((exception, MEND, wrong_value)),
    Plot((wrong_value, MEND, exception), weight=1),
    Plot((wrong_value, MEND, wrong_value)),
    Plot((wrong_value, update_test, wrong_value), weight=1),
    Plot((wrong_value, exception)),
    Plot((wrong_value, change_message)),
    Plot((exception, change_message), weight=1),
    Plot((wrong_value, rename_test)),
    Plot((rename_test, exception), weight=1),
    Plot((exception, move_test)),
    Plot((wrong_value, move_file)),
    Plot((move_file, wrong_value), weight=1),
    Plot((break_one_case, insert_parameter), before=(parametrize,), weight=3),
    Plot((wrong_value, skip), weight=1),
    Plot((wrong_value, skip, unskip)),
    Plot((skip, exception, unskip), weight=1),
    Plot((unskip,), before=(wrong_value, skip), weight=1),
    Plot((add_failing_test,), weight=3),
    Plot((add_failing_test, MEND), weight=1),
    Plot((break_import, MEND), weight=5),
    Plot((break_import,), weight=1),
    Plot((add_polluter,)),
    Plot((add_polluter, MEND), weight=1),
    Plot((add_tidy_test, drop_clean_up), weight=1),
    Plot((drop_import,), before=(share_import,), weight=1),
    Plot((drop_import, drop_import), before=(share_import,), weight=3),
    Plot((break_teardown, add_test), before=(add_fixture,), weight=3),
    Plot((break_teardown, MEND), before=(add_fixture,), weight=1),
)
EVENTS = {
    "plots": PLOTS,
    "harmless": (comment, comment, add_helper, add_helper, write_docs, comment_on_test, add_test),
    "crossing": Plot((rename_test, wrong_value)),
    "always_failed": Plot(before=(wrong_value,)),
    "flaky": (Plot(before=(add_flaky_test,), weight=3), Plot((add_flaky_test,), weight=1)),
}
