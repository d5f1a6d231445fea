"""What a capable model's agents say of numbered sentences, and which of it the learner is shown."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from pydantic import BaseModel, Field, field_validator

from tutor.metacrit import Concern, Synthesis
from tutor.pipeline.context import Context
from tutor.pipeline.sentences import Sentence, by_number, holding, without_numbers
from tutor.pipeline.terms import FLAWS, MAX_DOUBTS, Doubt, Flaw

Statement = Literal["claim", "memory", "opinion"]


# Only `problem` is required, so that an answer with a quote and no number fits too.
class PinnedConcern(BaseModel):
    sentence: int = 0
    quote: str = ""
    states: Statement = "claim"
    problem: str
    kind: Flaw = "other"
    question: str = ""

    @field_validator("sentence", mode="before")
    @classmethod
    def _number(cls, given: object) -> int:
        """Models also write "[3]"."""
        digits = re.search(r"-?\d{1,6}", str(given))
        return int(digits.group()) if digits else 0

    @field_validator("states", mode="before")
    @classmethod
    def _known_statement(cls, given: object) -> object:
        return given if given in get_args(Statement) else "claim"

    @field_validator("kind", mode="before")
    @classmethod
    def _known_kind(cls, given: object) -> object:
        """A word of the model's own must not cost the learner a true doubt."""
        label = re.sub(r"[ -]", "_", str(given).strip().lower())
        return label if label in FLAWS else "other"

    @property
    def is_fair(self) -> bool:
        """A memory or an opinion is not a false fact."""
        return self.kind != "false_fact" or self.states == "claim"

    def pinned(self, context: Context) -> "PinnedConcern":
        """With its whole sentence as the quote, or with none if it points at nothing that the
        learner wrote.
        """
        text, sentence = context.examined, self._sentence_in(context)
        problem, question = (
            without_numbers(each, text).strip() for each in (self.problem, self.question)
        )
        number = sentence.number if sentence and by_number(sentence.number, text) == sentence else 0
        where = {"sentence": number, "quote": sentence.quote if sentence else ""}
        return self.model_copy(update={**where, "problem": problem, "question": question})

    def _sentence_in(self, context: Context) -> Sentence | None:
        """Where a quote and a number disagree, the quote counts: a model miscounts more easily than
        it misquotes.
        """
        numbered = by_number(self.sentence, context.examined)
        if numbered and holding(self.quote, numbered.text):
            return numbered
        quoted = (
            holding(self.quote, text, self.problem) for text in (context.draft, context.message)
        )
        return next(filter(None, quoted), numbered)

    def as_doubt(self) -> Doubt:
        if not self.question or self.problem.endswith("?"):
            return Doubt(quote=self.quote, problem=self.problem, kind=self.kind)
        stop = "" if self.problem.rstrip("\"'”’)").endswith(tuple(".!?…。")) else "."
        first, mark, _ = self.question.partition("?")
        question = first + (mark or ("?" if first[-1].isalnum() else ""))
        return Doubt(quote=self.quote, problem=f"{self.problem}{stop} {question}", kind=self.kind)


class PinnedReview(BaseModel):
    concerns: list[PinnedConcern] = Field(max_length=MAX_DOUBTS)
    flag: bool

    def pinned(self, context: Context) -> "PinnedReview":
        raised = [each for each in self.concerns if each.problem.strip()] if self.flag else []
        fair = [each.pinned(context) for each in raised if each.is_fair]
        return PinnedReview(concerns=fair, flag=bool(fair) if raised else self.flag)

    def as_text(self) -> str:
        return as_lines(each.as_doubt() for each in self.concerns) or "No concern."


class Conclusion(Synthesis):
    withdrawn: list[str] = []  # the opening words of doubted sentences that have no flaw after all
    sound: str = ""

    def without_numbers(self, text: str) -> "Conclusion":
        return self.model_copy(
            update={
                name: without_numbers(getattr(self, name), text) for name in ("answer", "sound")
            }
        )

    def withdraws(self, doubt: Concern) -> bool:
        return any(holding(words, doubt.quote) for words in self.withdrawn)


def worst_first(doubts: Sequence[Doubt]) -> list[Doubt]:
    """One for each sentence, and no more than a learner can work on."""
    by_sentence: dict[str, Doubt] = {}
    for doubt in sorted(doubts, key=lambda each: FLAWS.index(each.kind)):
        by_sentence.setdefault(doubt.quote, doubt)
    return list(by_sentence.values())[:MAX_DOUBTS]


def as_lines(concerns: Iterable[Concern]) -> str:
    return "\n".join(dict.fromkeys(concern.as_text() for concern in concerns))
