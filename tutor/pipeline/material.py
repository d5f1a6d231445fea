"""The second round: the brief, and a lesson or an assessment for the reply to draw on."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from tutor.pipeline.discussion import Ruling, ruling_on
from tutor.pipeline.errors import Findings, findings_of, in_time
from tutor.pipeline.language import score_with_profile
from tutor.pipeline.planning import points_in
from tutor.pipeline.steps import optional, side_by_side
from tutor.pipeline.terms import Assessment, Card, NoScore, PlanLine
from tutor.pipeline.turn import TurnState
from tutor.pipeline.vocabulary import lesson


class Brief(BaseModel):
    topic: str
    style: str
    audience: str
    context: str
    role: str
    objective: str


@dataclass(frozen=True)
class Material:
    brief: Brief | None
    lesson: list[Card]
    assessment: Assessment | None
    findings: Findings | None  # None if they did not come in time
    no_score: str = ""  # why there is no assessment, if one was due
    ruling: Ruling | None = None  # at the stage `discussion`
    planned: list[PlanLine] = field(default_factory=list)  # what the message adds to the plan
    # In place of `assessment` where a teacher hides the score. Only its words may be used.
    unscored: Assessment | None = None


async def prepare(turn: TurnState) -> Material:
    async with side_by_side() as start:
        brief, cards, errors = start(aggregate(turn)), start(lesson(turn)), start(findings_of(turn))
        scoring = start(score_with_profile(turn, brief))
        ruling, planned = start(ruling_on(turn)), start(points_in(turn))
        made, scored = (await brief, await cards), await scoring
        findings = await in_time(turn, errors)
        assessment = scored if isinstance(scored, Assessment) else None
        shows_score = turn.request.class_rules.shows_score
        return Material(
            *made,
            assessment=_with_patterns(assessment, findings) if shows_score else None,
            findings=findings,
            no_score=scored.reason if shows_score and isinstance(scored, NoScore) else "",
            ruling=await ruling,
            planned=await planned,
            unscored=None if shows_score else assessment,
        )


def _with_patterns(assessment: Assessment | None, findings: Findings | None) -> Assessment | None:
    """A text that scores 0 may not be English."""
    if assessment is None:
        return None
    return assessment.model_copy(
        update={"patterns": findings.patterns if findings and assessment.score else []}
    )


async def aggregate(turn: TurnState) -> Brief | None:
    if "aggregate" in turn.steps.off:
        return None
    if turn.small:  # its own brief says nothing, and takes it longer than the reply
        known = {"topic": turn.topic, "audience": f"a learner at level {turn.level}"}
        return await turn.steps.compute(
            "aggregate", lambda: Brief(**dict.fromkeys(Brief.model_fields, "") | known)
        )
    duties = turn.prompts.fill(f"duties/{turn.stage}")
    return await optional(
        turn.ask("aggregate", Brief, topic=turn.topic or "not chosen yet", duties=duties)
    )
