"""What JavaScript's test runners share."""

import re
from collections.abc import Sequence

from firstbad.frameworks.common import symptoms
from firstbad.frameworks.common.framework import ReadSource
from firstbad.frameworks.common.ids import NESTING
from firstbad.frameworks.common.injection import FOLDER, Injection, Selection, hook
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.frameworks.common.lines import slashed
from firstbad.model import Symptom

SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
LAYOUT = SourceLayout(SCRIPTS, r"""\(\s*["'`] *NAME *["'`]""")
_TIMED_OUT = re.compile(
    r"Exceeded timeout of \d|(?i:test|hook) timed out (?:in|after) \d|Timeout of \d+ms exceeded"
)
_MATCHER = re.compile(r"(?:Error: )?(expect[(.].*)")
_COMPARED = re.compile(r"(?:Expected|Received)\b|[-+] ?(?!Expected|Received|expected|actual)\S")


def symptom(lines: Sequence[str]) -> Symptom:
    """The start of the message, and of a long comparison only what differs."""
    first, *rest = symptoms.before_stack(lines) or [""]
    if _TIMED_OUT.search(first):
        return Symptom(symptoms.TIMEOUT)
    rest = [line for line in rest if _COMPARED.match(" ".join(line.split()))] or rest[:1]
    if matcher := _MATCHER.match(first):
        return symptoms.symptom_of(symptoms.ASSERTION, [matcher[1], *rest])
    return symptoms.thrown([first, *rest])


def tidy(test: str) -> str:
    """Spaces around a title survive in some parts of a runner's output and not in others."""
    place, separator, rest = test.partition("::")
    titles = NESTING.join(title.strip() for title in (rest or place).split(NESTING))
    return f"{place}{separator}{titles}" if rest else titles


def file_after_label(text: str) -> str:
    """A project's name may stand before the path."""
    label, _, rest = text.partition("  " if "  " in text else " ")
    in_path = "/" in label and not label.startswith("@")
    return slashed(text if in_path or not rest else rest.strip())


def source_of(test: str, source: ReadSource) -> str:
    """The runners share one form of id, so only the test's file can tell them apart."""
    file = test.partition("::")[0]
    return source(file) if file.endswith(SCRIPTS) else ""


def preload(selection: Selection, code: str) -> Injection:
    """Runs the code as each Node.js process starts. It sees all that `hooks/firstbad_node.cjs` declares."""
    name = "firstbad_node.cjs"
    files = {name: f"{hook(name)}\nif (outsideTests) {{{code}}}\n", **selection.as_file()}
    return Injection(files, appended={"NODE_OPTIONS": f'--require "{FOLDER}/{name}"'})
