"""A conclusion in words: what happened, and what to do now. A mode's own words come before the common ones."""

from dataclasses import replace

from firstbad.conclusions import Conclusion
from firstbad.report.answers import common, fix, flaky, image, manual, metric
from firstbad.report.answers.words import Circumstances, Words

__all__ = ["Circumstances", "words_for"]


def words_for(conclusion: Conclusion, search: Circumstances) -> Words:
    options = search.request.options
    modes = (
        (options.find_fix, fix),
        (search.by_person, manual),
        (options.flaky, flaky),
        (options.measures, metric),
        (options.image, image),
    )
    own: Words | None = next((mode.words(conclusion, search) for chosen, mode in modes if chosen), None)
    words = own or common.words(conclusion, search)
    if not search.ends_swapped:
        return words
    swapped = "The ends look swapped: the good commit is newer than the bad one. Exchange them."
    if options.find_fix:
        swapped = "The ends look swapped: with `--find-fix`, `--bad` is the older commit, which fails."
    elif search.can_find_fix:
        swapped += " To find a fix instead, add `--find-fix`, with a `--bad` that fails."
    return replace(words, next_steps=(swapped, *words.next_steps))
