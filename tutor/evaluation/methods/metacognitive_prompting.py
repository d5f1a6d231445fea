"""Five stages of reflection in one prompt (Wang and Zhao 2024)."""

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.reading import read_confidence

LABEL, CALLS = "Metacognitive Prompting", (1, 1)
STAGES = (
    "Say in your own words what is asked. Give your first judgement. Criticise that judgement. "
    "Decide, and give your reason. Then say how sure you are."
)


async def solve(solver: Solver) -> Response:
    text = await solver.answer("answer", STAGES, confidence=True)
    return Response(text, read_confidence(text))
