"""The reply to a draft, put together by the program.

The score, quotes and errors in it are those of the page.
"""

import re
from collections.abc import AsyncIterator
from dataclasses import replace

from tutor.llm.quoting import in_marks, paragraphs
from tutor.pipeline import memory, plan, revision, teacher
from tutor.pipeline.checks import holds
from tutor.pipeline.errors import Findings
from tutor.pipeline.extract import ASKING
from tutor.pipeline.material import Material
from tutor.pipeline.sentences import Sentence, holding
from tutor.pipeline.small import flaws
from tutor.pipeline.small.inquiry import Inquiry, step
from tutor.pipeline.small.wording import (
    WHOLE_WORDS,
    cited,
    doubt_line,
    is_cut_short,
    pattern_line,
    sentence_of,
    without_flourish,
)
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.terms import Assessment, Flaw
from tutor.pipeline.turn import TurnState

MAX_PRIORITIES = 3
MIN_WORDS = 5  # of a sentence that is worth a comment
QUESTION_CHARS = 300

THE_SCORE = (
    "Your English scores **{score} out of 5**{so_far}. This score does not judge your ideas."
)
ZERO = "Your text scores **0 out of {out_of}**. {reason}"
UNJUDGED = "I cannot judge {which} of your rubric, so your text has no total on it."
WORKS, TO_WORK_ON, NEXT_STEP = "**What works:**", "**What to work on:**", "**Next step:**"
MORE = "{quote} Your reader may want to know more here. {question}"
ADVICE = "**About your question:** {advice}"
DECLINED = "I cannot write it for you, but here is what I see in your draft."
AFTER_A_DOUBT: dict[Flaw, str] = {
    "false_fact": (
        "Check the fact in point 1 in a source that you trust. Then keep it, or change it."
    ),
    "stereotype": (
        "Write the sentence in point 1 again, so that it says only what you know of real people."
    ),
    "personal_attack": (
        "Write the sentence in point 1 again, so that it answers the idea and not the person."
    ),
    "contradiction": "Decide which point you believe, and change the other.",
    "bad_numbers": "Check the numbers again, and claim only what they show.",
    "false_cause": "Think of one other cause. Then give evidence for yours, or claim less.",
    "false_dilemma": "Name a third choice in your draft, and say what you think of it.",
    "anecdote": "Claim only what your example shows, or add evidence about more people.",
    "circle": "Replace your reason with one that tells the reader something new.",
    "other": "Add a reason or some evidence after the sentence in point 1, or claim less.",
}
AFTER_A_QUESTION = "Answer my question in one or two new sentences in your draft."
AFTER_ERRORS = "Correct that error, and look for others of the same kind."
AFTER_A_ZERO = "Read the task again, and write your own answer to it in English."
GO_ON = "Choose one place in your draft to improve, and change it now."


async def feedback(turn: TurnState, material: Material, notes: str) -> str:
    """`notes` is what MetaCrit says of a sound draft."""
    journal = turn.steps.journal
    progress = await off_loop(revision.progress_in, turn, turn.doubts, material)
    parts = [DECLINED if turn.asks_for_the_text else "", _score(material.assessment), progress]
    await journal.reply_opens(paragraphs(*parts))

    async def write(inquiry: Inquiry) -> str:
        async for part in _parts(inquiry, material, notes):
            parts.append(part)
            await journal.reply_so_far(paragraphs(*parts))
        return paragraphs(*parts)

    return await step(turn, "reply", write)


async def _parts(inquiry: Inquiry, material: Material, notes: str) -> AsyncIterator[str]:
    turn = inquiry.turn
    doubts = list(map(doubt_line, turn.doubts))
    if material.assessment and not material.assessment.score:
        yield paragraphs(_listed(doubts), f"{NEXT_STEP} {AFTER_A_ZERO}")
        return
    if material.unscored and not material.unscored.score:
        yield paragraphs(material.unscored.reasons[0], f"{NEXT_STEP} {AFTER_A_ZERO}")
        return
    best = await _best(inquiry)  # if the model is away, the turn fails here and can be tried again
    strength = await optional(_strength(inquiry, best)) if best else None
    if strength or notes:
        yield " ".join(filter(None, [WORKS, strength, sentence_of(notes)]))
    left_out = await off_loop(plan.left_out, turn)
    language = _commonest_error(turn, material.findings)
    advice = await optional(_advice(inquiry)) if _has_own_question(turn) else ""
    has_room = len([*doubts, *filter(None, [left_out, language])]) < MAX_PRIORITIES
    question = await optional(question_on_draft(inquiry, best)) if has_room and not advice else ""
    yield paragraphs(
        advice or "", _listed([*doubts, *filter(None, [left_out, question, language])])
    )
    if turn.doubts:
        turn = replace(turn, next_step=AFTER_A_DOUBT[turn.doubts[0].kind])
    next_step = turn.next_step or (
        AFTER_A_QUESTION if question else AFTER_ERRORS if language else GO_ON
    )
    yield paragraphs(f"{NEXT_STEP} {next_step}", memory.remark(turn, material.findings))


