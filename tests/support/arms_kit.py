"""Designs with arms of their own, and a second endpoint for them."""

import json
import re

import pytest

from survey.design import Arm, Exclusions, Plan
from tests.support.fake_endpoint import FakeEndpoint
from tests.support.participant_kit import short_design

OTHER_KEY, OTHER_MODEL = "key-of-the-other-endpoint", "other-model"


def arm(name, condition="metacrit", **own):
    return Arm(key=re.sub(r"\W+", "_", name.lower()), name=name, condition=condition, **own)


def ablation():
    return [
        arm("Alone", "none"),
        arm("No monitor", steps_off=["monitor"]),
        arm("No control", steps_off=["control"], desk=["plan"]),
        arm("Whole"),
    ]


def design_with(arms, layout="within", **changes):
    """It is ready to open, and excludes nobody who finishes."""
    plan = Plan(exclusions=Exclusions(attention_check=False, min_minutes=0))
    if sum(each.has_tutor for each in arms) < 2:  # nobody rates a control
        plan.outcome = "words"
    design = short_design(layout, **{"arms": arms, "plan": plan} | changes)
    design.aspects = [each for each in design.aspects if design.questionnaire.aspects[each.key]]
    design.tasks[0].prompts += [f"Write on topic {number}." for number in range(3, len(arms))]
    return design


@pytest.fixture
def other(fake, monkeypatch):
    """A second fake endpoint, which the operator has named `large`."""
    with FakeEndpoint() as endpoint:
        entry = {"base_url": endpoint.url, "api_key": OTHER_KEY, "model": OTHER_MODEL}
        endpoint.entry = entry | {"provider": "The university", "max_in_flight": 2}
        monkeypatch.setenv("TUTOR_ENDPOINTS", json.dumps({"large": endpoint.entry}))
        yield endpoint
