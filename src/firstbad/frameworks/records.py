"""What our hooks inside pytest and unittest write down: one `event<TAB>id` a line, one text a process."""

from collections.abc import Iterable

from firstbad.frameworks.report import Report
from firstbad.model import TestState

_STATES = {"passed": TestState.PASSED, "failed": TestState.FAILED, "seen": TestState.NOT_RUN}


def read(runner: str, texts: Iterable[str]) -> Report:
    report = Report(runner)
    stillborn = False
    for text in texts:
        events: dict[str, dict[str, None]] = {}
        for line in text.split("\n"):
            event, _, test = line.partition("\t")
            events.setdefault(event, {})[test] = None
            if event in _STATES and test:
                report.add(test, _STATES[event])
        ended = events.get("ended", {})
        report.listed.update(events.get("listed", ()))
        report.doubted.update(test for test in events.get("expected", ()) if test not in ended)
        if "closed" not in events:  # The process died, so a test that was running took it down.
            for test in events.get("started", {}).keys() - ended.keys():
                report.fail(test).append("The process died during this test.")
        stillborn |= "opened" in events and not events.keys() & {"collected", "closed"}
    if stillborn:  # With tox, say, it may be the very interpreter on which the test fails.
        report.doubted.update(report.states)
    return report
