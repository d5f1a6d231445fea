"""The rubric assessor. It sees the draft and its task, and nothing of the conversation."""

from dataclasses import replace
from functools import lru_cache
from itertools import chain, zip_longest
from statistics import fmean
from typing import Any, Self

from pydantic import BaseModel, Field, create_model

from tutor.language.rubric_table import RubricTable
from tutor.language.screening import screen
from tutor.llm.calls import maps_arguments
from tutor.llm.quoting import exact_words, paragraphs
from tutor.pipeline import argument, calibrated, criteria
from tutor.pipeline.calibrated import SCORER_NOT_READY, THERE_IS_NONE, ScorerNotReady, by_scorer
from tutor.pipeline.checking.quotes import without_false_quotes
from tutor.pipeline.context import tokens
from tutor.pipeline.relevance import OFF_TOPIC, is_off_topic
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import Assessment, Criterion, Evidence, NoScore, Request
from tutor.pipeline.turn import ABOUT_A_DRAFT, TurnState

MIN_SOURCE_WORDS = 60  # a task shorter than this cannot hold a reading and a lecture
DISORDER = "Many words are not in an order that makes sentences."
IN_PARTS = "Your draft is long, so it was read in {} parts. The score is their average."
NO_SCORE = "The tutor could not score your draft this time. You can ask again."
NO_SOURCES = (
    "To get a score for this type of task, put the reading and the lecture in the task box."
)
NOT_ON_TOPIC_YET = (
    f"{THERE_IS_NONE} yet, because your text does not seem to be about the task so far."
)


class Remarks(BaseModel):
    evidence: list[Evidence] = Field(max_length=3)
    strength: str
    weakness: str

    def checked_against(self, draft: str) -> Self:
        """A model invents language errors, so those are left to the detector."""
        items = {
            exact_words(item.quote, draft): item
            for item in self.evidence
            if item.verdict != "language_error"
        }
        evidence = [
            item.model_copy(update={"quote": quote}) for quote, item in items.items() if quote
        ]
        return self.model_copy(update={"evidence": evidence})


class Marking(Remarks):
    score: int = Field(ge=0, le=5)


@lru_cache(maxsize=64)
def _with_structure(marking: type[BaseModel]) -> type[BaseModel]:
    """Its fields follow the scores, so that they cannot sway them."""
    return create_model("MappedMarking", __base__=(argument.Structure, marking))


def is_due(turn: TurnState) -> bool:
    return turn.stage in ABOUT_A_DRAFT and bool(turn.context.draft.strip()) and not turn.answer


def lacks_sources(turn: TurnState) -> bool:
    return turn.request.needs_sources and len(turn.request.task.split()) < MIN_SOURCE_WORDS


def is_about_the_score(notice: str) -> bool:
    return notice in (NO_SCORE, NO_SOURCES) or notice.startswith(THERE_IS_NONE)


def whole_draft(turn: TurnState) -> str:
    return turn.request.draft if turn.request.draft.strip() else turn.request.earlier_draft


async def assess(turn: TurnState) -> Assessment | NoScore | None:
    """None if no score is due."""
    if not is_due(turn) or "assess" in turn.steps.off:
        return None
    if lacks_sources(turn):
        return NoScore(reason=NO_SOURCES)
    if standing := await turn.steps.journal.standing_assessment(whole_draft(turn)):
        again = standing.model_copy(
            update={"provisional": turn.stage == "drafting", "language": None}
        )
        return await turn.steps.compute("assess", lambda: again)
    if not turn.small:
        return await optional(assessment_of(turn, maps_arguments(turn.steps.model))) or NoScore(
            reason=NO_SCORE
        )
    try:
        return await turn.steps.wait_for("assess", lambda: without_the_model(turn))
    except ScorerNotReady:
        return NoScore(reason=SCORER_NOT_READY)


async def without_the_model(turn: TurnState) -> Assessment | NoScore:
    """A 0 needs no scorer, so it is given when that is off too."""
    request, draft = turn.request, whole_draft(turn)
    screened = await off_loop(screen, draft, request.task)
    if screened.zero_reason:
        return calibrated.zero(request, "scorer", [screened.zero_reason, *screened.left_out])
    if await off_loop(is_off_topic, screened.text, request.task):
        if turn.stage == "drafting":  # an opening may still lead to the topic
            return NoScore(reason=NOT_ON_TOPIC_YET)
        return calibrated.zero(request, "scorer", [OFF_TOPIC])
    return await by_scorer(turn, draft)


