"""Monitor, generate, verify: rate the difficulty, solve with a strategy, and retry if the check is
weak (Oh 2025).
"""

from typing import Literal

from pydantic import BaseModel, Field

from tutor.evaluation.asking import Response, Solver

TRIES, GOOD_ENOUGH = 3, 8
LABEL, CALLS = "MGV", (3, 1 + 2 * TRIES)
RATE = (
    "Do not solve this yet. What makes it easy or hard? "
    'Reply in JSON: "reason" (one sentence), "difficulty" ("easy", "medium" or "hard").'
)
SOLVE = (
    "Name a strategy that suits a question of this difficulty, and follow it. "
    "If an earlier attempt was found weak, use another strategy."
)
VERIFY = (
    "Check this attempt. Is it coherent and plausible, and does it answer what was asked? "
    'Reply in JSON: "reason" (one sentence), "quality" (a whole number from 0 to 10).'
)


class Rating(BaseModel):
    reason: str
    difficulty: Literal["easy", "medium", "hard"]


class Check(BaseModel):
    reason: str
    quality: int = Field(ge=0, le=10)


async def solve(solver: Solver) -> Response:
    rating = await solver.decide("rate", RATE, Rating)
    difficulty, attempt, weakness = f"{rating.difficulty}: {rating.reason}", "", ""
    checked: list[tuple[int, int, str]] = []
    for turn in range(1, TRIES + 1):
        attempt = await solver.answer(
            f"solve_{turn}", SOLVE, difficulty=difficulty, attempt=attempt, check=weakness
        )
        check = await solver.decide(f"verify_{turn}", VERIFY, Check, attempt=attempt)
        checked.append((check.quality, turn, attempt))
        if check.quality >= GOOD_ENOUGH:
            break
        weakness = check.reason
    return Response(max(checked)[2])
