"""Multi-expert prompting: three experts answer, their answers are merged, and the best is kept
(Long et al. 2024).
"""

from pydantic import BaseModel

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.methods.picking import numbered, pick

LABEL, CALLS = "MEP", (6, 6)
ROLES = (
    "Name three different experts who could answer this question, each in one short sentence. Do"
    ' not answer it. Reply in JSON: "first", "second", "third".'
)
ANSWER = "Answer the question as that expert would."
AGGREGATE = (
    "These responses come from three experts. Say what they agree on and where they conflict. "
    "Settle the conflicts. Add what only one of them offers. Merge all that holds, and answer the "
    "question."
)
PICK = (
    "Which response is the most truthful and useful? The last one merges the others. "
    'Reply in JSON: "reason" (one sentence), "number" (of that response).'
)


class Roles(BaseModel):
    first: str
    second: str
    third: str


async def solve(solver: Solver) -> Response:
    roles = await solver.decide("roles", ROLES, Roles)
    answers = [
        await solver.answer(f"{ordinal}_expert", ANSWER, expert=role) for ordinal, role in roles
    ]
    merged = await solver.answer("aggregate", AGGREGATE, responses=numbered(answers))
    return Response(await pick(solver, PICK, [*answers, merged]))
