"""The draft's language errors, as the reply is told them.

A model invents errors, so it may speak of no others.
"""

from collections.abc import Awaitable
from dataclasses import dataclass

from tutor.language.alignment import unix_lines, words_around
from tutor.language.proofreading import (
    TYPES,
    UNKNOWN,
    Error,
    Pattern,
    Proofreading,
    by_rules,
    patterns,
)
from tutor.language.spans import Span
from tutor.llm.quoting import in_marks
from tutor.pipeline.steps import off_loop, within
from tutor.pipeline.turn import ABOUT_A_DRAFT, TurnState

# How long they may keep the reply waiting, once the rest of its round has ended.
MOMENT_SECONDS = 0.15
LESSON_SECONDS = 10  # the same at the stage `language`, which has nothing else to speak of
WORDS_BESIDE = 3


@dataclass(frozen=True)
class Findings:
    text: str
    errors: list[Error]
    detector: str

    @property
    def patterns(self) -> list[Pattern]:
        return patterns(self.text, self.errors)

    def of_kind(self, kind: str) -> list[Error]:
        """Best first."""
        return sorted(
            (each for each in self.errors if TYPES[each.type] == kind),
            key=lambda each: -each.priority,
        )


async def proofread(turn: TurnState, text: str) -> Proofreading | None:
    return await (turn.proofreader.read(text) if turn.proofreader else off_loop(by_rules, text))


async def findings_of(turn: TurnState) -> Findings | None:
    """Of the whole draft. With none, a question about language holds its own sentence."""
    request = turn.request
    texts = (
        request.draft,
        request.earlier_draft,
        request.message if turn.stage == "language" else "",
    )
    text = unix_lines(next(filter(str.strip, texts), ""))
    result = await proofread(turn, text) if text and turn.stage in ABOUT_A_DRAFT else None
    return Findings(text, result.errors, result.detector) if result else None


def patience(turn: TurnState) -> float | None:
    """How many more seconds the reply waits.

    Under load the notes come later, and the reply does without them.
    """
    window = turn.proofreader.window_seconds if turn.proofreader else None
    if window is None:
        return None
    if turn.stage == "language":
        return LESSON_SECONDS
    return max(MOMENT_SECONDS, window - turn.steps.seconds)


async def in_time(turn: TurnState, coming: Awaitable[Findings | None]) -> Findings | None:
    return await within(patience(turn), coming)


def asked_about(turn: TurnState, findings: Findings) -> Error | None:
    """A note's Ask the tutor button puts its words and its hint in the message."""
    message = turn.request.message
    quoted = (
        each for each in findings.errors if f"“{findings.text[each.start : each.end]}”" in message
    )
    return next((each for each in quoted if each.hint in message), None)


def listed(turn: TurnState, findings: Findings | None) -> list[str]:
    """A line for each pattern. No fix is among them: the learner makes the change."""
    if findings is None:
        return []
    if asked := asked_about(turn, findings):
        return [line(findings.text, asked)]
    most = 3 if turn.stage == "language" else 2
    return [
        line(findings.text, findings.of_kind(each.kind)[0], each.count)
        for each in findings.patterns[:most]
    ]


def line(text: str, error: Error, count: int = 1) -> str:
    span = Span(error.start, error.end)
    where = (
        f"{in_marks(span.of(text))} in {in_marks(words_around(span, text, WORDS_BESIDE).of(text))}"
    )
    times = f" ({count} times)" if count > 1 else ""
    said = (
        "The rule is not known, so give none."
        if error.type == UNKNOWN
        else error.rule or error.hint
    )
    return f"- {TYPES[error.type]}{times}: {where}. {said}"
