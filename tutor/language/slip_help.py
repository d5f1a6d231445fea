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
COMMON_WORDS = 2_000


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
    """The likeliest first: two words run together, an irregular verb, then a slip that keeps the first letter."""
    if len(word) > MAX_WORD_CHARS:
        return ()
    edits = sorted(_one_edit_from(word))
    ranked = sorted(zip(frequency.ranks(edits), edits, strict=True))
    near = [each for rank, each in ranked if rank < frequency.UNKNOWN and is_known(each)]
    with corpus.LOCK:
        same_start = [each for each in near if each[0] == word[0]] or lemmas.spelled_like(word, SUGGESTIONS)
        found = dict.fromkeys([*_two_words(word), *_irregular_pasts(word), *same_start, *near])
    return tuple(each for each in found if not lemmas.RUDE_WORD.search(each))[:SUGGESTIONS]


def _two_words(word: str) -> list[str]:
    """Only common words that often stand together, as in "alot" and "infact"."""
    halves = [(word[:at], word[at:]) for at in range(1, len(word) - 1)]
    common = [pair for pair in halves if frequency.ranks(list(pair)).max() < COMMON_WORDS]
    return [f"{first} {second}" for first, second in common if frequency.pair_fits([first], [second])[0] > 1]


def _irregular_pasts(word: str) -> list[str]:
    """For "winned" and "teached"."""
    stems = {word[:-1], word[:-2], re.sub(r"(.)\1ed$", r"\1", word)} if word.endswith("ed") else set()
    forms = corpus.reader()._exception_map["v"]
    return [form for form, verbs in forms.items() if stems & set(verbs) and not form.endswith(("ing", "s"))]


def _one_edit_from(word: str) -> set[str]:
    edits = set()
    for head, tail in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return edits - {word}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
