"""The words of `--image`. They never advise `--flaky`, which judges no pictures."""

from dataclasses import replace

from firstbad.conclusions import BadPasses, Conclusion, Flaky, Found, PictureUnreliable
from firstbad.model import Status, short
from firstbad.report.answers import common
from firstbad.report.answers.words import Circumstances, Words

REPEATABLE = "Make the picture repeatable: fix its data, clock and size, and let animations end."


def words(conclusion: Conclusion, search: Circumstances) -> Words | None:
    options = search.request.options
    match conclusion:
        case Found():
            usual = common.found(conclusion, search, f"changed the picture `{options.image}`")
            again = f"The picture changed again later. To find where, search with `--good {short(conclusion.culprit)}`"
            again += " and no `--baseline`." if options.baseline else "."
            return replace(usual, next_steps=usual.next_steps + (again,) * conclusion.changed_again)
        case PictureUnreliable(sha):
            return Words(
                f"Two runs of {short(sha)} drew different pictures, so nobody is named.", (REPEATABLE,)
            )
        case Flaky():
            return replace(common.words(conclusion, search), next_steps=(REPEATABLE,))
        case BadPasses():
            summary = (
                f"Nothing to bisect: the bad end {short(search.bad)} draws the same picture as the baseline."
            )
            return Words(summary, tuple(common.where_it_does_fail(search)))
        case Conclusion(status=Status.GOOD_FAILS):
            usual = common.words(conclusion, search)
            stale = (
                "Compare `before.png` with `after.png`: the baseline may come from another machine's fonts."
            )
            return replace(usual, next_steps=(stale if options.baseline else REPEATABLE, *usual.next_steps))
    return None
