"""The last step: the answer that the learner reads."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from tutor.llm.calls import Call, Message
from tutor.llm.quoting import in_marks, paragraphs, quoted
from tutor.metacrit.answers import Concern
from tutor.pipeline import (
    argument,
    criteria,
    discussion,
    language,
    memory,
    plan,
    planning,
    revision,
    teacher,
)
from tutor.pipeline.changes import changes_for_reply
from tutor.pipeline.checks import checks_for, holds
from tutor.pipeline.class_rules import rules_for_reply
from tutor.pipeline.coaching import Coaching, coaching
from tutor.pipeline.extract import MIN_WORDS
from tutor.pipeline.material import Material
from tutor.pipeline.small.feedback import feedback
from tutor.pipeline.small.practice import STANDARD_TEXT, practice
from tutor.pipeline.small.wording import doubt_line
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import Assessment, Card, Outcome
from tutor.pipeline.turn import ABOUT_A_DRAFT, TurnState

MAX_TOKENS = 2000
SMALL_MODEL_TOKENS = 350
REMINDER_CHARS = 300
# Enough to work on without a draft.
HOLDS_A_SENTENCE = re.compile(r"[:\"“'‘?\n][^\S\n]*+\S{1,40}+ \S+ \S|(?<!\S)(\S++ ){10}")
TEMPERATURE = 0.3
CUT_SHORT = "The reply was too long and stops early. You can ask the tutor to go on."


class MetaPrompt(BaseModel):
    prompt: str


async def reply(
    turn: TurnState, material: Material, notes: str, doubts: Sequence[Concern] = ()
) -> Outcome:
    """`multi-agent` and `metacrit` share this template.

    Any difference but the notes would confound a study.
    """
    if material.ruling:
        return await _after_a_ruling(turn, material.ruling, notes)
    coached = await coaching(turn, material.findings)
    outcome = await _composed(turn, material, coached, notes) or await _written(
        turn, material, coached, notes, doubts
    )
    outcome.assessment, outcome.lesson = material.assessment, material.lesson
    if material.unscored:
        evidence = material.unscored.evidence
        outcome.evidence = [item for item in evidence if holds(item.comment, turn)]
    outcome.detector = material.findings.detector if material.findings else ""
    if task := coached.exercise:  # an outcome is in the learner's download
        outcome.exercise = (
            task if turn.request.show_fixes else task.model_copy(update={"fix": None})
        )
    if material.no_score:
        outcome.notices.append(material.no_score)
    return outcome


async def _composed(
    turn: TurnState, material: Material, coached: Coaching, notes: str
) -> Outcome | None:
    """A small model cannot keep to the facts, so where the reply is made of them the program places
    them.
    """
    if not turn.small:
        return None
    if turn.wants_feedback:
        text = await feedback(turn, material, notes)
        return _outcome(replace(turn, next_step=memory.next_step_in(text)), text)
    if not (text := practice(turn, material.findings, coached)):
        return None
    await turn.steps.journal.reply_so_far(await turn.steps.compute("reply", lambda: text))
    return _outcome(turn, text, STANDARD_TEXT)


async def _written(
    turn: TurnState, material: Material, coached: Coaching, notes: str, doubts: Sequence[Concern]
) -> Outcome:
    brief = "\n".join(f"{slot}: {value}" for slot, value in material.brief or () if value)
    marks = (
        "" if coached.exercise else _assessment(material.assessment) or _remarks(material.unscored)
    )
    about_draft = marks, coached.material, language.for_reply(turn, material.assessment)
    revised = await off_loop(revision.for_reply, turn, doubts, material)
    instruction = turn.prompts.fill(
        "reply",
        material=paragraphs(
            _lesson(material.lesson),
            criteria.for_reply(turn),
            *about_draft,
            revised,
            await off_loop(_earlier, turn, material),
        ),
        notes=paragraphs(notes, memory.for_notes(turn)),
        duties=planning.duties(turn, material.planned) or coached.duties,
    )
    opening = paragraphs(*map(doubt_line, doubts)) if turn.small else ""
    outcome = await _stream(turn, quoted("brief", brief), instruction, opening, material)
    return planning.finished(turn, material.planned, outcome)


async def _after_a_ruling(turn: TurnState, ruling: discussion.Ruling, notes: str) -> Outcome:
    """MetaCrit ran beside the ruling, so its notes may doubt what is now settled."""
    notes = "" if ruling.result == "withdrawn" else notes
    instruction = turn.prompts.fill(
        "reply", material="", notes=notes, duties=discussion.duties(turn, ruling)
    )
    outcome = await _stream(turn, "", instruction, discussion.opening(turn, ruling))
    return outcome.model_copy(update={"discussed": ruling.discussed})


async def meta_prompt(turn: TurnState) -> str:
    if "meta_prompt" in turn.steps.off:
        return turn.prompts.fill("general")
    meanings = dict(line.split(": ", 1) for line in turn.prompts.fill("meanings").splitlines())
    if turn.stage not in meanings:
        return (
            await turn.steps.compute(
                "meta_prompt", lambda: MetaPrompt(prompt=turn.prompts.fill("general"))
            )
        ).prompt
    answer = await optional(
        turn.ask("meta_prompt", MetaPrompt, stage=turn.stage, meaning=meanings[turn.stage])
    )
    return answer.prompt if answer and answer.prompt.strip() else turn.prompts.fill("general")


async def zero_shot_reply(turn: TurnState, prompt: str) -> Outcome:
    return await _stream(turn, quoted("your_prompt", prompt), turn.prompts.fill("reply_zero_shot"))


async def _stream(
    turn: TurnState,
    guidance: str,
    instruction: str,
    opening: str = "",
    material: Material | None = None,
) -> Outcome:
    """The instruction has its own chat turn, in the learner's voice.

    After tags, a small model writes more tags.
    """
    instruction = re.sub(r"\n{3,}", "\n\n", instruction)
    guidance = paragraphs(await changes_for_reply(turn), await teacher.for_reply(turn), guidance)
    if urgent := _first_of_all(turn):
        guidance, instruction = paragraphs(guidance, instruction), urgent
    if turn.asks_for_the_text and not turn.small:
        instruction = paragraphs(instruction, turn.prompts.fill("decline_and_help"))
    rules = (
        turn.prompts.fill("rule"),
        "" if turn.request.show_fixes else turn.prompts.fill("errors/no_fixes"),
        *rules_for_reply(turn),
    )
    messages: list[Message] = [
        *turn.context.messages(paragraphs(guidance, *rules)),
        {"role": "assistant", "content": turn.prompts.fill("ready")},
        {"role": "user", "content": paragraphs(_reminder(turn), instruction)},
    ]
    max_tokens = SMALL_MODEL_TOKENS if turn.small else MAX_TOKENS
    call = Call("reply", messages, max_tokens, temperature=TEMPERATURE)
    checks = checks_for(turn, material)
    completion = await turn.steps.stream(call, opening, checks.so_far)
    text = paragraphs(opening, checks.whole(completion.text))
    return _outcome(turn, text, CUT_SHORT) if completion.cut_short else _outcome(turn, text)


def _outcome(turn: TurnState, text: str, *notices: str) -> Outcome:
    return Outcome(
        stage=turn.stage,
        reply=text,
        extracted_draft=turn.extracted_draft,
        next_step=turn.next_step,
        missing=list(turn.steps.failures),
        notices=[*turn.context.notices, *notices],
    )


def _reminder(turn: TurnState) -> str:
    message = turn.context.message
    if len(message) <= REMINDER_CHARS:
        return turn.prompts.fill("reminder", message=in_marks(message))
    return ""


def _first_of_all(turn: TurnState) -> str:
    """What comes before the stage's work, in every condition."""
    if turn.asks_for_the_text and turn.small:  # it declines only when that is all that it is told
        return turn.prompts.fill("decline")
    return turn.prompts.fill("no_draft") if _lacks_a_draft(turn) else ""


