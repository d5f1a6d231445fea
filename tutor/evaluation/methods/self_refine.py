"""A draft, then rounds of the model's own feedback and revision (Madaan et al. 2023)."""

from tutor.evaluation.asking import Response, Solver

ROUNDS = 3
LABEL, CALLS = "Self-refine", (1 + 2 * ROUNDS, 1 + 2 * ROUNDS)
DRAFT = "Answer the question, and say why."
FEEDBACK = (
    "Give feedback on this draft: what is wrong, missing or unclear? If nothing is, say so. Do not "
    "rewrite it."
)
REVISE = (
    "Answer the question again. Follow the feedback where it is right, and keep what was right in "
    "the draft."
)


async def solve(solver: Solver) -> Response:
    draft = await solver.answer("draft", DRAFT)
    for turn in range(1, ROUNDS + 1):
        feedback = await solver.note(f"feedback_{turn}", FEEDBACK, draft=draft)
        draft = await solver.answer(f"revise_{turn}", REVISE, draft=draft, feedback=feedback)
    return Response(draft)
