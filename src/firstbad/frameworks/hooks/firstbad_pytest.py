# ruff: noqa: RUF005
# mypy: ignore-errors
"""A pytest plugin that records each test's result and, when asked, runs only the hunted tests."""

import os
import re

import pytest
from firstbad_common import (
    CASES,
    FILES,
    NAMES,
    NARROW,
    SKIP_FILES,
    WANTED,
    hide,
    record,
    record_cause,
    record_skip,
)

_running = []  # A session that a test starts inside this process is none of our business.
_FOLDERS = {file[: at + 1] for file in FILES for at, letter in enumerate(file) if letter == os.sep}

# Now that we are loaded, neither this pytest nor one that it starts needs our name.
_others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != __name__]
if _others:
    os.environ["PYTEST_PLUGINS"] = ",".join(_others)


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    if not _running:
        record("opened")
        if NARROW:
            _without_coverage(early_config.known_args_namespace)
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config):
    option = config.option
    if not _running and NARROW:
        _without_coverage(option)
        if hasattr(option, "numprocesses") and len(CASES) < 20:  # Workers would cost more than they save.
            option.numprocesses, option.dist, option.distload, option.tx = 0, "no", False, []
    if not _running and WANTED["thorough"]:
        option.maxfail, option.stepwise, option.continue_on_collection_errors = 0, False, True
    yield


def pytest_configure(config):
    if not _running:
        config.pluginmanager.register(Recorder(config), "firstbad-hunt")


def _without_coverage(options):
    if getattr(options, "cov_source", None):
        options.cov_source = []


def _unwanted(path):
    path = os.path.realpath(str(path))
    if not SKIP_FILES or path in FILES or path + os.sep in _FOLDERS or path.endswith("__init__.py"):
        return None
    inside = os.listdir(path) if os.path.isdir(path) and os.access(path, os.R_OK) else []
    if any(re.search(r"^test|_tests?\.py$", name) for name in [os.path.basename(path)] + inside):
        record("narrowed")
    return True


def _parts(item):
    stem, bracket, parameters = item.nodeid.partition("::")[2].partition("[")
    names = [name for name in stem.split("::") if name != "()"] or [""]
    return names[:-1], names[-1], bracket + parameters


def _choose(items):
    """Each hunted test, or else its namesakes: it may have moved, or have other parameters here."""
    namesakes = {}
    for item in items:
        namesakes.setdefault(_parts(item)[1], []).append(item)
    chosen = set()
    for case in CASES:
        files = {os.path.realpath(os.path.join(WANTED["root"], file)) for file in case["files"]}
        named = items if case["variant"] == "*" else namesakes.get(case["name"], ())
        near = [item for item in named if not files or _file(item) in files]
        exact = [item for item in near if _parts(item) == (case["scope"], case["name"], case["variant"])]
        chosen.update(exact or near)
    return [item for item in items if item in chosen]


def _stop_after(items, hunted):
    places = [at for at, item in enumerate(items) if item in hunted]
    if places and places[-1] + 1 < len(items):
        record("shortened")
        del items[places[-1] + 1 :]


def _file(item):
    return os.path.realpath(str(getattr(item, "path", None) or item.fspath))


def _reason(report):
    skipped = isinstance(report.longrepr, (tuple, list))  # A path, a line and the reason.
    return report.longrepr[-1] if skipped else getattr(report, "wasxfail", "")


class Recorder:
    def __init__(self, config):
        self.config = config
        self.in_worker = hasattr(config, "workerinput") or hasattr(config, "slaveinput")
        self.by_file = not any("::" in str(argument) for argument in config.args)
        self.outcomes = {}

    def id_of(self, nodeid):
        relative = self.config.cwd_relative_nodeid(nodeid)
        file, separator, rest = relative.replace("::()", "").partition("::")
        return file.replace(os.sep, "/") + separator + rest

    def record(self, event, nodeid):
        record(event, self.id_of(nodeid))

    def record_cause(self, report, phase):
        crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", None)
        record_cause(self.id_of(report.nodeid), phase, crash or report.longreprtext, bool(crash))

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path):
            return _unwanted(collection_path)

    else:

        def pytest_ignore_collect(self, path):
            return _unwanted(path)

    def pytest_collectreport(self, report):
        if report.failed and report.nodeid:
            self.record("failed", report.nodeid)
            self.record_cause(report, "load")
        elif report.skipped and report.nodeid:
            record_skip(self.id_of(report.nodeid), _reason(report))
        elif CASES and report.passed and self.by_file and report.nodeid.endswith(".py"):
            self.record("listed", report.nodeid)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items):
        collected = list(items)
        hunted = _choose(collected)
        for item in collected:
            if _parts(item)[1] in NAMES:
                self.record("seen", item.nodeid)
        yield
        if NARROW:  # After the other plugins, so that a marker or a shard cannot keep a hunted test out.
            if set(items) - set(hunted):
                record("narrowed")
            items[:] = hunted
        elif WANTED["stop_early"] and not self.in_worker:  # Among workers, a later test may run first.
            _stop_after(items, set(hunted))
        if not self.in_worker:
            for item in set(hunted) & set(items):
                self.record("expected", item.nodeid)
        record("collected")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item):
        if not _running:
            _running.append(self)
            hide()
        self.record("started", item.nodeid)
        yield
        outcomes = self.outcomes.pop(item.nodeid, ())
        self.record(
            "failed" if "failed" in outcomes else "passed" if "call" in outcomes else "seen", item.nodeid
        )
        self.record("ended", item.nodeid)

    def pytest_runtest_logreport(self, report):
        outcomes = self.outcomes.setdefault(report.nodeid, set())
        if report.failed and "failed" not in outcomes:
            self.record_cause(report, report.when if report.when in ("setup", "teardown") else "")
            outcomes.add("failed")
        elif report.passed and report.when == "call" and not hasattr(report, "context"):  # Not a subtest.
            outcomes.add("call")
        elif report.skipped and not hasattr(report, "context"):
            record_skip(self.id_of(report.nodeid), _reason(report))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        record("closed")
        del _running[:]
        if NARROW and session.exitstatus == 5:  # Nothing hunted here; let the script go on to its next suite.
            session.exitstatus = 0
