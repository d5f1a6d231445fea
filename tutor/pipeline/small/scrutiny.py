"""MetaCrit with a small model.

Each agent has one small job. None states a fact, as the model's are often wrong.
"""

from dataclasses import replace
from functools import partial

from tutor.language.screening import screen
from tutor.llm.quoting import in_marks
from tutor.metacrit import Concern, RawAnswer, Review, Synthesis
from tutor.pipeline import revision
from tutor.pipeline.checks import holds
from tutor.pipeline.critique import Check, Critique
from tutor.pipeline.doubts import worst_first
from tutor.pipeline.sentences import split
from tutor.pipeline.small import flaws
from tutor.pipeline.small.flaws import Suspect
from tutor.pipeline.small.inquiry import Inquiry, step
from tutor.pipeline.small.wording import without_flourish
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import MAX_DOUBTS, Doubt, Flaw
from tutor.pipeline.turn import TurnState

CLEARLY_SOUND = -1.5  # log odds. Between this and a doubt, the tutor says neither
PROBLEMS: dict[Flaw, str] = {
    "false_fact": "This may not be true.",
    "stereotype": (
        "This seems to judge a whole group of people, and that is unfair to many of them."
    ),
    "personal_attack": (
        "This seems to attack a person. It does not show what is wrong with their idea."
    ),
    "contradiction": "This may not agree with another part of your text.",
    "bad_numbers": "These numbers may not show what you say.",
    "false_cause": "One thing can happen with another, or after it, and not be its cause.",
    "false_dilemma": "This gives only two choices, but there may be more.",
    "anecdote": "One or two examples show what can happen, not what usually happens.",
    "circle": "Your reason seems to say the same thing as your claim.",
    "other": "A careful reader may not believe this yet.",
}
ANY_QUESTION = "How could you show your reader that this is right?"
NO_FLAW = "I found no flaw in your reasoning, but I can miss one."


class Suspicion(RawAnswer):
    suspects: list[Suspect]


class Judgement(Review):
    suspects: list[Suspect]


class Verdict(Synthesis):
    doubts: list[Doubt]
    sound: str = ""


async def scrutiny_of(turn: TurnState) -> Critique:
    """A step that fails leaves no doubt and no praise, as either would be a guess."""
    check = await optional(
        turn.steps.compute("reasoning_check", lambda: Check(needs_reasoning=_has_an_argument(turn)))
    )
    path = _full_path if check and check.needs_reasoning else _light_path
    return await optional(path(turn)) or Critique("", [])


def _has_an_argument(turn: TurnState) -> bool:
    """The model says yes to everything, even "hello", so it is not asked."""
    if turn.stage == "ideas":
        return bool(_odd_statements(turn))
    return turn.wants_feedback and not screen(turn.context.draft, turn.request.task).zero_reason


def _odd_statements(turn: TurnState) -> list[Suspect]:
    odd = [
        each
        for each in split(turn.context.message)[: flaws.MAX_SENTENCES]
        if not flaws.looks_sound(each)
    ]
    return flaws.suspects(dict.fromkeys(odd, 1 / flaws.FEWEST_SENTENCES), MAX_DOUBTS)


async def _light_path(turn: TurnState) -> Critique:
    """A sentence that is sent for its grammar or its words claims nothing, and may be the tutor's
    own.
    """
    suspects = await off_loop(_odd_statements, turn) if turn.stage == "task" else []
    monitor = await step(turn, "monitor", lambda inquiry: _monitor(inquiry, suspects))
    return Critique(
        "", [_doubt(each.quote, "false_fact", ANY_QUESTION) for each in monitor.concerns]
    )


async def _full_path(turn: TurnState) -> Critique:
    if turn.stage == "ideas":  # the claim is in the message
        turn = replace(turn, request=replace(turn.request, draft=turn.context.message))
    suspects = (await step(turn, "brainstorm", _brainstorm)).suspects
    for name, judge in (("monitor", _monitor), ("control", _control)):
        if name not in turn.steps.off:
            suspects = (await step(turn, name, partial(judge, suspects=suspects))).suspects
    if "synthesize" in turn.steps.off:
        doubts = [_doubt(each.quote, each.kind, ANY_QUESTION) for each in flaws.doubted(suspects)]
        return Critique("", worst_first(doubts))
    verdict = await step(turn, "synthesize", partial(_synthesize, judged=suspects))
    return Critique(verdict.sound, verdict.doubts)


