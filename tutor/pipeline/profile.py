"""The profile generator."""

import re

from tutor.llm.calls import Message
from tutor.llm.quoting import paragraphs, quoted
from tutor.pipeline.terms import Profile
from tutor.pipeline.turn import TurnState

LEVEL_WORDS = {
    "beginner": "A2",
    "elementary": "A2",
    "upper intermediate": "B2",
    "intermediate": "B1",
    "advanced": "C1",
}
LEVEL = re.compile(rf"\b([abc][12]|{'|'.join(LEVEL_WORDS)})\b")


async def profile(turn: TurnState) -> Profile:
    introduction = turn.request.message
    messages: list[Message] = [
        {"role": "system", "content": turn.prompts.fill("system")},
        {
            "role": "user",
            "content": paragraphs(
                quoted("introduction", introduction), turn.prompts.fill("profile")
            ),
        },
    ]
    call = turn.call("profile", Profile, messages)
    return await turn.steps.ask(
        call, lambda answer: _as_said(answer, introduction) if turn.small else answer
    )


def _as_said(answer: Profile, introduction: str) -> Profile:
    """A small model fills every field, so keep those that are mostly the learner's words."""
    said = set(_stems(introduction))
    kept = {
        name: value
        for name, value in answer
        if sum(stem in said for stem in _stems(value)) * 2 > len(_stems(value))
    }
    level = LEVEL.search(introduction.lower().replace("-", " "))
    return Profile.model_validate(
        kept | {"level": LEVEL_WORDS.get(level[1], level[1].upper()) if level else ""}
    )


def _stems(text: str) -> list[str]:
    return [word[:4] for word in re.findall(r"\w{4,}", text.lower())]
