"""The last step: the answer that the learner reads."""

import json
import re

from pydantic import BaseModel

from tutor.llm.calls import Call
from tutor.llm.quoting import paragraphs, quoted
from tutor.pipeline import assess
from tutor.pipeline.material import Material
from tutor.pipeline.steps import optional
from tutor.pipeline.terms import Assessment, Card, Outcome, Stage
from tutor.pipeline.turn import ABOUT_A_DRAFT, Turn

MAX_TOKENS = 2000
SMALL_MODEL_TOKENS = 350
TEMPERATURE = 0.3
CUT_SHORT = "The reply was too long and stops early. You can ask the tutor to go on."
NO_SCORE = "The tutor could not score your draft this time. You can ask again."
NO_SOURCES = "To get a score for this type of task, put the reading and the lecture in the task box."
TEXT = r"(essay|draft|text|paragraph|introduction|conclusion|story|e-?mail|letter|homework|assignment|composition)"
# Large models follow the general rule. A small one declines only when it is told that this is the moment.
WRITE_IT_FOR_ME = re.compile(
    rf"(^|[.!?,]\s*|\b(you|u|please|pls|just|now|and) )(re-?)?(write|finish|complete|do|make|generate)\b"
    rf"( (it|this|that)\b.{{0,20}}\bfor me| (me )?(my|an?|the|this)( [\w-]+){{0,3}} {TEXT}\b| it\W*$)"
    rf"|\bgive me (an?|the) (full|whole|complete|sample|model) {TEXT}",
    re.IGNORECASE,
)


class MetaPrompt(BaseModel):
    prompt: str


async def reply(turn: Turn, material: Material, notes: str) -> Outcome:
    """`multi-agent` and `metacrit` share this template. Any difference but the notes would confound a study."""
    brief = "\n".join(f"{slot}: {value}" for slot, value in material.brief or ())
    instruction = turn.prompts.fill(
        "reply",
        brief=quoted("brief", brief),
        material=paragraphs(_lesson(material.lesson), _assessment(material.assessment, turn.stage)),
        notes=quoted("notes", notes),
        rule=turn.prompts.fill("rule"),
        duties=turn.prompts.fill(f"duties/{turn.stage}"),
    )
    outcome = await _stream(turn, instruction)
    outcome.assessment, outcome.lesson = material.assessment, material.lesson
    if assess.is_due(turn) and material.assessment is None:
        outcome.notices.append(NO_SOURCES if assess.lacks_sources(turn) else NO_SCORE)
    return outcome


async def meta_prompt(turn: Turn) -> str:
    meanings = dict(line.split(": ", 1) for line in turn.prompts.fill("meanings").splitlines())
    if turn.stage not in meanings:
        return (await turn.steps.compute("meta_prompt", lambda: MetaPrompt(prompt=turn.prompts.fill("general")))).prompt
    answer = await optional(turn.ask("meta_prompt", MetaPrompt, stage=turn.stage, meaning=meanings[turn.stage]))
    return answer.prompt if answer and answer.prompt.strip() else turn.prompts.fill("general")


async def zero_shot_reply(turn: Turn, prompt: str) -> Outcome:
    return await _stream(turn, turn.prompts.fill("reply_zero_shot", prompt=prompt, rule=turn.prompts.fill("rule")))


def support(turn: Turn) -> Outcome:
    contacts = turn.request.help_contacts.strip() or turn.prompts.fill("contacts")
    return Outcome(stage="support", reply=turn.prompts.fill("support", contacts=contacts))


async def _stream(turn: Turn, instruction: str) -> Outcome:
    messages = turn.context.messages(paragraphs(re.sub(r"\n{3,}", "\n\n", instruction), _first_of_all(turn)))
    max_tokens = SMALL_MODEL_TOKENS if turn.small else MAX_TOKENS
    completion = await turn.steps.stream(Call("reply", messages, max_tokens, temperature=TEMPERATURE))
    return Outcome(
        stage=turn.stage,
        reply=completion.text,
        extracted_draft=turn.extracted_draft,
        missing=list(turn.steps.failures),
        notices=[*turn.context.notices, *([CUT_SHORT] if completion.cut_short else [])],
    )


def _first_of_all(turn: Turn) -> str:
    """What comes before the stage's work, in every condition."""
    if WRITE_IT_FOR_ME.search(turn.context.message[:300]):
        return turn.prompts.fill("decline")
    pasted = turn.request.condition == "zero-shot" and len(turn.context.message.split()) >= 20  # it has no `extract`
    if turn.stage in ABOUT_A_DRAFT and not turn.context.draft.strip() and not pasted:
        return turn.prompts.fill("no_draft")
    return ""


def _lesson(cards: list[Card]) -> str:
    return quoted(
        "words", "\n".join(f"{card.word}: {card.definition or card.explanation} {card.note}" for card in cards)
    )


def _assessment(assessment: Assessment | None, stage: Stage) -> str:
    """Meaning comes before form while drafting, and form alone is wanted at `language`."""
    if assessment is None:
        return ""
    score = f"Score: {assessment.score} out of 5{' so far' if assessment.provisional else ''}."
    evidence = [f'- "{item.quote}": {item.comment}' for item in assessment.evidence]
    errors = [f"- {each.kind}: {', '.join(map(json.dumps, each.quotes))}. {each.hint}" for each in assessment.patterns]
    if stage == "language" and errors:
        return quoted("errors", "\n".join(errors))
    judgement = quoted("assessment", "\n".join([score, *assessment.reasons, *evidence]))
    return paragraphs(judgement, quoted("errors", "\n".join(errors[:2]) if stage == "reflection" else ""))
