import random

import pytest

from firstbad.action.marker import CheckName, Record
from firstbad.action.plan import LONGEST, Plan, PlannedSearch, Revision, Thread
from firstbad.errors import FirstbadError
from firstbad.github.types import Place
from firstbad.model import Outcome
from firstbad.report.messages.action_posts import Notice
from firstbad.request import Hints


def test_a_plan_keeps_the_end_of_a_long_log_and_fits_in_a_variable():
    noise = random.Random(1)
    log = "".join(f"{noise.getrandbits(200):x}\n" for _ in range(20_000)) + "FAILED at the end\n"

    text = Plan(search=PlannedSearch("a" * 40, hints=Hints(log))).encode()

    kept = Plan.decode(text).search.hints.log
    assert len(text) <= LONGEST
    assert len(kept) > 10_000
    assert log.endswith(kept)


@pytest.mark.parametrize("text", ["", "{}", "v1.AAAA", "v1.é", "v2.AAAA"])
def test_a_missing_or_damaged_plan_is_named(text):
    with pytest.raises(FirstbadError, match="`plan` output"):
        Plan.decode(text)


def test_a_plan_of_version_1_is_read():
    text = (
        "v1.eNq1VMtu4zAM/JVApxYIgr6Aov2JXnZPi0UgK7StWpEMPZoNjPz7cqjYbQ8F0kN1ichoZsih5ElF0il49bxSar1SiXQ0PUe"
        "TavQO2ebCBXQXgmD0hUsUx5BF7xDi0LpwAIGxm+Pe4e/X0CCRKeXV1f3m9u5aQJlGpH9xGnEwpsRI3hBnb08oxea+ADoh6q3PS"
        "VRc6ADEz7rSIv/n7xqi21ZbR2ih1S4R594o7qw5Y82FCwJgUido+8Aqs0YssPqGd63Tw/GDUsvtfwjH4tz5ZKMTyXzAFsmEuJN"
        "yBuur2z4dKKKdgcCohh/0tYnaywWR6/Lezjx6JQUv2774LIZK9zDF+m4OU9a5pPmoKW6MNs/hqFl3iZxGpXPU2n+0WyzJPd/ha"
        "okv+4ateF49ct6m7dnFHAs8NWG/r5xPQtmQW0j43jsr0ImBqaDh+08Yz1x1AqM7yrmeZbkfGc7vpDuqL4g7ZsNk5OrF00ah18Y"
        "FM8h7kk0lerPJBi8nJzU6LTZ/pf8AjOm170SwegDBXn/rzZ1QTvDuuLXtto5quYPgRPo8TZkS1+U90vKRQKRO/wHREUrx"
    )
    check = CheckName("ci.yml", "test (3.12)", "Test", 1)

    assert Plan.decode(text) == Plan(
        search=PlannedSearch(
            "b" * 40, "a" * 40, check, hints=Hints("log", verdicts={"c" * 40: Outcome.FAIL})
        ),
        record=Record("answer", "k", check),
        thread=Thread(7, True, 9),
        earlier=Place(3),
        reply=Notice("Usage", ("One.",), "block"),
        revisions=(Revision(Place(3, 4), "fixed", "a" * 40),),
        planned_in="plan",
    )
