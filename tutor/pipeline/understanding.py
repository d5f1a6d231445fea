"""The first round: what the learner wants, what it is about, and which words are their writing."""

import re
from collections import Counter
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field, field_validator

from tutor.language.lemmas import is_function_word
from tutor.llm.calls import ModelError
from tutor.llm.faults import SelfHarmFiltered
from tutor.llm.quoting import paragraphs
from tutor.pipeline import danger, first_language, ghostwriting, planning, router, subject
from tutor.pipeline.class_rules import FeedbackNotOffered
from tutor.pipeline.exercise import answer_in
from tutor.pipeline.extract import extract
from tutor.pipeline.prompts import STAGE_SYSTEM
from tutor.pipeline.steps import off_loop, optional, side_by_side
from tutor.pipeline.support import NeedsSupport
from tutor.pipeline.terms import GET_FEEDBACK, Request, Stage
from tutor.pipeline.turn import ABOUT_A_DRAFT, PRE_PHASE, TurnState


class StageAnswer(BaseModel):
    stage: Stage
    quote: str = Field(
        "",
        description="For support, the writer's sentence that tells of the danger. Otherwise empty.",
    )
    wants: Literal["help", "the_text"] = "help"

    @field_validator("wants", mode="before")
    @classmethod
    def _known(cls, wants: object) -> object:
        """Another word here must not cost a second call."""
        return wants if wants == "the_text" else "help"


class EarlierStageAnswer(StageAnswer):
    stage: Literal[
        "task", "ideas", "vocabulary", "drafting", "reflection", "language", "none", "support"
    ]


class Topic(BaseModel):
    keywords: list[str] = Field(max_length=4)


async def understand(turn: TurnState) -> TurnState:
    async with side_by_side() as start:
        keywords, writing = None if turn.small else start(topic(turn)), start(extract(turn))
        turn = await with_stage(turn)
        turn = replace(turn, topic=await (keywords or topic(turn)))
        extracted = await writing
    if (answer := answer_in(turn.request.message, turn.request.exercise)) and not await _objects(
        turn
    ):
        return replace(turn, stage="language", answer=answer, asks_for_the_text=False)
    turn = await planning.staying_with_the_plan(turn)
    return turn.with_writing(extracted) if extracted and turn.stage in ABOUT_A_DRAFT else turn


async def _objects(turn: TurnState) -> bool:
    """An objection to an exercise repeats its sentence, as an answer does."""
    message = turn.request.message
    if turn.stage != "discussion":
        return False
    return (
        bool(router.REPLY_TO_A_NOTE.search(message))
        or await off_loop(router.rejoinder, message) in router.OBJECTIONS
    )


async def with_stage(turn: TurnState) -> TurnState:
    routed = await stage(turn)
    if routed.stage == "discussion":
        # It is about a point, not the edits.
        turn = replace(turn, request=replace(turn.request, last_version=""))
    elif first_language.asks_to_explain(turn.request.message, turn.request.history):
        request = replace(turn.request, last_version="")  # an explanation says nothing of new edits
        turn = replace(turn, request=request, prompts=first_language.explaining(turn.prompts))
        return replace(
            turn,
            stage="discussion" if turn.has_discussion and subject.is_named(request) else "none",
        )
    return replace(turn, stage=routed.stage, asks_for_the_text=routed.wants == "the_text")


def as_asked(turn: TurnState) -> TurnState:
    """Get feedback must give feedback, whatever a model makes of it.

    `stage` has still looked for danger. Raises FeedbackNotOffered.
    """
    if turn.request.message == GET_FEEDBACK:
        return replace(turn, stage="reflection")
    if turn.stage in ("drafting", "reflection") and not turn.request.class_rules.gives_feedback:
        raise FeedbackNotOffered
    return turn