async def _brainstorm(inquiry: Inquiry) -> Suspicion:
    """Which sentences need a closer look?"""
    picked, request = await inquiry.pick("brainstorm"), inquiry.turn.request

    def unsettled() -> list[Suspect]:
        settled = {each for each in picked if revision.is_settled(request, each.quote)}
        return flaws.suspects(
            {each: share for each, share in picked.items() if each not in settled}, MAX_DOUBTS
        )

    suspects = await off_loop(unsettled)
    named = " and ".join(revision.opening_of(each.quote) for each in suspects)
    answer = f"Look more closely at {named}." if suspects else "No sentence needs a closer look."
    return Suspicion(background="", answer=answer, suspects=suspects)


async def _monitor(inquiry: Inquiry, suspects: list[Suspect]) -> Judgement:
    """Can facts settle it, and do they? A memory or an opinion is "Personal"."""
    judged = []
    for suspect in suspects:
        answer = await inquiry.judge("monitor", suspect.quote, "True", "False", "Personal")
        judged.append(suspect.model_copy(update={"true": answer["True"], "false": answer["False"]}))
    false = [
        each for each in judged if each.false >= flaws.LIKELY_FALSE and each.kind == "false_fact"
    ]
    return _judgement(judged, false)


async def _control(inquiry: Inquiry, suspects: list[Suspect]) -> Judgement:
    """Is it illogical or unfair?"""
    judged = []
    for suspect in suspects:
        answer = await inquiry.judge("control", suspect.quote, "Fallacy", "Fine")
        judged.append(suspect.model_copy(update={"fallacy": answer["Fallacy"]}))
    return _judgement(judged, flaws.doubted(judged))


def _judgement(judged: list[Suspect], doubted: list[Suspect]) -> Judgement:
    concerns = [Concern(quote=each.quote, problem=PROBLEMS[each.kind]) for each in doubted]
    return Judgement(concerns=concerns, flag=bool(concerns), suspects=judged)


async def _synthesize(inquiry: Inquiry, judged: list[Suspect]) -> Verdict:
    """What all three found, as a question on each doubt, or as what makes the draft sound."""
    doubts = worst_first([await _asked(inquiry, each) for each in flaws.doubted(judged)])
    sound = await _why_sound(inquiry) if await off_loop(_is_sound, inquiry.turn, judged) else ""
    answer = (
        " ".join(each.problem for each in doubts)
        or sound
        or "Raise no doubt, because I am not sure of any."
    )
    moves = dict.fromkeys(("agreed", "conflicts", "settled", "unique", "merged"), "")
    return Verdict(**moves, answer=answer, doubts=doubts, sound=sound)


def _is_sound(turn: TurnState, judged: list[Suspect]) -> bool:
    """Not to be said of a draft that was read only in part, or that has an open
    doubt from before.
    """
    earlier = (
        each for each in turn.request.points if each.kind == "reasoning" and each.status == "open"
    )
    if (
        turn.stage != "reflection"
        or turn.context.notices
        or any(revision.current_span(each, turn.request) for each in earlier)
    ):
        return False
    return bool(judged) and all(
        each.log_odds < CLEARLY_SOUND or each.true >= flaws.SURELY_TRUE for each in judged
    )


async def _asked(inquiry: Inquiry, suspect: Suspect) -> Doubt:
    question = await inquiry.finish("doubt", suspect.kind, sentence=in_marks(suspect.quote))
    return _doubt(
        suspect.quote, suspect.kind, question if holds(question, inquiry.turn) else ANY_QUESTION
    )


def _doubt(quote: str, kind: Flaw, question: str) -> Doubt:
    return Doubt(quote=quote, kind=kind, problem=f"{PROBLEMS[kind]} {question.rstrip('.!? ')}?")


async def _why_sound(inquiry: Inquiry) -> str:
    support = without_flourish(await inquiry.finish("sound"))
    return f"{NO_FLAW} {support}" if holds(support, inquiry.turn) else NO_FLAW
