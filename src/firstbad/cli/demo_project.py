"""The demo's repository: a small shop, in which one line of a tidy-up loses a cent."""

import time
from pathlib import Path
from typing import NamedTuple

from firstbad.git.fast_import import NewCommit, create

WORKFLOW = ".github/workflows/ci.yml"
CULPRIT = "Tidy up the money helpers"
_HOURS_APART = 5


class DemoProject(NamedTuple):
    commits: list[str]  # Oldest first. The first passes and the last fails.
    culprit: str


class TextEdit(NamedTuple):
    path: str
    text: str
    replaces: str = ""  # With nothing to replace, the text is appended.


def _code(module: str, signature: str, value: str) -> TextEdit:
    return TextEdit(f"shop/{module}.py", f"\n\ndef {signature}:\n    return {value}\n")


def _test(module: str, name: str, call: str, expected: object) -> TextEdit:
    text = f"\n    def test_{name}(self):\n        self.assertEqual({module}.{call}, {expected!r})\n"
    return TextEdit(f"tests/test_{module}.py", text)


def _module(name: str, purpose: str, uses: str = "") -> tuple[TextEdit, TextEdit]:
    imports = f"\nfrom shop import {uses}\n" if uses else ""
    tests = f"import unittest\n\nfrom shop import {name}\n\n\nclass {name.title()}Test(unittest.TestCase):"
    return TextEdit(f"shop/{name}.py", f'"""{purpose}"""\n{imports}'), TextEdit(
        f"tests/test_{name}.py", tests
    )


def _note(text: str) -> TextEdit:
    return TextEdit("README.md", f"\n{text}\n")


_CI = """\
name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: RUNNER
    steps:
      - uses: actions/checkout@v7
      - name: Compile
        run: python -m compileall -q shop
      - name: Test
        run: python -m unittest
"""

