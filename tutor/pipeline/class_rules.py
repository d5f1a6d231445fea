"""What a teacher's rules for an assignment change in a turn."""

from tutor.llm.quoting import in_marks
from tutor.pipeline.checking import scores
from tutor.pipeline.terms import Doubt, Outcome
from tutor.pipeline.turn import TurnState

USE_THE_BUTTON = (
    "On this assignment, feedback on your draft comes only from **Get feedback**, and your teacher "
    "has set how often. Here you can still ask about the task, your ideas, a word or a note."
)


class FeedbackNotOffered(Exception):
    """A message asks for feedback on the draft, where only a counted round may give it."""


def use_the_button() -> Outcome:
    return Outcome(stage="none", reply=USE_THE_BUTTON)


def shown_doubts(turn: TurnState, doubts: list[Doubt]) -> list[Doubt]:
    if turn.request.class_rules.shows_score:
        return doubts
    return [doubt for doubt in doubts if not list(scores.stated(doubt.problem, turn.context.draft))]


def rules_for_reply(turn: TurnState) -> list[str]:
    rules, fill = turn.request.class_rules, turn.prompts.fill
    said = []
    if rules.focus:
        said.append(fill("class/focus", focus=in_marks(rules.focus)))
    if not rules.shows_score:
        said.append(fill("class/no_score"))
    if not rules.gives_feedback:
        said.append(fill("class/no_feedback"))
    return said
