"""A result of every status and kind, with all the fields that it would have."""

import hashlib
from dataclasses import replace

from firstbad.model import Commit, Outcome, Phase, Status
from firstbad.report.markdown.context import Context
from firstbad.result import (
    BlastItem,
    Bump,
    Drift,
    FurtherCulprit,
    Hunk,
    MetricChange,
    Odds,
    Pictures,
    Result,
    Revert,
    Samples,
    Step,
    Tally,
)  # fmt: skip

URL = "https://github.example/shop/cart"
CONTEXT = Context(URL, 412, run_url=f"{URL}/actions/runs/1", search_url=f"{URL}/actions/runs/2")


def commit(subject):
    return Commit(hashlib.sha1(subject.encode()).hexdigest(), subject, "Ada Example")


GOOD, PARENT, CULPRIT, LATER, BAD = map(
    commit, ("Release 2.3", "Document coupons", "Round prices once", "Add gift cards", "Tidy the footer")
)


def runs(at, phase, *outcomes, reason=""):
    codes = {"pass": 0, "fail": 1, "skip": 125}
    return tuple(
        Step(at.sha, Phase(phase), Outcome(it), codes[it], 2.4, "run.log", reason) for it in outcomes
    )


ENDS = runs(BAD, "anchor", "fail") + runs(GOOD, "anchor", "pass")
FLIP = runs(CULPRIT, "confirm", *["fail"] * 3) + runs(PARENT, "confirm", *["pass"] * 3)
NOBODY = Result(
    Status.INCOMPLETE,
    "A summary.",
    ("A next step, with `--an-option`.",),
    GOOD,
    BAD,
    steps=ENDS,
    predicate="out/predicate.sh",
    tests=("tests/test_cart.py::test_total",),
    failure="E   assert 10.0 == 10.05\ntests/test_cart.py:9: AssertionError",
    command="pytest -q",
    reproduce="firstbad run --good v2.3 -- pytest -q",
    seconds=95.0,
)
DIFF = "@@ -11,3 +11,3 @@\n     def total(self):\n-        return round(cost, 2)\n+        return round(cost)"
FOUND = replace(
    NOBODY,
    status=Status.FOUND,
    culprit=CULPRIT,
    parent=PARENT,
    steps=ENDS + FLIP,
    confirmation=FLIP,
    hunks=(Hunk("shop/cart.py", 12, 13, DIFF, "Cart.total", proved=True),),
    revert=Revert(True, Outcome.PASS),
    blast_radius=tuple(
        BlastItem("importer", f"shop/page{n}.py", "imports `shop/cart.py`") for n in range(13)
    ),
)
SLOW, FAST = Samples(CULPRIT.sha, (301.0, 298.0, 305.0)), Samples(PARENT.sha, (40.0, 41.0, 39.5))
METRIC = MetricChange("p95", "ms", FAST, SLOW, 6.5, (6.1, 6.9), (FAST, SLOW))
SUSPECTS = {"candidates": (PARENT.sha, CULPRIT.sha), "suspects": (PARENT, CULPRIT)}
PLAIN = replace(FOUND, hunks=(), revert=None, blast_radius=(), tests=(), failure="")
EXAMPLES = {
    "found": FOUND,
    "several": replace(
        FOUND,
        more=(
            FurtherCulprit(
                LATER, CULPRIT, ("tests/test_gift.py::test_card",), runs(LATER, "confirm", "fail")
            ),
        ),
        merge=BAD.sha,
        bumps=(Bump("money", "1.4.0", "2.0.0", "uv.lock"), Bump("babel", None, "2.1", "uv.lock")),
        notes=("The step `Upload coverage` was passed over.",),
    ),
    "metric": replace(PLAIN, metric=METRIC),
    "odds": replace(PLAIN, odds=Odds(0.9968, Tally(9, 30), Tally(0, 41))),
    "pictures": replace(PLAIN, pictures=Pictures("o/before.png", "o/after.png", "o/difference.png", 1840)),
    "turn": replace(
        PLAIN,
        culprit=replace(CULPRIT, id="14", label="make the totals look nicer"),
        parent=replace(PARENT, id="13", label="add coupons"),
        judged_by="person",
        diff=DIFF,
    ),
    "range": replace(
        NOBODY,
        status=Status.RANGE,
        steps=ENDS + runs(PARENT, "search", "skip", reason="no build"),
        **SUSPECTS,
    ),
    "flaky": replace(
        NOBODY, status=Status.FLAKY, steps=ENDS + runs(LATER, "confirm", "fail", "pass", "fail")
    ),
    "bad_passes": replace(NOBODY, status=Status.BAD_PASSES, steps=runs(BAD, "anchor", *["pass"] * 3)),
    "good_fails": replace(NOBODY, status=Status.GOOD_FAILS, steps=ENDS[:1] + runs(GOOD, "anchor", "fail")),
    "drift": replace(
        NOBODY,
        status=Status.GOOD_FAILS,
        steps=ENDS[:1] + runs(GOOD, "anchor", "fail") + runs(BAD, "confirm", "fail", "pass"),
        confirmation=runs(BAD, "confirm", "fail", "pass"),
        drift=(Drift("package", "money", "1.9", "2.0", True), Drift("toolchain", "python", "3.11", "3.12")),
    ),
    "gradual": replace(NOBODY, status=Status.GRADUAL, metric=METRIC),
    "unsupported": Result(Status.UNSUPPORTED, "The step `Sign` needs macOS.", ("Use the host action.",)),
    "incomplete": replace(NOBODY, **SUSPECTS),
}
