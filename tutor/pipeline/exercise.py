"""The exercise of the stage `language`: one of the learner's sentences to correct, and the check of
the answer.
"""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import Literal

from tutor.language.alignment import Alignment, words_around
from tutor.language.proofreading import TYPES, UNKNOWN, Error, Proofreading
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.pipeline.errors import Findings
from tutor.pipeline.terms import GET_FEEDBACK, Exercise

# Changed: not as the fix has it, but no error is found there now.
Result = Literal["right", "wrong", "changed"]
SHORT_CHARS = 200  # a longer sentence is cut down to the words around its error
WORDS_BESIDE = 8
ALIKE = 0.6
SPARE_CHARS = 100  # for words such as "My answer is"


def on_commonest(findings: Findings, done: Exercise | None = None) -> Exercise | None:
    """After a right answer comes another sentence of that pattern, while there is
    one further on.
    """
    errors = [each for each in findings.errors if each.type != UNKNOWN]
    if done:
        at = findings.text.find(done.sentence)
        # The learner may have mended it in the draft too.
        after = at + len(done.sentence) if at >= 0 else 0
        return next(
            (
                on(findings.text, each)
                for each in errors
                if each.type == done.type and each.start >= after
            ),
            None,
        )
    counts = Counter(each.type for each in errors)
    best = max(errors, key=lambda each: (counts[each.type], each.priority), default=None)
    return on(findings.text, best) if best else None


def on(text: str, error: Error) -> Exercise:
    span = Span(error.start, error.end)
    around = sentence_around(span, text)
    if around.end - around.start > SHORT_CHARS:
        near = words_around(span, text, WORDS_BESIDE)
        around = Span(max(around.start, near.start), min(around.end, near.end))
    return Exercise(
        sentence=around.of(text),
        start=error.start - around.start,
        end=error.end - around.start,
        type=error.type,
        rule=error.rule or error.hint,
        fix=error.fix,
    )


def kind_of(exercise: Exercise) -> str:
    return TYPES.get(exercise.type, exercise.type)


def answer_in(message: str, exercise: Exercise | None) -> str:
    """The learner's attempt, or nothing if the message is not one.

    An attempt is much like the sentence.
    """
    message = message.strip()
    if (
        exercise is None
        or message == GET_FEEDBACK
        or len(message) > len(exercise.sentence) + SPARE_CHARS
    ):
        return ""
    sentence, bare = exercise.sentence, message.strip('"“”.! ')
    quote = sentence[exercise.start : exercise.end]
    only_the_words = (
        len(bare.split()) <= len(quote.split())
        and _likeness(bare, quote) >= ALIKE
        and "?" not in bare
    )
    if bare and (bare == exercise.fix or only_the_words):
        return sentence[: exercise.start] + bare + sentence[exercise.end :]
    return (
        message if _is_like(message, exercise) and ("?" in sentence or "?" not in message) else ""
    )


def _is_like(message: str, exercise: Exercise) -> bool:
    """It has most of the sentence, or is a part of it from around the error."""
    words, known = _words(message), _words(exercise.sentence)
    near = _words(
        words_around(Span(exercise.start, exercise.end), exercise.sentence, 1).of(exercise.sentence)
    )
    shared = sum(word in known for word in words)
    is_a_part = shared >= ALIKE * len(words) and any(word in near for word in words)
    return shared >= 2 and (is_a_part or shared >= ALIKE * len(known))


def check(exercise: Exercise, answer: str, proofread: Proofreading | None) -> Result | None:
    """`proofread` is the detector's view of the answer. None if nothing can be said for sure."""
    sentence, span = exercise.sentence, Span(exercise.start, exercise.end)
    near = words_around(span, sentence, 1)
    before, after = sentence[near.start : span.start], sentence[span.end : near.end]
    if exercise.fix is not None and _holds(answer, before + exercise.fix + after):
        return "right"
    if _holds(answer, near.of(sentence)):
        return "wrong"
    now = Alignment(sentence, answer).follow(span)
    if proofread is None or now is None:
        return None
    if any(now.shared_with(Span(each.start, each.end)) for each in proofread.errors):
        return "wrong"
    return "changed"


def _holds(answer: str, words: str) -> bool:
    """Whole words, whatever the apostrophes and the mark at the end."""
    answer, words = (" ".join(text.replace("’", "'").split()) for text in (answer, words))
    return bool(re.search(rf"(?<![\w']){re.escape(words.rstrip('.!?'))}(?![\w'])", answer))


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
