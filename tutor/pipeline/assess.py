"""The rubric assessor. It sees the draft and its task, and nothing of the conversation."""

from pydantic import BaseModel, Field

from tutor.language import slips
from tutor.language.rubrics import RUBRICS
from tutor.llm.quoting import exact_words
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import Assessment, Evidence
from tutor.pipeline.turn import ABOUT_A_DRAFT, Turn

MIN_SOURCE_WORDS = 60  # a task shorter than this cannot hold a reading and a lecture


class Marking(BaseModel):
    evidence: list[Evidence] = Field(max_length=3)
    strength: str
    weakness: str
    score: int = Field(ge=0, le=5)

    def checked_against(self, draft: str) -> "Marking":
        comments = {exact_words(item.quote, draft): item.comment for item in self.evidence}
        evidence = [Evidence(quote=quote, comment=comment) for quote, comment in comments.items() if quote]
        return self.model_copy(update={"evidence": evidence})


def is_due(turn: Turn) -> bool:
    return turn.stage in ABOUT_A_DRAFT and bool(turn.context.draft.strip())


def lacks_sources(turn: Turn) -> bool:
    return RUBRICS[turn.request.rubric].needs_sources and len(turn.request.task.split()) < MIN_SOURCE_WORDS


async def assess(turn: Turn) -> Assessment | None:
    if not is_due(turn) or lacks_sources(turn):
        return None
    instruction = turn.prompts.fill("assess", rubric=turn.prompts.texts[f"rubrics/{turn.request.rubric}"])
    call = turn.call("assess", Marking, turn.context.draft_alone(instruction))
    patterns = off_loop(slips.patterns, turn.context.draft)  # while the model reads
    marking = await optional(turn.steps.ask(call, lambda answer: answer.checked_against(turn.context.draft)))
    if marking is None:
        return None
    return Assessment(
        rubric=turn.request.rubric,
        score=marking.score,
        provisional=turn.stage == "drafting" or bool(turn.context.notices),
        reasons=[reason for reason in (marking.strength, marking.weakness) if reason.strip()],
        evidence=marking.evidence,
        patterns=await patterns,
    )