async def assessment_of(turn: TurnState, mapped: bool = False) -> Assessment:
    """The model's own. Raises ModelError."""
    request, draft = turn.request, whole_draft(turn)
    screened = await off_loop(screen, draft, request.task)
    if screened.zero_reason:
        zero = calibrated.zero(request, "model", [screened.zero_reason, *screened.left_out])
        return await turn.steps.compute("assess", lambda: zero)
    parts = _parts(turn, screened.text)
    mapped = mapped and len(parts) == 1  # a part does not show what the whole lacks
    markings = [
        await _mark(turn, part, number, len(parts), draft, mapped)
        for number, part in enumerate(parts, 1)
    ]
    if request.table:
        levels = await _levels(turn, request.table, markings, parts, screened.disorder)
        score = request.table.total({level.name: level.score for level in levels}) or 0
        scores = [criteria.total_in(request.table, marking) for marking in markings]
    else:
        levels, scores = [], [marking.score for marking in markings]
        score = _holistic_score(scores, parts, screened.disorder)
    remarks, rubric = _combined(markings, scores), _instruction(turn)
    reasons = [
        DISORDER if screened.disorder else "",
        without_false_quotes(remarks.strength, draft, request.task, rubric),
        without_false_quotes(remarks.weakness, draft, request.task, rubric),
        *screened.left_out,
        IN_PARTS.format(len(parts)) if len(parts) > 1 else "",
    ]
    assessment = Assessment(
        rubric=request.rubric,
        score=score,
        provisional=turn.stage == "drafting",
        reasons=[reason for reason in reasons if reason.strip()],
        evidence=remarks.evidence,
        criteria=levels,
        table=request.table,
    )
    if mapped:
        return argument.with_structure(assessment, markings[0], parts[0], turn)
    return assessment


def _holistic_score(scores: list[float], parts: list[str], disorder: float) -> int:
    """The mean by size. Disorder moves it towards 1, "barely gives an idea"."""
    mean = int(fmean(scores, [len(part) for part in parts]) + 0.5)
    return round(mean - max(mean - 1, 0) * disorder)


async def _levels(
    turn: TurnState, table: RubricTable, markings: list[Any], parts: list[str], disorder: float
) -> list[Criterion]:
    """The model's level stands for a tied criterion too, if the scorer has nothing to say."""
    draft = whole_draft(turn)
    levels = criteria.by_model(table, markings, parts, draft, turn.request.task, disorder)
    if not table.has_ties:
        return levels
    return criteria.with_tied_levels(table, levels, await calibrated.profile_of(turn, draft))


def _reading(turn: TurnState, text: str) -> TurnState:
    """The turn with this text alone, so that a long message or profile takes no room from it."""
    request, table = turn.request, turn.request.table
    # So with no numbers.
    plain = Request("", "zero-shot", text, task=request.task, rubric=request.rubric, table=table)
    reserved = tokens(_instruction(turn)) + _answer_tokens(turn) if table else 0
    return replace(turn, request=plain, reserved_tokens=reserved)


def _instruction(turn: TurnState) -> str:
    if turn.request.table:
        return criteria.instruction(turn, turn.request.table)
    return turn.prompts.fill("assess", rubric=turn.prompts.texts[f"rubrics/{turn.request.rubric}"])


def _answer_tokens(turn: TurnState) -> int:
    """Beyond those of a holistic score."""
    table = turn.request.table
    return criteria.ANSWER_TOKENS * len(table.criteria) if table else 0


def _parts(turn: TurnState, text: str) -> list[str]:
    """The text in parts of about one size that each fit the model's context.

    Nearly always there is one.
    """
    if _reading(turn, text).context.draft == text:
        return [text]
    middle, reach = len(text) // 2, len(text) // 8
    breaks = (text.find(mark, middle - reach, middle + reach) for mark in ("\n", ". ", " "))
    at = next((found + 1 for found in breaks if found > 0), middle)
    return [part for half in (text[:at], text[at:]) if half.strip() for part in _parts(turn, half)]


async def _mark(
    turn: TurnState, part: str, number: int, count: int, draft: str, mapped: bool
) -> Any:
    reading, instruction, table = _reading(turn, part), _instruction(turn), turn.request.table
    if count > 1:
        instruction = paragraphs(
            turn.prompts.fill("assess_part", number=number, count=count), instruction
        )
    schema = criteria.schema_for(table, Remarks) if table else Marking
    if mapped:
        messages = argument.messages(reading, instruction)
        call = reading.call("assess", _with_structure(schema), messages)
    else:
        call = reading.call("assess", schema, reading.context.draft_alone(instruction))
    call = replace(call, max_tokens=call.max_tokens + _answer_tokens(turn))
    # A step is saved under its name, so each later part needs its own.
    call = replace(call, name=f"assess_{number}") if number > 1 else call
    return await turn.steps.ask(call, lambda answer: answer.checked_against(draft))


def _combined(markings: list[Remarks], scores: list[float]) -> Remarks:
    """The best part's strength and the worst part's weakness."""
    best, worst = markings[scores.index(max(scores))], markings[scores.index(min(scores))]
    in_turn = chain.from_iterable(zip_longest(*(each.evidence for each in (worst, *markings))))
    evidence = list({item.quote: item for item in in_turn if item}.values())
    return Remarks(evidence=evidence[:3], strength=best.strength, weakness=worst.weakness)
