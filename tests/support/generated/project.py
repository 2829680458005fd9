"""What every kind of generated project is made of.

A state is a flat table of facts, such as ("rate", "tax"): 3. The files of a commit and the outcome of each
test are both worked out from it, and a merge is a three-way merge of the table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

FUNCTIONS = {
    "price": "cart",
    "discount": "cart",
    "tax": "billing",
    "refund": "billing",
    "postage": "shipping",
    "weight": "shipping",
}
MODULES = ("billing", "cart", "shipping")
WORDS = ("orders", "members", "guests", "exports", "baskets", "invoices", "parcels", "coupons", "returns")


@dataclass(frozen=True)
class Seen:
    """One logical test or diagnostic at one commit. What is skipped or absent is not red."""

    ids: tuple[str, ...]  # What the tool calls it here.
    red: bool
    loads: bool = True
    runs: bool = True  # False when the whole command stops before it, although its own file loads.

    @property
    def shown(self):
        return self.loads and self.runs


@dataclass(frozen=True)
class Edit:
    subject: str
    facts: dict  # None removes a fact.
    mend: dict | None = None  # The facts that fix it forward, for an edit that does harm.


@dataclass(frozen=True)
class Plot:
    """Events that follow one another and concern one function. Each is `(rng, state, function) -> Edit`."""

    events: tuple = ()
    before: tuple = ()  # These happened before the first commit.
    weight: int = 2


@dataclass(frozen=True)
class Project:
    tool: str
    commands: tuple[str, ...]
    start: Callable[[Random], dict]
    files: Callable[[dict], dict[str, str]]
    outcomes: Callable[[dict], dict[str, Seen]]
    plots: tuple[Plot, ...]
    harmless: tuple
    crossing: Plot  # A rename and a break, for the two sides of a merge.
    always_failed: Plot
    flaky: tuple[Plot, ...] = ()


# Events that any project has. They refer to the last harmful edit of their plot.
MEND, REVERT, UNDO, LAND_AGAIN = "mend", "revert", "revert_without_message", "land_again"


def changed(state, facts):
    return {key: value for key, value in (state | facts).items() if value is not None}


def having(state, kind):
    return {key[1]: value for key, value in state.items() if key[0] == kind}


def another(rng, choices, current):
    return rng.choice([choice for choice in choices if choice != current])


def comment(rng, state, function):
    note = another(rng, WORDS, state.get(("note", function)))
    return Edit(f"Adjust {function} for {note}", {("note", function): note})


def add_helper(rng, state, function):
    module = FUNCTIONS[function]
    return Edit(f"Extend {module}", {("helpers", module): state.get(("helpers", module), 0) + 1})


def write_docs(rng, state, function):
    return Edit(
        f"Describe {function}", {("docs", function): another(rng, WORDS, state.get(("docs", function)))}
    )


def readme(state):
    return "# Shop\n" + "".join(
        f"\n`{name}` serves {word}.\n" for name, word in sorted(having(state, "docs").items())
    )
