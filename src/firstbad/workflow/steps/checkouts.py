"""Tells the checkout of the commit under test from a job's other checkouts, and scripts those."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.values import MARK, to_text

_FETCH = """\
mkdir -p "$CHECKOUT_PATH" && cd "$CHECKOUT_PATH" && git init -q .
git -c 'credential.helper=!f() { echo username=x-access-token; echo "password=$CHECKOUT_TOKEN"; }; f' \\
  fetch -q $CHECKOUT_DEPTH -- "$CHECKOUT_FROM" "${CHECKOUT_REF:-HEAD}"
git checkout -q --force --detach FETCH_HEAD
[ -z "$CHECKOUT_SUBMODULES" ] ||
  git -c "remote.origin.url=$CHECKOUT_FROM" submodule -q update --init --recursive"""
_COPY = """\
commit() { git -C "$CHECKOUT_FROM" rev-parse -q --verify --end-of-options "$1^{commit}"; }
wanted=$(commit "${CHECKOUT_REF:-HEAD}" || commit "origin/${CHECKOUT_REF#refs/heads/}")
git clone -q --shared --no-checkout "$CHECKOUT_FROM" "$CHECKOUT_PATH"
git -C "$CHECKOUT_PATH" checkout -q --detach "$wanted\""""


class Checkout(NamedTuple):
    path: str  # From the workspace; "." is the workspace itself.
    repository: str  # Empty for the workflow's own.
    ref: str  # Empty for the commit of the run.
    inputs: Mapping[str, str]

    def script(self, scope: Scope, tree: str) -> tuple[str, dict[str, str]]:
        """Shell text that makes this checkout when run in the workspace, and its variables."""
        server = self.inputs.get("github-server-url") or scope.contexts["github"]["server_url"]
        return _FETCH if self.repository else _COPY, {
            "CHECKOUT_FROM": f"{server}/{self.repository}" if self.repository else tree,
            "CHECKOUT_PATH": f"./{self.path}",
            "CHECKOUT_REF": self.ref,
            "CHECKOUT_DEPTH": "--tags" if self.inputs.get("fetch-depth") == "0" else "--depth=1",
            "CHECKOUT_SUBMODULES": "" if self.inputs.get("submodules", "false") == "false" else "yes",
            "CHECKOUT_TOKEN": self.inputs.get("token", ""),
            "GIT_TERMINAL_PROMPT": "0",
        }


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
