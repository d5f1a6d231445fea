"""“How I checked this”: what MetaCrit did for a reply, read from the turn's recorded steps."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tutor.metacrit.answers import RawAnswer, Review
from tutor.models import StepRecord, Turn
from tutor.pipeline.critique import AGENTS, Check
from tutor.pipeline.doubts import Conclusion
from tutor.pipeline.small.scrutiny import Judgement

T = TypeVar("T", bound=BaseModel)
MUCH_THE_SAME = 0.8  # the share of words that two answers have in the same order


@dataclass(frozen=True)
class Checking:
    """None stands for a step that gave nothing."""

    needs_reasoning: bool | None
    first: RawAnswer | None
    reviews: dict[str, Review | None]  # of the checks that were due
    final: Conclusion | None
    fixed_openings: bool  # a small model is given the first words of each answer
    only_points: bool  # at sentences, and the program words what it found

    @property
    def doubted(self) -> bool:
        return any(review and review.concerns for review in self.reviews.values())

    @property
    def withdrawn(self) -> list[str]:
        """The learner's sentences whose doubt the synthesis took back."""
        raised = (
            concern for review in self.reviews.values() if review for concern in review.concerns
        )
        return list(
            dict.fromkeys(
                each.quote for each in raised if self.final and self.final.withdraws(each)
            )
        )

    @property
    def much_the_same(self) -> bool:
        if not (self.first and self.final):
            return False
        before, after = (
            re.findall(r"\w+", each.answer.lower()) for each in (self.first, self.final)
        )
        return SequenceMatcher(None, before, after, autojunk=False).ratio() >= MUCH_THE_SAME


def was_checked(turn: Turn) -> bool:
    """Makes no query. In a study it would give the condition away."""
    return (
        turn.condition == "metacrit"
        and turn.status == "done"
        and turn.stage != "support"
        and not turn.setup_id
    )


def checking_of(turn: Turn) -> Checking:
    """Follows the path that `tutor.pipeline.critique` took, since an earlier attempt may have taken
    the other.
    """
    steps = _steps_that_counted(turn)
    decision = steps.get("reasoning_check")
    check = _output(decision, Check)
    needs_reasoning = check.needs_reasoning if check else None
    first = _output(steps.get("brainstorm"), RawAnswer) if needs_reasoning else None
    due = ("monitor", "control") if first else ("monitor",)
    return Checking(
        needs_reasoning=needs_reasoning,
        first=first,
        reviews={name: _output(steps.get(name), Review) for name in due},
        final=_output(steps.get("synthesize"), Conclusion) if first else None,
        # Only for a small model does a rule decide.
        fixed_openings=bool(check and decision and not decision.prompt),
        only_points=bool(_output(steps.get("monitor"), Judgement)),
    )


def _steps_that_counted(turn: Turn) -> dict[str, StepRecord]:
    """The last attempt's own, and for the rest the finished ones that it took over."""
    counted = {}
    for step in turn.steps.filter(name__in=["reasoning_check", *AGENTS]).order_by("attempt", "id"):
        is_alike = step.model == turn.model and step.prompt_version == turn.prompt_version
        if step.attempt == turn.attempt or (is_alike and _finished(step)):
            counted[step.name] = step
    return counted


def _finished(step: StepRecord) -> bool:
    return not (step.cancelled or step.error)


def _output(step: StepRecord | None, shape: type[T]) -> T | None:
    try:
        return shape.model_validate(step.output) if step and _finished(step) else None
    except ValidationError:
        return None
