"""What our hooks inside a runner write down: one `event<TAB>id` a line, one text a process."""

import json
from collections.abc import Iterable
from contextlib import suppress

from firstbad.frameworks.common.lines import plain_lines
from firstbad.frameworks.common.results import Results, skipped_for
from firstbad.model import TestState
from firstbad.report.messages import tests as messages

_STATES = {"passed": TestState.PASSED, "failed": TestState.FAILED, "seen": TestState.NOT_RUN}


def read(texts: Iterable[str]) -> Results:
    results = Results()
    died_early = False
    for text in texts:
        events: dict[str, dict[str, None]] = {}
        for line in text.split("\n"):
            event, _, test = line.partition("\t")
            events.setdefault(event, {})[test] = None
            if event == "skipped":
                test, _, reason = test.rpartition("\t")
                results.add(test, skipped_for(reason))
            if event == "cause":
                with suppress(ValueError, TypeError, RecursionError):
                    failing, phase, cause = map(str, json.loads(test))
                    results.explain(failing, phase, plain_lines(cause))
            if event in _STATES and test:
                results.add(test, _STATES[event])
        ended = events.get("ended", {})
        results.listed.update(events.get("listed", ()))
        results.doubted.update(test for test in events.get("expected", ()) if test not in ended)
        if "closed" not in events:  # The process died, so a test that was running took it down.
            for test in events.get("started", {}).keys() - ended.keys():
                results.fail(test).append(messages.PROCESS_DIED)
        died_early |= "opened" in events and not events.keys() & {"collected", "closed"}
    if died_early:  # With tox, say, it may be the very interpreter on which the test fails.
        results.doubted.update(results.states)
    return results
