"""What JavaScript's test runners share."""

from firstbad.frameworks.common.framework import ReadSource
from firstbad.frameworks.common.ids import NESTING
from firstbad.frameworks.common.injection import FOLDER, Injection, Selection, hook
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.frameworks.common.lines import slashed

SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
LAYOUT = SourceLayout(SCRIPTS, r"""\(\s*["'`] *NAME *["'`]""")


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