def _score(assessment: Assessment | None) -> str:
    if assessment is None:
        return ""
    if not assessment.score:
        return ZERO.format(out_of=assessment.out_of, reason=assessment.reasons[0])
    so_far = " so far" if assessment.provisional else ""
    score = THE_SCORE.format(score=assessment.score, so_far=so_far)
    judged = [given.score is not None for _, given in assessment.by_criterion]
    if all(judged):
        return score
    return f"{score} {UNJUDGED.format(which='every part' if any(judged) else 'the parts')}"


def _listed(priorities: list[str]) -> str:
    lines = "\n".join(
        f"{number}. {line}" for number, line in enumerate(priorities[:MAX_PRIORITIES], 1)
    )
    return paragraphs(TO_WORK_ON, lines) if lines else ""


async def _best(inquiry: Inquiry) -> Sentence | None:
    """Asked for the best sentence, the model often picks the boldest, which is the flawed one."""
    return await off_loop(_first_that_looks_sound, await _ranked(inquiry, "best"))


def _first_that_looks_sound(ranked: list[Sentence]) -> Sentence | None:
    return next(filter(flaws.looks_sound, ranked[: flaws.MAX_SENTENCES]), None)


async def _ranked(inquiry: Inquiry, prompt: str) -> list[Sentence]:
    """One that is short enough to quote whole goes before a run-on."""
    picked = await inquiry.pick(prompt)
    taken = await off_loop(_doubted_now_or_before, inquiry.turn)
    usable = [
        each for each in picked if each.quote not in taken and len(each.text.split()) >= MIN_WORDS
    ]
    return sorted(usable, key=lambda each: (len(each.text.split()) > WHOLE_WORDS, -picked[each]))


def _doubted_now_or_before(turn: TurnState) -> set[str]:
    earlier = (
        holding(each.quote, turn.context.draft)
        for each in turn.request.points
        if each.kind == "reasoning"
    )
    teachers = teacher.sentences_spoken_on(turn)
    return (
        teachers
        | {doubt.quote for doubt in turn.doubts}
        | {sentence.quote for sentence in earlier if sentence}
    )


async def _strength(inquiry: Inquiry, sentence: Sentence) -> str:
    praise = without_flourish(await inquiry.finish("praise", sentence=in_marks(sentence.text)))
    if is_cut_short(praise) or not holds(praise, inquiry.turn):
        return ""
    return f"{cited(sentence.quote)} {sentence_of(praise)}"


async def question_on_draft(inquiry: Inquiry, best: Sentence | None = None) -> str:
    """On the sentence that most needs developing.

    To ask for more of a flawed one would accept it.
    """
    draft = inquiry.turn.context.draft
    ranked = [
        each
        for each in await _ranked(inquiry, "thinnest")
        if each != best and flaws.is_a_statement(each)
    ]
    ranked.sort(key=lambda each: _is_developed_later(each, draft))
    sentence = await off_loop(_first_that_looks_sound, ranked)
    if sentence is None:
        return ""
    question = await inquiry.finish("more", sentence=in_marks(sentence.text))
    said = MORE.format(quote=cited(sentence.quote), question=sentence_of(question, "?"))
    return said if holds(question, inquiry.turn) else ""


def _is_developed_later(sentence: Sentence, draft: str) -> bool:
    """An introduction, or a paragraph's first sentence.

    The model would ask for what the next lines say.
    """
    before = draft[: sentence.span.start].lstrip()
    is_in_the_introduction = "\n" not in before and draft.strip().count("\n") > 1
    return is_in_the_introduction or not before.rpartition("\n")[2].strip()


def _has_own_question(turn: TurnState) -> bool:
    """Such as one about the paragraphs. A request for feedback is answered by the whole reply."""
    message = turn.context.message
    return (
        "?" in message
        and len(message) <= QUESTION_CHARS
        and not re.search(ASKING, message, re.IGNORECASE)
    )


async def _advice(inquiry: Inquiry) -> str:
    """Advice, since the model's yes or no would always be yes."""
    advice = await inquiry.finish("advice", question=in_marks(inquiry.turn.context.message))
    return ADVICE.format(advice=sentence_of(advice)) if holds(advice, inquiry.turn) else ""


def _commonest_error(turn: TurnState, findings: Findings | None) -> str:
    """While drafting, meaning comes before form."""
    if turn.stage != "reflection" or findings is None or not findings.patterns:
        return ""
    pattern = findings.patterns[0]
    return pattern_line(findings.text, findings.of_kind(pattern.kind)[0], pattern.count)
