"""A tutor that may only ask. The program puts the reply together, so it can hold nothing else."""

from pydantic import BaseModel, Field

from tutor.language.screening import screen
from tutor.llm.quoting import exact_words, paragraphs
from tutor.pipeline import teacher
from tutor.pipeline.checking.marks import MARKED, sentences
from tutor.pipeline.checks import holds
from tutor.pipeline.class_rules import rules_for_reply
from tutor.pipeline.small.feedback import question_on_draft
from tutor.pipeline.small.inquiry import step
from tutor.pipeline.small.wording import cited, sentence_of
from tutor.pipeline.steps import off_loop
from tutor.pipeline.terms import PLAN_PARTS, Outcome
from tutor.pipeline.turn import TurnState
from tutor.pipeline.understanding import as_asked, with_stage

MAX_QUESTIONS = 3
MAX_WORDS = 30  # a longer question has room for an answer
STANDARD_QUESTIONS = "These are standard questions. The AI model did not write them."
OPENING = "On this assignment I can only ask you questions."


class Question(BaseModel):
    quote: str = ""
    question: str


class Questions(BaseModel):
    questions: list[Question] = Field(max_length=MAX_QUESTIONS)


async def questions_only(turn: TurnState) -> Outcome:
    turn = as_asked(await with_stage(turn))
    asked = await (_by_small_model(turn) if turn.small else _by_model(turn))
    notices = list(turn.context.notices)
    if not asked:
        asked = [turn.prompts.fill(f"plan/questions/{part}") for part in PLAN_PARTS]
        notices.append(STANDARD_QUESTIONS)
    listed = "\n".join(f"- {question}" for question in asked)
    return Outcome(
        stage=turn.stage,
        reply=paragraphs(OPENING, listed),
        notices=notices,
        missing=list(turn.steps.failures),
    )


async def _by_model(turn: TurnState) -> list[str]:
    instruction = paragraphs(
        await teacher.for_reply(turn), *rules_for_reply(turn), turn.prompts.fill("class/questions")
    )
    answer = await turn.steps.ask(
        turn.call("questions", Questions, turn.context.messages(instruction))
    )
    return [_line(turn, each) for each in answer.questions if _only_asks(turn, each.question)]


async def _by_small_model(turn: TurnState) -> list[str]:
    """It can ask for more about a sentence of the draft, and nothing else."""
    if not turn.wants_feedback:
        return []
    if (await off_loop(screen, turn.context.draft, turn.request.task)).zero_reason:
        return []
    question = await step(turn, "reply", question_on_draft)
    return [question] if question else []


def _only_asks(turn: TurnState, words: str) -> bool:
    question = " ".join(words.split())
    is_one_question = question.endswith("?") and len(sentences(question)) == 1
    is_short = len(question.split()) <= MAX_WORDS
    return (
        is_one_question and is_short and not _offers_words(turn, question) and holds(question, turn)
    )


def _offers_words(turn: TurnState, question: str) -> bool:
    """As in “Why not write ‘…’?”."""
    known = paragraphs(turn.context.draft, turn.context.message, turn.context.task)
    quoted = (match[match.lastgroup or 0] for match in MARKED.finditer(question))
    return not all(exact_words(words, known) for words in quoted)


def _line(turn: TurnState, asked: Question) -> str:
    quote = exact_words(asked.quote, turn.context.draft)
    question = sentence_of(asked.question, "?")
    return f"{cited(quote)} {question}" if quote else question
