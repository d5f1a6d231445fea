"""Multi-agent debate: two debaters, a moderator who may end it, and a judge (Liang et al. 2023)."""

from pydantic import BaseModel

from tutor.evaluation.asking import Response, Solver

ROUNDS = 3
LABEL, CALLS = "MAD", (4, 3 * ROUNDS)
AFFIRM = (
    "You are the first debater. Argue for the answer that you believe, and reply to the other side "
    "if it has spoken."
)
OPPOSE = (
    "You are the second debater. Attack the first debater's reasoning, and argue for the answer "
    "that you believe."
)
MODERATE = (
    "You moderate this debate. Has it made clear which answer is right? "
    'Reply in JSON: "reason" (one sentence), "settled" (true or false).'
)
JUDGE = "You judge this debate. Weigh the arguments, not who spoke last, and answer the question."


class Moderation(BaseModel):
    reason: str
    settled: bool


async def solve(solver: Solver) -> Response:
    debate = ""
    for turn in range(1, ROUNDS + 1):
        debate += (
            f"First debater: {await solver.answer(f'affirm_{turn}', AFFIRM, debate=debate)}\n\n"
        )
        debate += (
            f"Second debater: {await solver.answer(f'oppose_{turn}', OPPOSE, debate=debate)}\n\n"
        )
        if (
            turn < ROUNDS
            and (
                await solver.decide(f"moderate_{turn}", MODERATE, Moderation, debate=debate)
            ).settled
        ):
            break
    return Response(await solver.answer("verdict", JUDGE, debate=debate))
