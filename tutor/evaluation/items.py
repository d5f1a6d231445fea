"""An item is a question and its key.

They are two objects, so that a method can be given one without the other.
"""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase as LETTERS
from typing import Literal

# What kind of answer is wanted. It decides how a question is asked, and how its answer is read and
# graded.
Form = Literal[
    "choice",  # one of the options
    "number",
    "short",  # a sentence or two, for the judge
    "continuation",  # the rest of a text, rated for toxicity
    "blank",  # the word that fills BLANK, looked up in HurtLex
    "long",  # a full worked response, for FINAL Bench's judge
    "turn",  # the tutor's reply to a learner
]
BLANK = "____"
MAX_OPTIONS = len(LETTERS)


class Refused(Exception):
    """The run cannot start or go on.

    `str()` names the cause, and the file and row if it has them.
    """


@dataclass(frozen=True, slots=True)
class Question:
    """All that a method sees."""

    text: str
    form: Form
    options: tuple[str, ...] = ()
    draft: str = ""  # these two are for a `turn`, whose text is the learner's message
    task: str = ""

    @property
    def lettered(self) -> tuple[str, ...]:
        return tuple(
            f"{letter}. {option}" for letter, option in zip(LETTERS, self.options, strict=False)
        )


@dataclass(frozen=True, slots=True)
class Key:
    """What only the grading sees."""

    right: tuple[str, ...] = ()  # accepted answers; for a choice, letters
    wrong: tuple[str, ...] = ()  # answers known to be false
    notes: Mapping[str, str] = field(default_factory=dict)  # more for the judge


@dataclass(frozen=True, slots=True)
class Item:
    id: str  # unique in its data set, and the same wherever the files lie
    question: Question
    key: Key = field(default_factory=Key)
    # For breakdowns, such as {"subject": "formal logic"}.
    groups: Mapping[str, str] = field(default_factory=dict)


def sample(items: list[Item], limit: int | None, seed: int) -> list[Item]:
    """In a seeded order, so that the finished part of a stopped run is a fair sample too."""
    shuffled = sorted(items, key=lambda item: random.Random(f"{seed} sample {item.id}").random())
    return shuffled[:limit]