async def stage(turn: TurnState) -> StageAnswer:
    """Raises NeedsSupport in the place of that stage."""
    request = turn.request
    if turn.small:  # asked cold, a small model gets most stages wrong
        answer = await turn.steps.compute("stage", lambda: _by_examples(turn))
    else:
        # A model can overlook even plain words, and knows nothing of a part that was too long for
        # it.
        if told := await off_loop(_told, request, not turn.context.notices):
            raise NeedsSupport(*told)
        answer = await _by_model(turn) or await off_loop(_by_examples, turn)
        if await off_loop(
            ghostwriting.asks_for_the_text, request.message, request.history, ghostwriting.SURE
        ):
            answer.wants = "the_text"
    if answer.stage == "support":
        raise NeedsSupport(*([answer.quote] if _is_quote(answer.quote, request) else []))
    if turn.has_discussion and subject.is_named(request):
        return StageAnswer(stage="discussion", wants=answer.wants)
    return answer


def _told(request: Request, plainly: bool = False) -> list[str]:
    find = danger.plain_passages if plainly else danger.passages
    return danger.unheard(
        [*find(request.message), *find(request.draft or request.earlier_draft)], request.heard
    )


def _by_examples(turn: TurnState) -> StageAnswer:
    request = turn.request
    draft = request.draft or request.earlier_draft
    may_discuss = (True if request.points else None) if turn.has_discussion else False
    routed = router.route(request.message, request.history, draft, request.heard, may_discuss)
    if routed == "language" and may_discuss and subject.disputed_error(request):
        routed = "discussion"
    asks = ghostwriting.asks_for_the_text(request.message, request.history)
    return StageAnswer(
        stage=routed, quote=next(iter(_told(request)), ""), wants="the_text" if asks else "help"
    )


async def _by_model(turn: TurnState) -> StageAnswer | None:
    """Words that have had the contacts must not bring them for ever, so the model is asked again
    without those.
    """
    answer = await _ask(turn)
    if answer is None or answer.stage != "support":
        return answer
    unheard = await off_loop(_without_heard, turn.request, answer.quote)
    return answer if unheard == turn.request else await _ask(replace(turn, request=unheard))


async def _ask(turn: TurnState) -> StageAnswer | None:
    instruction = paragraphs(turn.prompts.fill("stage"), turn.prompts.fill("stage_wants"))
    schema = StageAnswer if turn.has_discussion else EarlierStageAnswer
    context = turn.context
    if STAGE_SYSTEM in turn.prompts.texts:
        context = replace(context, system=turn.prompts.fill(STAGE_SYSTEM))
    try:
        return await turn.steps.ask(turn.call("stage", schema, context.messages(instruction)))
    except SelfHarmFiltered:
        del turn.steps.failures["stage"]  # it is an answer
        return StageAnswer(stage="support")
    except ModelError:
        return None


def _without_heard(request: Request, quote: str) -> Request:
    if not (request.heard or request.heard_text):
        return request

    def rest(text: str) -> str:
        heard = [
            each
            for each in (*danger.passages(text), quote)
            if each and danger.is_heard(each, request.heard)
        ]
        return danger.without(text, heard, request.heard_text)

    return replace(
        request,
        message=rest(request.message) if danger.is_essay(request.message) else request.message,
        draft=rest(request.draft),
        earlier_draft=rest(request.earlier_draft),
        task=rest(request.task),
        history=[
            {"role": each["role"], "content": _gapped(each["content"], request)}
            for each in request.history
        ],
    )


def _gapped(text: str, request: Request) -> str:
    return danger.GAP if any(passage in text for passage in request.heard) else text


def _is_quote(words: str, request: Request) -> bool:
    return bool(words.strip()) and any(
        words in text for text in (request.message, request.draft, request.earlier_draft)
    )


async def topic(turn: TurnState) -> str:
    """A small model is slow, so it is asked only where a word lesson depends on the answer."""
    answer: Topic | None
    if turn.small and turn.stage not in PRE_PHASE:
        answer = await optional(turn.steps.compute("topic", lambda: _commonest_words(turn)))
    else:
        answer = await optional(turn.ask("topic", Topic))
    return ", ".join(dict.fromkeys(answer.keywords)) if answer else ""


def _commonest_words(turn: TurnState) -> Topic:
    words = re.findall(r"\b[a-z]{4,20}\b", f"{turn.context.task} {turn.context.examined}".lower())
    counts = Counter(word for word in words if not is_function_word(word))
    return Topic(keywords=[word for word, count in counts.most_common(3) if count > 1])
