"""What Python's test runners share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile
from textwrap import dedent

from firstbad.frameworks.common.excerpt import MAX_LINES
from firstbad.frameworks.common.injection import FOLDER, Injection, Selection, hook, shims
from firstbad.frameworks.common.symptoms import ASSERTION, symptom_of
from firstbad.model import Symptom

DEFINITION = r"(?m)^[ \t]*(?:async def|def|class)[ \t]+NAME\b"
_EXCEPTION = re.compile(r"(?!assert$)(?:[\w<>]+\.)*([A-Za-z_]\w*)(?:: |:?$)")
_MARKED = re.compile(r"E(?:   |$)")  # How pytest, and our hooks, mark an exception's own lines.
_CHAINED = re.compile(
    "During handling of the above|The above exception was|ImportError: Failed to import test"
)
_LAUNCHERS = ("python", "python3", "pytest", "py.test", "coverage", "uv", "poetry", "pdm", "pipenv")
_KEEP_PYTHONPATH = """case :${PYTHONPATH-}: in
  *":$folder:"*) ;;
  *) export PYTHONPATH="$folder${PYTHONPATH:+:$PYTHONPATH}" ;;
esac"""


def on_path(selection: Selection, files: Mapping[str, str], appended: Mapping[str, str]) -> Injection:
    """Makes the files importable in every Python of the step. One named `firstbad_startup.py` is imported."""
    wanted = selection.as_file(thorough=True, appended=appended)
    injection = at_startup({**files, "firstbad_common.py": hook("firstbad_common.py"), **wanted})
    return replace(injection, appended=appended)


def at_startup(files: Mapping[str, str]) -> Injection:
    return Injection(
        {**files, "sitecustomize.py": hook("sitecustomize.py")},
        shims(_KEEP_PYTHONPATH, *_LAUNCHERS),
        prepended={"PYTHONPATH": FOLDER},
    )


def symptom(lines: Sequence[str]) -> Symptom:
    """The last exception of a chain, in Python's style or any of pytest's."""
    lines = lines[max((at for at, line in enumerate(lines) if _CHAINED.match(line)), default=0) :]
    start = next((at for at, line in enumerate(lines) if line.startswith("Traceback (most")), None)
    if start is not None:
        raised = lines[start + 1 :]
    else:
        last = takewhile(_MARKED.match, dropwhile(lambda line: not _MARKED.match(line), reversed(lines)))
        raised = dedent("\n".join(line[1:] for line in reversed(list(last)))).split("\n")
    first, *rest = list(dropwhile(lambda line: not line[:1].strip(), raised)) or [""]
    compared = [line.strip() for line in rest if line.lstrip().startswith("assert ")][:1]
    if named := _EXCEPTION.match(first):
        return symptom_of(named[1], [first[named.end() :], *compared])
    return symptom_of(ASSERTION if first.startswith("assert ") else "", [first])


def from_last_frame(lines: list[str]) -> list[str]:
    """A traceback ends with the cause."""
    frames = [at for at, line in enumerate(lines) if re.match(r"> |  File ", line)]
    return lines[max(0, min(max(frames, default=0), len(lines) - MAX_LINES + 1)) :]
