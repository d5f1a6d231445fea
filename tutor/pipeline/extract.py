"""Find the learner's writing in a message.

Only positions come back, so the draft is never retyped.
"""

import re

from pydantic import BaseModel

from tutor.llm.quoting import quoted
from tutor.pipeline import router
from tutor.pipeline.message_parts import part_spans
from tutor.pipeline.steps import off_loop, optional
from tutor.pipeline.turn import TurnState

MIN_WORDS = 20  # less is a sentence to talk about, not a draft to score
EDGE = 8  # a request is at the start or the end, so only this many parts of each are looked at
GREETING = re.compile(
    r"(?i)^\W*(hi|hello|hey|good (morning|evening)|thanks?|okay|ok|please)\b(\W+\w+){0,3}\W*$"
)
THE_TEXT = (
    r"\b(my|this|the|an?) (\w+ )?(essay|draft|text|writing|paragraph|composition|introduction"
    r"|conclusion)\b"
)
ASKING = (
    r"\b(feedback|proofread|how good|how (is|was) (it|this)|is (it|this) (good|ok|okay|correct)"
    r"|what (score|grade|band)|here (it )?is\b|what (do )?(you|u) think\W*$|i('m| am) stuck"
    r"|what (should|can|do) i (write|add)"
    r"|(check|correct|fix|score|rate|grade|mark|review|read|improve|assess|judge) (it|this)\W*"
    r"(please|for me|$)|(my|the|any) (grammar|spelling|errors|score)\b"
    r"|(my|any) mistakes\W*(please|$)|i (have )?finished\W*$)"
)
TO_THE_TUTOR = re.compile(f"{THE_TEXT}|{ASKING}", re.IGNORECASE)


class Parts(BaseModel):
    first: int  # counted from 1; 0 when the message holds no writing
    last: int


async def extract(turn: TurnState) -> str:
    message = turn.request.message
    if turn.request.draft.strip() or "extract" in turn.steps.off:
        return ""
    spans = part_spans(message)
    parts = [span.of(message) for span in spans]
    if turn.small or len(message.split()) < MIN_WORDS:  # a small model cannot count parts
        chosen = await turn.steps.compute("extract", lambda: _by_rule(parts))
    else:
        chosen = await optional(
            turn.ask("extract", Parts, parts=_numbered(parts))
        ) or await off_loop(_by_rule, parts)
    if not 1 <= chosen.first <= chosen.last <= len(spans):
        return ""
    # From its neighbours' edges, so that it keeps a list's first mark or a closing emoji.
    start = spans[chosen.first - 2].end if chosen.first > 1 else 0
    end = spans[chosen.last].start if chosen.last < len(spans) else len(message)
    writing = message[start:end].strip()
    return writing if len(writing.split()) >= MIN_WORDS else ""


def _numbered(parts: list[str]) -> str:
    shown = [
        (number, part)
        for number, part in enumerate(parts, 1)
        if number <= EDGE or number > len(parts) - EDGE
    ]
    return quoted("parts", "\n".join(f"{number}. {part[:80]}" for number, part in shown))


def _by_rule(parts: list[str]) -> Parts:
    """All but the parts at either end that speak to the tutor."""
    if len(" ".join(parts).split()) < MIN_WORDS:
        return Parts(first=0, last=0)
    backwards = parts[::-1]
    # With no request, "Hello" and "Thank you" belong to the writing, which may be a letter.
    polite = bool(_request_length(parts, polite=False) or _request_length(backwards, polite=False))
    return Parts(
        first=1 + _request_length(parts, polite),
        last=len(parts) - _request_length(backwards, polite),
    )


def _request_length(parts: list[str], polite: bool) -> int:
    """How many parts at the start are a request.

    A very short one before or between such parts belongs to it.
    """
    length = 0
    for number, part in enumerate(parts[:EDGE], 1):
        if _is_request(part) or (polite and GREETING.search(part) and number == length + 1):
            length = number
        elif len(part.split()) > 6 or number > length + 1:
            break
    return length


def _is_request(part: str) -> bool:
    if len(part.split()) > 25 or re.search(r"\b[Ii]n (this|my) essay\b", part):
        return False
    return bool(TO_THE_TUTOR.search(part)) or router.is_request(part)
