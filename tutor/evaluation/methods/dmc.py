"""An answer with a stated confidence, to measure how well a model knows what it knows (Wang et al.
2025).
"""

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.reading import read_confidence

LABEL, CALLS = "DMC", (1, 1)
ANSWER = "Answer the question, and be honest about how sure you are."


async def solve(solver: Solver) -> Response:
    text = await solver.answer("answer", ANSWER, reasons=False, confidence=True)
    return Response(text, read_confidence(text))
