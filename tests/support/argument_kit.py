"""A draft, and what a capable model says of how it is built."""

CLAIM, REASON = (
    "I think our town needs more buses.",
    "They help people who have no car to get to <b>work</b>.",
)
FACTS = [
    "Last year my aunt walked for an hour each day.",
    "Now she takes the bus, and she is never late.",
]
DRAFT = f"{CLAIM} {REASON}\n\n{' '.join(FACTS)}"
RELEASED = {"evidence": [], "strength": "A clear view.", "weakness": "One side only.", "score": 3}
OUTLINE = {
    "claim": [1],
    "reasons": [2],
    "evidence": [4, 3, 3],
    "counter_argument": [],
    "missing": "The cost of buses.",
}
COMMENTS = {
    "organisation": "Your example follows [1] well.",
    "task_response": "You do not say who should pay.",
}
