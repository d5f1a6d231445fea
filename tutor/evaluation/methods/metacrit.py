"""The tutor's own four agents, with their prompts in `tutor/metacrit/prompts`."""

from tutor.evaluation.asking import Response, Solver, shared_prompts
from tutor.metacrit import examine

LABEL, CALLS = "MetaCrit", (4, 4)


async def solve(solver: Solver) -> Response:
    wanted = _wanted(solver)
    examination = await examine(
        solver.posed, solver.fitted_model, focus={"brainstorm": wanted, "synthesize": wanted}
    )
    return Response(examination.answer, examination=examination)


def _wanted(solver: Solver) -> str:
    if solver.question.form == "long":
        return solver.wanted
    return shared_prompts().fill(
        "end/in_field_small" if solver.model.small else "end/in_field", what=solver.wanted
    )
