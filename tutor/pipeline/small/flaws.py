"""How likely a sentence is to be flawed, from a classifier and from a small model's probabilities.

Neither can be believed alone: the classifier knows no facts, and the model finds a flaw in every
draft.
"""

import math
import re
from functools import lru_cache
from typing import cast

from pydantic import BaseModel

from tutor.pipeline.classifier import Classifier, Kernel
from tutor.pipeline.sentences import Sentence
from tutor.pipeline.terms import Flaw

# A logistic regression, fitted with SmolLM3-3B on the part `tune` of `evaluate tutoring`.
BIAS = -5.04
WEIGHTS = {"picked": 0.84, "unsound": 5.68, "similarity": 3.07, "false": 3.59, "fallacy": 0.16}
DOUBTED, DOUBTED_TOO = -0.6, 1.0  # the log odds that a first doubt needs, and a further one
SURELY_TRUE, LIKELY_FALSE = 0.9, 0.35
# To the examples of one kind: enough to keep praise away, to name the kind, and to need no word
# from the model.
SOME_SIMILARITY, CLEAR_SIMILARITY, STRONG_SIMILARITY = 0.25, 0.35, 0.5
CLEARLY_PICKED, LIKELY_FALLACY = 1.0, 0.4
# A lone sentence is always picked, which must count neither against it nor for it.
FEWEST_SENTENCES = 2.5
LEAST_PICKED, LEAST_JUDGED = 0.005, 0.002  # a server reports only the likeliest tokens
MAX_SENTENCES = 12  # that the classifier reads
IN_MARKS = re.compile(r"[\"“][^\"“”]{0,400}+[\"”]")

_classifier = Classifier("flaws", Kernel())


class Suspect(BaseModel):
    """What is known of a sentence. The later agents add their part."""

    sentence: int
    quote: str
    picked: float  # the log of how many times likelier than chance the model picked it
    unsound: float
    like: Flaw  # the kind whose examples it is most like
    similarity: float
    true: float = 0
    false: float = 0
    fallacy: float = 0.5

    @property
    def log_odds(self) -> float:
        fallacy = math.log(max(self.fallacy, LEAST_JUDGED) / max(1 - self.fallacy, LEAST_JUDGED))
        values = self.model_dump() | {"fallacy": fallacy}
        return BIAS + sum(weight * values[name] for name, weight in WEIGHTS.items())

    @property
    def is_borne_out(self) -> bool:
        """Garbled English is like no sound example, and the model calls it false.

        Neither shows a flaw.
        """
        by_the_model = self.picked > CLEARLY_PICKED or self.fallacy > LIKELY_FALLACY
        return self.true < SURELY_TRUE and (by_the_model or self.similarity >= STRONG_SIMILARITY)

    @property
    def kind(self) -> Flaw:
        if self.similarity >= CLEAR_SIMILARITY:
            return self.like
        return "false_fact" if self.false >= LIKELY_FALSE else "other"


def suspects(picked: dict[Sentence, float], count: int) -> list[Suspect]:
    """The sentences that are worth a closer look, the likeliest first."""
    own = sorted(filter(is_a_statement, picked), key=lambda each: -picked[each])[:MAX_SENTENCES]
    weighed = [_suspect(each, picked[each] * max(len(picked), FEWEST_SENTENCES)) for each in own]
    weighed.sort(key=lambda each: -each.log_odds)
    return [
        each
        for rank, each in enumerate(weighed[:count])
        if rank == 0 or each.log_odds > DOUBTED - 1
    ]


def doubted(judged: list[Suspect]) -> list[Suspect]:
    """Two sentences of one kind are mostly one flaw, told in two steps."""
    shown: list[Suspect] = []
    for each in sorted(judged, key=lambda each: -each.log_odds):
        is_new = all(
            each.kind != other.kind or abs(each.sentence - other.sentence) > 2 for other in shown
        )
        if is_new and each.is_borne_out and each.log_odds > (DOUBTED_TOO if shown else DOUBTED):
            shown.append(each)
    return shown


def is_a_statement(sentence: Sentence) -> bool:
    """Not a question, and not mostly another person's words."""
    own = IN_MARKS.sub("", sentence.text)
    return (
        not sentence.text.endswith("?")
        and len(own.split()) > 2
        and 2 * len(own) > len(sentence.text)
    )


def looks_sound(sentence: Sentence) -> bool:
    scores = _scores(sentence.text)
    return max(scores, key=scores.__getitem__) == "sound" and _likest(scores)[1] < SOME_SIMILARITY


def warm_up() -> None:
    _scores("Hello.")


def _suspect(sentence: Sentence, times_chance: float) -> Suspect:
    scores = _scores(sentence.text)
    like, similarity = _likest(scores)
    return Suspect(
        sentence=sentence.number,
        quote=sentence.quote,
        picked=math.log(max(times_chance, LEAST_PICKED)),
        unsound=1 - scores["sound"],
        like=like,
        similarity=similarity,
    )


def _likest(scores: dict[str, float]) -> tuple[Flaw, float]:
    kind = max((each for each in scores if each != "sound"), key=scores.__getitem__)
    return cast(Flaw, kind), scores[kind]


@lru_cache(maxsize=256)  # the reply asks again
def _scores(text: str) -> dict[str, float]:
    return _classifier.scores(text)
