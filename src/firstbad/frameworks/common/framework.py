"""All that firstbad knows about one test runner."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from firstbad.errors import Untestable
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.injection import Injection, Selection
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.frameworks.common.lines import MAX_LINE
from firstbad.frameworks.common.results import Results
from firstbad.frameworks.common.symptoms import LOAD, thrown
from firstbad.model import Symptom

MAX_CAUSE_LINES = 5000
ReadSource = Callable[[str], str]  # The text that a file has at the bad end, by the end of its path.


@dataclass(frozen=True, kw_only=True)
class Framework:
    name: str  # Journals store it.
    rank: int  # Lower ranks read an output first, so a runner comes before those whose output it may quote.

    # Reading a run.
    read: Callable[[Sequence[str]], Results]  # Takes any text, in time linear in its length.
    # Reads the files written in a tree since a time in nanoseconds. Also gives why some were refused.
    read_files: Callable[[Path, int], tuple[Results, list[Untestable]]] | None = None
    hooks_record_results: bool = False  # Their records then outrank the output.
    lists_every_variant: bool = False  # When one set of a test's parameters is listed, all are.
    sets_up_after_loading: bool = False  # A place that was listed may still fail as a whole.
    excerpt: Callable[[list[str]], list[str]] = list  # The telling part of a failure's lines.
    symptom: Callable[[Sequence[str]], Symptom] = thrown  # From those lines. A kind that is unsure is empty.

    # Placing a test.
    split: Callable[[str], Case]
    layout: SourceLayout
    claims: Callable[[str, ReadSource], int] = lambda test, source: 0  # A typed id goes to the highest claim.
    spellings: Callable[[Path], list[str]] = lambda path: [path.as_posix()]  # Of a test file, in a command.

    # Steering a run.
    inject: Callable[[Selection], Injection] = lambda selection: Injection()  # List passes, go on, narrow.
    listen: Callable[[str], Injection | None] = lambda script: None  # While no runner is known: only record.
    selects_files: bool = False  # Narrowing runs the hunted tests' whole files.
    # Asked when no hook recorded that it narrowed.
    looks_narrowed: Callable[[Sequence[Case], Results, Path], bool] = lambda cases, results, tree: False
    cache_switches: Callable[[Mapping[str, str]], dict[str, str]] = lambda env: {}  # Set for every run.

    def symptom_of(self, test: str, results: Results, clean: Callable[[str], str] = str) -> Symptom:
        lines = results.causes.get(test, results.details.get(test, []))
        text = clean("\n".join(line[:MAX_LINE] for line in lines[:MAX_CAUSE_LINES]))
        found, case = self.symptom(text.split("\n")), self.split(test)
        message = found.message
        for name in (case.name, *case.scope, PurePosixPath(case.place).stem):  # They may be renamed.
            if "test" in name.lower() and name.lower() not in ("test", "tests"):
                message = re.sub(rf"\b{re.escape(name)}\b", "<test>", message)
        return Symptom(found.kind, results.phases.get(test, "" if case.name else LOAD), message)
