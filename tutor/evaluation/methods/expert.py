"""ExpertPrompting: describe the ideal expert, then answer as that expert (Xu et al. 2023)."""

from tutor.evaluation.asking import Response, Solver

LABEL, CALLS = "ExpertPrompting", (2, 2)
DESCRIBE = (
    "Describe the expert who is best placed to answer: their field, training and experience. Begin"
    ' with "You are". Do not answer the question.'
)
ANSWER = "Answer the question as that expert would."


async def solve(solver: Solver) -> Response:
    expert = await solver.note("describe", DESCRIBE)
    return Response(await solver.answer("answer", ANSWER, expert=expert))
