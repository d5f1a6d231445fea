"""How many calls' worth a learner waits for the first word, beside the same steps run one after
another.
"""

import pytest

from tests.support.pipeline_kit import ESSAY, turn
from tutor.pipeline.run import warm_up

DELAY_S = 0.5


@pytest.mark.parametrize(
    ("condition", "stage", "most"),
    [
        ("metacrit", "reflection", 4),
        ("metacrit", "vocabulary", 4),
        ("multi-agent", "reflection", 2),
        ("multi-agent", "vocabulary", 3),
        ("zero-shot", "reflection", 2),
    ],
)
async def test_rounds_before_the_reply(fake, condition, stage, most):
    fake.answers |= {
        "stage": {"stage": stage},
        "extract": {"first": 2, "last": 5},
        "vocab_fetch": {"words": ["alarm"]},
    }

    async def rounds(**endpoint):
        _, journal = await turn(f"Please help.\n{ESSAY}", condition=condition, endpoint=endpoint)
        return journal.steps["reply"].started_ms / 1000 / DELAY_S

    warm_up()
    await rounds()
    fake.delay = DELAY_S
    together, in_sequence = await rounds(), await rounds(max_in_flight=1)
    print(f"\n{condition}, {stage}: {together:.2f} rounds; in sequence {in_sequence:.2f}")
    assert together < most + 0.5
