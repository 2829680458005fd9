# ruff: noqa: UP028
# mypy: ignore-errors
"""Makes unittest record each test's result and, when asked, run only the hunted tests."""

import os
import re
import traceback
import unittest

from firstbad_common import CASES, FILES, NAMES, NARROW, SKIP_FILES, hide, record, record_cause, record_skip

_EVENTS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "startTest": "started",
    "stopTest": "ended",
}
_IDS = {case["id"] for case in CASES}
_WHOLES = tuple(".".join([case["place"]] + case["scope"] + [""]) for case in CASES if not case["name"])
_run_suite = unittest.TestSuite.run
_match_path = unittest.TestLoader._match_path
_running = []  # Inner suites, and those that a test runs itself, are left alone.


def _id(test):
    name = getattr(test, "test_case", test).id()  # A subtest counts as its test.
    fixture = re.match(r"\w+ \(([\w.]+)\)$", name)
    return fixture.group(1) if fixture else re.sub(r"^unittest\.loader\.\w+\.", "", name)


def _tests(suite):
    for member in suite:
        for test in _tests(member) if isinstance(member, unittest.TestSuite) else [member]:
            yield test


def _keep(suite, wanted):
    for member in suite:
        if isinstance(member, unittest.TestSuite):
            _keep(member, wanted)
    suite._tests = [test for test in suite if isinstance(test, unittest.TestSuite) or _id(test) in wanted]


def _record_cause(test, kind, error):
    text = "".join(traceback.format_exception_only(kind, error))
    if type(test).__module__ == "unittest.loader":  # The error quotes the import's traceback.
        record_cause(_id(test), "load", text, "\nTraceback (" not in text)
    else:
        fixture = re.match(r"(setUp|tearDown)\w+ \(", test.id())
        record_cause(_id(test), fixture.group(1).lower() if fixture else "", text)


def _watch(result, method, event):
    original = getattr(result, method, None)

    def watched(test, *args):
        if event == "skipped":
            record_skip(_id(test), args[0] if method == "addSkip" else "")
        elif event != "subtest":
            record(event, _id(test))
        elif args[-1] is not None:
            record("failed", _id(test))
        if event in ("failed", "subtest") and args and isinstance(args[-1], tuple):
            _record_cause(test, *args[-1][:2])
        return original(test, *args)

    if original:
        setattr(result, method, watched)


def _choose(tests):
    """The hunted tests, with their namesakes when one is missing: it may have moved."""
    ids = set(map(_id, tests))
    missing = {case["name"] for case in CASES if case["id"] not in ids}
    for test in tests:
        if _id(test).rpartition(".")[2] in NAMES:
            record("seen", _id(test))
    not_loaded = {_id(test) for test in tests if type(test).__module__ == "unittest.loader"}
    for module in {type(test).__module__ for test in tests}:
        record("listed", module)
    return not_loaded | {
        name for name in ids if name in _IDS or name.startswith(_WHOLES) or name.rpartition(".")[2] in missing
    }


def _run(suite, result, *args, **options):
    if _running:
        return _run_suite(suite, result, *args, **options)
    _running.append(suite)
    before = dict(os.environ)
    hide()
    tests = list(_tests(suite))
    hunted = _choose(tests)
    if NARROW and len(hunted) < len(tests):
        record("narrowed")
        _keep(suite, hunted)
    result.failfast = False
    for method, event in dict(_EVENTS, addSubTest="subtest").items():
        _watch(result, method, event)
    try:
        return _run_suite(suite, result, *args, **options)
    finally:
        record("closed")
        os.environ.update(before)
        del _running[:]


def _match_hunted_path(loader, path, full_path, pattern):
    matches = _match_path(loader, path, full_path, pattern)
    if matches and SKIP_FILES and not _running and os.path.realpath(full_path) not in FILES:
        record("narrowed")
        return False
    return matches


unittest.TestSuite.run = _run
unittest.TestLoader._match_path = _match_hunted_path
