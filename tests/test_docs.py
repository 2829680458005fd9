"""The manual says what the code does."""

import dataclasses
import re
from pathlib import Path

import pytest

from firstbad import result
from firstbad.cli.main import COMMANDS
from firstbad.model import Status
from firstbad.options import OPTIONS
from firstbad.result import Result

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_reference_is_complete():
    reference = (ROOT / "docs/reference.md").read_text()
    wanted = [
        f"`--{' '.join(filter(None, (option.name, option.placeholder)))}` | {option.help}"
        for option in OPTIONS
    ]
    wanted += [f"`firstbad {name}" for name in COMMANDS]
    wanted += [f"`{name}`" for name in (*Status, *(field.name for field in dataclasses.fields(Result)))]
    assert [text for text in wanted if text not in reference] == []


def test_the_reference_has_every_field_inside_a_result():
    shapes = re.findall(r"`\{(.*?)\}`", (ROOT / "docs/reference.md").read_text())
    records = [each for each in vars(result).values() if dataclasses.is_dataclass(each)]
    wanted = [
        ", ".join(field.name for field in dataclasses.fields(record))
        for record in records
        if record.__module__ == result.__name__ and record is not Result
    ]
    assert wanted
    assert [shape for shape in wanted if shape not in shapes] == []


def test_the_reference_has_every_input_and_output_of_the_action():
    reference = (ROOT / "docs/reference.md").read_text()
    inputs, outputs = (ROOT / "action.yml").read_text().partition("\nruns:")[0].split("\noutputs:")
    options = {option.name for option in OPTIONS}
    for heading, declared, known in (("inputs", inputs, options), ("outputs", outputs, set())):
        section = reference.partition(f"## Action {heading}")[2].partition("\n## ")[0]
        names = set(re.findall(r"^  ([\w-]+):$", declared, re.MULTILINE))
        assert names
        assert [name for name in names - known if f"`{name}`" not in section] == []


def test_the_readme_shows_the_example_that_is_tested():
    shown = re.search(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert (ROOT / "examples/bisect.yml").read_text().partition("\n")[2] == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
