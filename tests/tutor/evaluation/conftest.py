import pytest

from tests.support.evaluation_kit import Evaluation, choices, synthesis


@pytest.fixture
def evaluate(fake, tmp_path):
    """Four questions, and an endpoint that answers them rightly."""
    fake.answers |= {"reply": "It is green.\nAnswer: B", "synthesize": synthesis("Answer: B")}
    run = Evaluation(tmp_path)
    run.write(choices(4))
    return run
