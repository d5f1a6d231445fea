"""Holistic 0–5 rubrics in the style of ETS's.

The wording is this project's, and a score is only an estimate.
"""

from dataclasses import dataclass

TOP_SCORE = 5
ZERO = "Blank, off topic, not English, copied from the task, or random keys."
ONE = "Barely gives an idea. Errors are serious and everywhere."


@dataclass(frozen=True)
class Rubric:
    key: str
    name: str
    judged_on: str
    levels: dict[int, str]
    minutes: int | None = None
    needs_sources: bool = False
    argues: bool = False  # whether a good answer has a claim, reasons and evidence

    def as_text(self) -> str:
        levels = "\n".join(f"{score}: {words}" for score, words in sorted(self.levels.items()))
        return f"{self.name}. Judge: {self.judged_on}\n{levels}"


def _levels(five: str, four: str, three: str, two: str) -> dict[int, str]:
    return {5: five, 4: four, 3: three, 2: two, 1: ONE, 0: ZERO}


# What the calibrated scorer's score means. No task has this rubric.
LANGUAGE = Rubric(
    "language",
    "Your English",
    "linking ideas, building sentences, words, phrases, grammar, spelling and punctuation. Your "
    "ideas do not count.",
    _levels(
        "Varied, exact English with almost no errors.",
        "A good range of words and sentences, with few errors.",
        "Mostly common words and sentences. Errors sometimes make the meaning unclear.",
        "A small range of words and sentences. Errors often make the meaning unclear.",
    ),
)
RUBRICS = {
    rubric.key: rubric
    for rubric in (
        Rubric(
            "analytical",
            "Analytical essay",
            "development, reasoning, organisation, range of language, and accuracy.",
            _levels(
                "Well argued and well ordered, with varied language and almost no errors.",
                "Easy to follow, with good support and few errors.",
                "Mostly clear, but with noticeable errors or thin support.",
                "Hard to follow, with weak support and many errors.",
            ),
            argues=True,
        ),
        Rubric(
            "anecdote",
            "Personal anecdote",
            "development, storytelling, organisation, range of language, and accuracy.",
            _levels(
                "A lively story with a clear point, varied language and almost no errors.",
                "Easy to follow, with good details and few errors.",
                "Mostly clear, but with noticeable errors or few details.",
                "Hard to follow, with gaps in the story and many errors.",
            ),
        ),
        Rubric(
            "discussion",
            "Academic discussion",
            "a relevant, well explained contribution, range of sentences and words, and accuracy.",
            _levels(
                "Adds a clear, fully explained view, with varied language and almost no errors.",
                "Adds a relevant view that is easy to follow, with few errors.",
                "Mostly relevant and clear, but with noticeable errors or thin support.",
                "Hard to follow or only partly relevant, with many errors.",
            ),
            minutes=10,
            argues=True,
        ),
        Rubric(
            "email",
            "Email",
            "details that serve the purpose, range of language, politeness and tone, and accuracy.",
            _levels(
                "Does its job fully, in the right tone, with varied language and almost no errors.",
                "Does its job and is easy to follow, mostly in the right tone, with few errors.",
                "Mostly does its job, but with noticeable errors, few details or slips in tone.",
                "Hard to follow or misses much of its purpose, with many errors.",
            ),
            minutes=7,
        ),
        Rubric(
            "integrated",
            "Integrated (reading and lecture)",
            "picking the lecture's main points, and relating them correctly to the reading.",
            _levels(
                "Gives all the main points and links them correctly, with almost no errors.",
                "Gives the main points with small gaps, and is easy to follow, with few errors.",
                "Misses or blurs a main point, or has noticeable errors.",
                "Misses or mistakes much of the lecture, or is hard to follow.",
            ),
            minutes=20,
            needs_sources=True,
        ),
    )
}
