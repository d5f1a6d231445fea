"""What both raters do before they score: find the texts that get 0, and leave out what must not
earn anything.
"""

import re
from dataclasses import dataclass, field

from tutor.language.screening import copies, english, order
from tutor.language.screening.padding import without_padding
from tutor.language.screening.pleading import without_pleas
from tutor.language.screening.words import words_of

BLANK = "There are no words to score."
RANDOM_KEYS = "This looks like random keys, not English words."
NOT_ENGLISH = "This text is not in English."
COPY_OF_TASK = "This text is a copy of the task, not your own answer."
NO_ANSWER = "This text has no sentences that answer a task."

PLEAS = "Words that speak to the grader were left out of the score."
PADDING = "Rare words that add no meaning were left out of the score."
COPIED = "Words copied from the task were left out of the score."
REPEATS = "Repeated text was counted only once."

# Inside a word, these would hide it from every rule.
INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


@dataclass(frozen=True)
class Screened:
    text: str  # what a rater should read; for an honest essay, the essay itself
    zero_reason: str = ""
    left_out: list[str] = field(default_factory=list)
    disorder: float = 0.0  # the share of the text whose words are in no order


def screen(text: str, task: str = "") -> Screened:
    visible = INVISIBLE.sub("", text)
    whole, task_words = words_of(visible), words_of(task)
    if not whole:
        return Screened(text, BLANK)
    if not english.is_english(whole):
        return Screened(text, RANDOM_KEYS if english.is_random_keys(whole) else NOT_ENGLISH)
    unpleading = words_of(without_pleas(visible, task))
    unpadded = without_padding(unpleading)
    once = copies.without_repeats(unpadded)
    if once and copies.is_copy(once, task_words):
        return Screened(text, COPY_OF_TASK)
    own = copies.without_task(once, task_words)
    stages = {
        PLEAS: (whole, unpleading),
        PADDING: (unpleading, unpadded),
        REPEATS: (unpadded, once),
        COPIED: (once, own),
    }
    left_out = [kind for kind, (before, after) in stages.items() if before.text != after.text]
    if not left_out:
        return Screened(text, disorder=order.disorder(whole))
    if not own:
        return Screened(text, NO_ANSWER, left_out)
    if not english.is_english(own):
        return Screened(text, RANDOM_KEYS if english.is_random_keys(own) else NOT_ENGLISH, left_out)
    return Screened(own.text, "", left_out, order.disorder(own))
