"""The tutor's three conditions as methods, and the model-labelled cases that they are tried on."""

from pathlib import Path

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.items import Refused
from tutor.evaluation.methods import Method
from tutor.pipeline.prompts import shipped
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import CONDITIONS, Condition, Request

CASES = Path(__file__).with_name("cases.jsonl")
CALLS: dict[Condition, tuple[int, int]] = {"zero-shot": (2, 3), "multi-agent": (2, 7), "metacrit": (3, 12)}


def find(name: str) -> Method:
    if name not in CONDITIONS:
        raise Refused(f"`tutoring` compares the tutor's conditions: {', '.join(CONDITIONS)}. “{name}” is not one.")
    condition = CONDITIONS[CONDITIONS.index(name)]

    async def solve(solver: Solver) -> Response:
        case = solver.question
        outcome = await run_turn(Request(case.text, condition, draft=case.draft, task=case.task), solver.model)
        fixed = " The reply is the fixed support text, and not the model's." if outcome.stage == "support" else ""
        missing = f" It did without: {', '.join(outcome.missing)}." if outcome.missing else ""
        return Response(outcome.reply, remark=f"Stage: {outcome.stage}.{fixed}{missing}")

    return Method(name, solve, CALLS[condition], shipped().version)
