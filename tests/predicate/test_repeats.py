from firstbad.predicate.repeats import Repeats, repeats_for
from firstbad.result import Odds, Tally


def test_the_predicate_allows_for_the_parents_own_failures():
    assert repeats_for(Odds(0.99, Tally(4, 8), Tally(0, 9))) == Repeats(11, 0)
    repeats = repeats_for(Odds(0.99, Tally(12, 20), Tally(2, 20)))
    assert 0.1 < repeats.allowed_failures / repeats.runs < 0.5
