"""One agent plans and another follows the plan.

Wan et al. (2025) train the two together; this does not.
"""

from tutor.evaluation.asking import Response, Solver

LABEL, CALLS = "ReMA (prompt-only)", (2, 2)
PLAN = (
    "Write a short plan for someone else to follow: what to work out, in what order, and what to "
    "check. Do not solve it."
)
FOLLOW = "Follow the plan step by step, and answer the question."


async def solve(solver: Solver) -> Response:
    plan = await solver.note("plan", PLAN)
    return Response(await solver.answer("answer", FOLLOW, plan=plan))