_HISTORY: dict[str, tuple[TextEdit, ...]] = {
    "Start the shop": (
        TextEdit("README.md", "# Shop\n"),
        TextEdit(".gitignore", "__pycache__/\n"),
        TextEdit(WORKFLOW, _CI),
        TextEdit("shop/__init__.py", ""),
        TextEdit("tests/__init__.py", ""),
        *_module("money", "Amounts, in cents."),
        _code("money", "show(cents)", 'f"${cents // 100}.{cents % 100:02}"'),
        _code("money", "parse(text)", 'round(float(text.lstrip("$")) * 100)'),
        _code("money", "split(cents, ways)", "[(cents + n) // ways for n in range(ways)]"),
        _code("money", "percent(cents, rate)", "(cents * rate + 50) // 100"),
        _test("money", "show", "show(1205)", "$12.05"),
        *_module("cart", "What a customer is buying, as (price, count) pairs.", "money"),
        _code("cart", "subtotal(items)", "sum(price * count for price, count in items)"),
        _code("cart", "tax(items)", "money.percent(subtotal(items), 5)"),
        _test("cart", "tax_rounds_up", "tax([(1050, 1)])", 53),
    ),
    "Count the items in a cart": (
        _code("cart", "size(items)", "sum(count for _, count in items)"),
        _test("cart", "size", "size([(100, 2), (50, 3)])", 5),
    ),
    "Test reading a price": (_test("money", "parse", 'parse("$19.99")', 1999),),
    "Charge for shipping": (
        *_module("shipping", "What delivery costs."),
        _code("shipping", "fee(cents)", "0 if cents >= 5000 else 499"),
        _test("shipping", "large_orders_ship_free", "fee(5000)", 0),
    ),
    "Say how to run the tests": (_note("Run the tests with `python -m unittest`."),),
    "Add up a total": (
        _code("cart", "total(items)", "subtotal(items) + tax(items)"),
        _test("cart", "total", "total([(1000, 2)])", 2100),
    ),
    "Print receipts": (
        *_module("receipt", "What the customer takes home.", "cart, money"),
        _code("receipt", "footer(items)", '"Total: " + money.show(cart.total(items))'),
        _test("receipt", "footer", "footer([(1000, 1)])", "Total: $10.50"),
    ),
    "Test splitting a bill": (_test("money", "split", "split(100, 3)", [33, 33, 34]),),
    "Offer express shipping": (
        _code("shipping", "express(cents)", "fee(cents) + 900"),
        _test("shipping", "express", "express(100)", 1399),
    ),
    "Keep track of stock": (
        *_module("stock", "What is on the shelves."),
        _code("stock", "available(shelf, name)", "shelf.get(name, 0) > 0"),
        _test("stock", "sold_out", 'available({"tea": 0}, "tea")', False),
    ),
    # Another failure, mended two commits later. A search by exit code would blame this commit.
    "Raise the free shipping limit": (TextEdit("shop/shipping.py", "cents >= 6000", "cents >= 5000"),),
    "List what is running low": (
        _code("stock", "low(shelf)", "sorted(name for name, count in shelf.items() if count < 3)"),
        _test("stock", "low", 'low({"tea": 2, "jam": 9})', ["tea"]),
    ),
    "Explain amounts": (_note("Every amount is a whole number of cents."),),
    "Test the new shipping limit": (TextEdit("tests/test_shipping.py", "fee(6000)", "fee(5000)"),),
    "Accept coupons": (
        *_module("coupons", "Discount codes.", "money"),
        _code("coupons", "discount(cents, code)", 'money.percent(cents, 10) if code == "TEN" else 0'),
        _test("coupons", "discount", 'discount(2000, "TEN")', 200),
    ),
    "Test an empty cart": (_test("cart", "empty", "total([])", 0),),
    CULPRIT: (
        TextEdit("shop/money.py", 'f"${cents / 100:,.2f}"', 'f"${cents // 100}.{cents % 100:02}"'),
        TextEdit("shop/money.py", "round(cents * rate / 100)", "(cents * rate + 50) // 100"),
        TextEdit("shop/shipping.py", "499 if cents < 6000 else 0", "0 if cents >= 6000 else 499"),
    ),
    "Ignore the case of coupon codes": (
        TextEdit("shop/coupons.py", 'code.upper() == "TEN"', 'code == "TEN"'),
        _test("coupons", "lower_case", 'discount(2000, "ten")', 200),
    ),
    "Show the item count on receipts": (
        _code("receipt", "header(items)", 'f"{cart.size(items)} items"'),
        _test("receipt", "header", "header([(100, 4)])", "4 items"),
    ),
    "Restock a shelf": (
        _code("stock", "restock(shelf, name)", "{**shelf, name: shelf.get(name, 0) + 12}"),
        _test("stock", "restock", 'restock({}, "tea")', {"tea": 12}),
    ),
    "Describe coupons": (_note("The code TEN takes a tenth off."),),
    "Find the dearest item": (
        _code("cart", "dearest(items)", "max(price for price, _ in items)"),
        _test("cart", "dearest", "dearest([(100, 2), (250, 1)])", 250),
    ),
    "Estimate delivery days": (
        _code("shipping", "days(is_express)", "1 if is_express else 4"),
        _test("shipping", "days", "days(True)", 1),
    ),
    "Test large amounts": (_test("money", "large", "show(99999)", "$999.99"),),
    "Describe shipping": (_note("Orders of $60 and more ship free."),),
}


def build(folder: Path, runner: str) -> DemoProject:
    """Make the repository in an empty folder. Its workflow runs on the label `runner`."""
    texts: dict[str, str] = {}
    new_commits = []
    now = int(time.time())
    for number, (subject, edits) in enumerate(_HISTORY.items()):
        for path, text, replaces in edits:
            old = texts.get(path, "")
            texts[path] = old.replace(replaces, text) if replaces else old + text.replace("RUNNER", runner)
        when = now - (len(_HISTORY) - number) * _HOURS_APART * 3600
        new_commits.append(NewCommit(subject, {edit.path: texts[edit.path] for edit in edits}, when))
    commits = create(folder, new_commits)
    return DemoProject(commits, commits[list(_HISTORY).index(CULPRIT)])
