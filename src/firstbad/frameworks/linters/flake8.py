"""flake8 and pycodestyle. They print no summary, so only another diagnostic shows that they ran."""

import re
from functools import partial

from firstbad.frameworks.common.linter import PATH, POSITION, Linter, Unreported, one_a_line

_LINE = re.compile(rf"{PATH}(?:(?<=\.py)|(?<=\.pyi)){POSITION}: (?P<code>[A-Z]+\d+) (?P<message>.+)")


def checked(run: Unreported) -> bool:
    return bool(run.others) and not any(one.code in ("E999", "E902") for one in run.in_file)


LINTER = Linter(
    name="flake8",
    rank=20,
    read=partial(one_a_line, _LINE),
    ids=r"[^:]+\.pyi?: [A-Z]+\d+ ",
    checked=checked,
    command="flake8|pycodestyle",
    project_file="pyproject.toml",
)
