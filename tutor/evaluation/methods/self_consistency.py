"""Universal self-consistency: the model picks the most consistent of its samples (Chen et al.
2023).
"""

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.methods.cot import THINK
from tutor.evaluation.methods.picking import pick

SAMPLES, TEMPERATURE = 5, 0.7
LABEL, CALLS = "Universal self-consistency", (SAMPLES + 1, SAMPLES + 1)
PICK = (
    "Which response agrees best with most of the others? "
    'Reply in JSON: "reason" (one sentence), "number" (of that response).'
)


async def solve(solver: Solver) -> Response:
    samples = [
        await solver.answer(f"sample_{n}", THINK, temperature=TEMPERATURE)
        for n in range(1, SAMPLES + 1)
    ]
    return Response(await pick(solver, PICK, samples))
