"""Is a draft off topic?

The sentence encoder decides, and only where it is sure: a 0 for an honest answer is far worse than
a score for a stray one.
"""

import numpy as np

from tutor.language.screening import english
from tutor.language.screening.words import words_of
from tutor.language.sentences import sentences_of
from tutor.llm import embeddings
from tutor.pipeline.classifier import Classifier, Kernel

OFF_TOPIC = "This text does not answer the task: it is about another topic."
FEWEST_WORDS = 30
PASSAGE_WORDS = 60
MOST_SENTENCES = 40  # of a task
# How surely a task names a subject, and the cosine that its answer must then reach. Honest ones
# reach 0.1 more.
SURELY_SET, NEAR = 0.5, 0.22
MAYBE_SET, NOT_FAR = 0.3, 0.1

_tasks = Classifier("tasks", Kernel())


def is_off_topic(text: str, task: str) -> bool:
    """True only if the task names a subject, and no passage of the text comes near it."""
    text = text.lstrip().removeprefix(task.strip())  # the task as a heading is no answer to it
    if len(text.split()) < FEWEST_WORDS or (sureness := _names_a_subject(task)) < MAYBE_SET:
        return False
    try:
        return not _comes_near(text, task, NEAR if sureness >= SURELY_SET else NOT_FAR)
    except embeddings.EmbeddingsUnavailable:
        return False


def _names_a_subject(task: str) -> float:
    """An answer to "Describe a day that you remember" can be about anything.

    The encoder knows only English.
    """
    words = words_of(task)
    return _tasks.scores(task)["set"] if words and english.is_english(words) else 0


def _comes_near(text: str, task: str, cosine: float) -> bool:
    """A task's "Give two reasons" is near to any essay, so only its sentences with a subject count
    alone.
    """
    sentences = sentences_of(task)[:MOST_SENTENCES]
    subjects = embeddings.embed(
        [task, *(each for each in sentences if _names_a_subject(each) >= MAYBE_SET)]
    )
    return any(
        np.max(subjects @ embeddings.embed([passage])[0]) >= cosine for passage in _passages(text)
    )


def _passages(text: str) -> list[str]:
    words = text.split()
    size = -(-len(words) // max(1, round(len(words) / PASSAGE_WORDS)))
    return [" ".join(words[start : start + size]) for start in range(0, len(words), size)]
