"""One call, and no reasoning asked for."""

from tutor.evaluation.asking import Response, Solver

LABEL, CALLS = "Zero-shot", (1, 1)
ANSWER = "Answer the question."


async def solve(solver: Solver) -> Response:
    return Response(await solver.answer("answer", ANSWER, reasons=False))
