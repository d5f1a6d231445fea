"""One call that picks among several responses."""

from typing import Annotated

from pydantic import Field, create_model

from tutor.evaluation.asking import Solver


async def pick(solver: Solver, instruction: str, responses: list[str]) -> str:
    """The instruction asks for "reason" and "number"."""
    schema = create_model("Pick", reason=str, number=Annotated[int, Field(ge=1, le=len(responses))])
    picked = await solver.decide("pick", instruction, schema, responses=numbered(responses))
    return responses[picked.model_dump()["number"] - 1]


def numbered(responses: list[str]) -> str:
    return "\n\n".join(f"Response {number}:\n{text}" for number, text in enumerate(responses, 1))
