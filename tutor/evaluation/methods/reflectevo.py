"""Answer, reflect, answer again.

Li et al. (2025) train a model, and tell it when it is wrong. This does neither.
"""

from tutor.evaluation.asking import Response, Solver

LABEL, CALLS = "ReflectEvo (prompt-only)", (3, 3)
ANSWER = "Answer the question, and say why."
REFLECT = (
    "This attempt may be right or wrong. Check each step. If you find an error, say where it is, "
    "what caused it and how to avoid it. Do not answer again yet."
)
RETRY = "Answer the question again, with the reflection in mind."


async def solve(solver: Solver) -> Response:
    attempt = await solver.answer("attempt", ANSWER)
    reflection = await solver.note("reflect", REFLECT, attempt=attempt)
    return Response(await solver.answer("answer", RETRY, attempt=attempt, reflection=reflection))
