"""What a note on a slip says: a question, then the rule, then an example. The learner makes the change."""

import re
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from tutor.language import corpus, lemmas
from tutor.language.screening import frequency
from tutor.language.slips import HINTS, LONG_SENTENCE, SPELLING, is_known

MAX_WORD_CHARS = 25
SUGGESTIONS = 3


class Lesson(NamedTuple):
    question: str
    examples: tuple[tuple[str, str], ...] = ()  # wrong, then right
    more: str = ""  # of the rule


# Those that cost a reader most come first.
LESSONS = {
    LONG_SENTENCE: Lesson(
        "Read this sentence aloud. How many ideas are in it?",
        (("The bus was late we walked home it rained", "The bus was late. We walked home. It rained."),),
    ),
    "Subject and verb": Lesson(
        "Who does this action: one, or more than one? Does the verb match?",
        (("My uncle cook well", "My uncle cooks well"), ("Those birds sings", "Those birds sing")),
    ),
    "Verb form": Lesson(
        "Look at the second verb here. Which form does it need after the first?",
        (("Ali can swims", "Ali can swim"), ("Mei should to rest", "Mei should rest")),
    ),
    "Words that sound alike": Lesson(
        "One of these words sounds like another word. Is it the one that you mean?",
        (("Its cold outside", "It's cold outside"), ("The cats licked there paws", "The cats licked their paws")),
        "Their, your and its show who owns something. There is a place, or starts 'there is'. You're means 'you are',"
        " and it's means 'it is'. Than compares, and then tells the time.",
    ),
    SPELLING: Lesson("Say this word slowly. Is a letter missing, extra or in the wrong place?"),
    "Agree is a verb": Lesson(
        "How many verbs are here? Do you need them all?", (("Sam is believe the story", "Sam believes the story"),)
    ),
    "Comparing": Lesson(
        "How many times do these words say 'more' or 'most'?", (("This tree is more taller", "This tree is taller"),)
    ),
    "Words with no plural": Lesson(
        "Can you count this word? Does it take -s?",
        (("We packed our luggages", "We packed our luggage"),),
        "A few others change their form instead, as foot becomes feet.",
    ),
    "A or an": Lesson(
        "Say these two words aloud. Which sound starts the second one?",
        (("a owl and an tiger", "an owl and a tiger"), ("a igloo and an camel", "an igloo and a camel")),
    ),
    "Chat language": Lesson(
        "Would you write this word to a teacher or a manager?", (("Thx for the tickets", "Thanks for the tickets"),)
    ),
    "Apostrophes": Lesson(
        "This is two words made into one. What is missing?", (("The shop hasnt opened", "The shop hasn't opened"),)
    ),
    "Capital letters": Lesson(
        "Look at the first letter here. Is it the right size?",
        (("Snow fell. roads closed.", "Snow fell. Roads closed."),),
    ),
    "Spaces": Lesson("Look at the comma. Where should the space be?", (("figs ,plums,limes", "figs, plums, limes"),)),
}


def help_for(kind: str, quote: str) -> list[str]:
    lesson = LESSONS[kind]
    steps = [f"{HINTS[kind]} {lesson.more}".strip()]
    if lesson.examples:
        wrong, right = min(lesson.examples, key=lambda example: len(_words(example[0]) & _words(quote)))
        steps.append(f"An example with other words: “{wrong}” becomes “{right}”")
    if kind == SPELLING and (close := spellings_near(quote)):
        steps.append(f"Is your word one of these? {', '.join(close)}")
    return steps


@lru_cache(maxsize=5_000)
def spellings_near(word: str) -> tuple[str, ...]:
    """The commonest words that are one slip of the finger away, or else WordNet's closest."""
    if len(word) > MAX_WORD_CHARS:
        return ()
    edits = sorted(_one_edit_from(word))
    listed = [
        each for rank, each in sorted(zip(frequency.ranks(edits), edits, strict=True)) if rank < frequency.UNKNOWN
    ]
    if near := [each for each in listed if is_known(each) and not lemmas.RUDE_WORD.search(each)]:
        return tuple(near[:SUGGESTIONS])
    with corpus.LOCK:
        return tuple(lemmas.spelled_like(word, SUGGESTIONS))


def _one_edit_from(word: str) -> set[str]:
    edits = set()
    for head, tail in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return edits - {word}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
