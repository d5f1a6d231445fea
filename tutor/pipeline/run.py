"""The pipeline's way in."""

from dataclasses import replace
from typing import Any

from tutor.language import wordnet
from tutor.language.proofreading import by_rules
from tutor.language.screening import screen
from tutor.llm.calls import Model
from tutor.llm.faults import SelfHarmFiltered
from tutor.llm.prompts import Prompts
from tutor.pipeline import assess, danger, router
from tutor.pipeline.class_rules import FeedbackNotOffered, use_the_button
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.journal import Journal
from tutor.pipeline.profile import profile
from tutor.pipeline.prompts import shipped
from tutor.pipeline.questions_only import questions_only
from tutor.pipeline.small import flaws
from tutor.pipeline.steps import Steps, off_loop
from tutor.pipeline.support import NeedsSupport, support
from tutor.pipeline.terms import (
    Assessment,
    NoScore,
    Outcome,
    Profile,
    Proofreader,
    Request,
    Scoring,
    Stage,
)
from tutor.pipeline.turn import TurnState
from tutor.pipeline.understanding import with_stage

LEARNERS_TEXTS = ("message", "draft", "earlier_draft", "last_version", "task")
LEFT_OUT = (
    "The AI service does not read words about self-harm, so the tutor read your text without them."
)


async def run_turn(
    request: Request,
    model: Model,
    journal: Journal | None = None,
    prompts: Prompts | None = None,
    scoring: Scoring | None = None,
    proofreader: Proofreader | None = None,
) -> Outcome:
    """Raises ModelError if there is no reply. Other steps may fail; the outcome then names them."""
    condition = CONDITIONS[request.condition]
    running = condition.steps_without(request.steps_off)
    off = {step.name for step in condition.steps if step not in running}
    steps = Steps(model, journal or Journal(), off)
    turn = TurnState(request, steps, prompts or shipped(), scoring, proofreader)
    try:
        return await (questions_only if request.class_rules.questions_only else condition.run)(turn)
    except FeedbackNotOffered:
        return use_the_button()
    except NeedsSupport as need:
        return support(turn.prompts, request.help_contacts, need.args)
    except SelfHarmFiltered:
        if not (request.heard or request.heard_text):
            return support(turn.prompts, request.help_contacts, ())
        # `stage` has passed all that is new, so these are words that have had the contacts.
        if (rest := await off_loop(_without_danger, request)) == request:
            raise
    outcome = await run_turn(rest, model, journal, prompts, scoring, proofreader)
    return outcome.model_copy(update={"notices": [*outcome.notices, LEFT_OUT]})


def _without_danger(request: Request) -> Request:
    texts = {name: getattr(request, name) for name in LEARNERS_TEXTS}
    rest: dict[str, Any] = {
        name: danger.without(text, danger.passages(text)) for name, text in texts.items()
    }
    return replace(request, **rest)


async def make_profile(
    introduction: str, model: Model, journal: Journal | None = None, prompts: Prompts | None = None
) -> Profile:
    return await profile(
        TurnState(Request(introduction), Steps(model, journal or Journal()), prompts or shipped())
    )


async def route_message(request: Request, model: Model) -> tuple[Stage, bool]:
    """The stage, and whether the learner asks for the text.

    The `stage` step alone. A failed call raises here, since whoever measures a model must not get
    the fallback.
    """
    turn = TurnState(request, Steps(model, Journal()), shipped())
    try:
        routed = await with_stage(turn)
    except NeedsSupport:
        return "support", False
    if failure := turn.steps.failures.get("stage"):
        raise failure
    return routed.stage, routed.asks_for_the_text


async def assess_essay(
    text: str, model: Model, task: str = "", rubric: str = "analytical"
) -> Assessment:
    """The `assess` step alone.

    Raises ModelError if the call fails, and ValueError if the task lacks its sources.
    """
    turn = TurnState(
        Request("", draft=text, task=task, rubric=rubric),
        Steps(model, Journal()),
        shipped(),
        stage="reflection",
    )
    if assess.lacks_sources(turn):
        raise ValueError(f"The {rubric} rubric needs the reading and the lecture in the task.")
    return await assess.assessment_of(turn)


async def assess_draft(
    request: Request, model: Model, journal: Journal, scoring: Scoring | None
) -> Assessment | NoScore:
    """The score that a turn would give, with no reply. Raises ModelError or ScorerNotReady."""
    turn = TurnState(request, Steps(model, journal), shipped(), scoring, stage="reflection")
    if assess.lacks_sources(turn):
        return NoScore(reason=assess.NO_SOURCES)
    return await (assess.without_the_model(turn) if turn.small else assess.assessment_of(turn))


def warm_up() -> None:
    """Load what the first learner would otherwise wait for."""
    danger.warm_up()
    router.route("Hello", [], "")
    router.wants_it_written("Hello")
    flaws.warm_up()
    screen("I write an essay.")
    by_rules("I write an esay.")
    wordnet.define("write", "I write an essay.")
