"""Tells the checkout of the commit under test from a job's other checkouts."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.values import MARK, to_text


class Checkout(NamedTuple):
    path: str  # From the workspace; "." is the workspace itself.
    repository: str  # Empty for the workflow's own.
    ref: str  # Empty for the commit of the run.
    inputs: Mapping[str, str]

    @property
    def is_outside(self) -> bool:
        return self.path.split("/")[0] == ".."


def read_checkout(inputs: Mapping[str, str], scope: Scope) -> Checkout:
    github = scope.contexts["github"]
    path = (
        inputs.get("path", "")
        .replace("\\", "/")
        .removeprefix(to_text(github.get("workspace")).replace("\\", "/"))
    )
    repository, ref = inputs.get("repository", "").strip(), inputs.get("ref", "").strip()
    ours = repository.lower() in ("", github["repository"].lower()) or MARK.search(repository)
    this_run = ref in (github.get("sha"), github["ref"], github["ref_name"], github["head_ref"])
    return Checkout(
        posixpath.normpath(f"./{path}"), "" if ours else repository, "" if ours and this_run else ref, inputs
    )


def main_checkout(checkouts: Sequence[Checkout]) -> Checkout:
    """The one that holds the commit under test, whatever its `ref` says."""
    default = Checkout(".", "", "", {})
    return min(
        checkouts, key=lambda each: (bool(each.repository), bool(each.ref), each.path != "."), default=default
    )


def action_folder(uses: str, checkout_path: str) -> str | None:
    """Where a local action is in the repository; None when it is in some other checkout."""
    folder = posixpath.normpath(uses[2:] or ".")
    if not uses.startswith("$/"):
        folder = posixpath.relpath(f"/{folder}", f"/{checkout_path}")
    return None if folder.split("/")[0] == ".." else folder
