"""Zero-shot chain of thought (Kojima et al. 2022)."""

from tutor.evaluation.asking import Response, Solver

LABEL, CALLS = "Zero-shot CoT", (1, 1)
THINK = "Work through the question one step at a time, and then answer it."


async def solve(solver: Solver) -> Response:
    return Response(await solver.answer("answer", THINK))