def _lacks_a_draft(turn: TurnState) -> bool:
    message = turn.context.message
    if turn.stage not in ABOUT_A_DRAFT or turn.context.draft.strip() or turn.answer:
        return False
    if turn.request.condition == "zero-shot" and len(message.split()) >= MIN_WORDS:
        return False  # it has no `extract`, so the draft may be in the message
    return turn.stage == "reflection" or not HOLDS_A_SENTENCE.search(message)


def _earlier(turn: TurnState, material: Material) -> str:
    """What the memory and the plan have to say.

    A text that scores 0 is no attempt to compare them with.
    """
    if material.assessment and not material.assessment.score:
        return ""
    return paragraphs(memory.for_reply(turn, material.findings), plan.for_reply(turn))


def _lesson(cards: list[Card]) -> str:
    words = "\n".join(
        f"- {card.word}: {card.definition or card.explanation} {card.note}".strip()
        for card in cards
    )
    return f"Useful words:\n{words}" if cards else ""


def _assessment(assessment: Assessment | None) -> str:
    if assessment is None:
        return ""
    so_far = " so far" if assessment.provisional else ""
    score = f"You marked my draft {assessment.score} out of {assessment.out_of}{so_far}:"
    return _remarks(assessment, heading="\n".join([score, *criteria.score_lines(assessment)]))


def _remarks(assessment: Assessment | None, heading: str = "You noted this of my draft:") -> str:
    if assessment is None:
        return ""
    evidence = [f"- {in_marks(item.quote)}: {item.comment}" for item in assessment.evidence]
    reasons = [f"- {reason}" for reason in assessment.reasons] + criteria.reason_lines(assessment)
    return "\n".join([heading, *reasons, *evidence, *argument.for_reply(assessment)])
