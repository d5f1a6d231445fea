"""Fast answers under a checker, then a slower model (Khandelwal et al. 2025).

Here the checker is the model itself.
"""

from pydantic import BaseModel

from tutor.evaluation.asking import Response, Solver

TRIES = 3
LABEL, CALLS = "SOFAI-LM", (2, 2 * TRIES + 1)
FAST = "Answer the question. If an earlier attempt has feedback, use it."
CHECK = (
    'Check this attempt. Reply in JSON: "feedback" (one sentence on what is wrong, if anything),'
    ' "right" (true or false).'
)
SLOW = (
    "Quick attempts at this question failed their check. Think it through with care, one step at a "
    "time."
)


class Check(BaseModel):
    feedback: str
    right: bool


async def solve(solver: Solver) -> Response:
    attempt = feedback = ""
    for turn in range(1, TRIES + 1):
        attempt = await solver.answer(
            f"fast_{turn}", FAST, reasons=False, attempt=attempt, feedback=feedback
        )
        check = await solver.decide(f"check_{turn}", CHECK, Check, attempt=attempt)
        if check.right:
            return Response(attempt)
        feedback = check.feedback
    return Response(await solver.slowly().answer("slow", SLOW, attempt=attempt, feedback=feedback))
