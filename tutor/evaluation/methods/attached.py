"""`+monitor` and `+control`: one of MetaCrit's agents reviews another method's response, which is
then revised.
"""

from tutor.evaluation.asking import Response, Solver
from tutor.evaluation.reading import read_confidence
from tutor.metacrit import Agents

AGENTS = ("monitor", "control")
CALLS = 2
REVISE = (
    "Answer the question again. Mend the response where the review is right, and keep it where the "
    "review is wrong."
)


async def revise(solver: Solver, response: Response, agent: str) -> Response:
    agents = Agents.on_question(solver.posed, solver.model)
    review = await (agents.monitor if agent == "monitor" else agents.control)(response.text)
    stated = response.confidence is not None
    text = await solver.answer(
        f"revise_after_{agent}",
        REVISE,
        confidence=stated,
        response=response.text,
        review=review.as_text(),
    )
    return Response(text, read_confidence(text) if stated else None)
