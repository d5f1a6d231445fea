"""Simulated answers to a researcher's own questionnaires, with a known true score."""

from collections.abc import Mapping
from random import Random
from typing import Any

from survey.design import QuestionnaireItem, score_key
from survey.models import Participant, Response
from survey.taking_part.progress import Step
from survey.taking_part.questionnaires import new_response

TEXT = "[Simulated answer] In a real study, a participant's own words are here."
WRITES = 0.1  # the share who answer an optional free text


def simulated_response(
    participant: Participant, step: Step, rng: Random, true_scores: Mapping[str, float]
) -> Response:
    """Not saved. `true_scores` is by `Score.key`, and each score has just that expectation if it
    lies within its limits. A score that is not named gets a true one at random.

    An item in several subscales follows the first that is named.
    """
    questionnaire = participant.version.design.questionnaire_of(step.questionnaire)
    assert questionnaire
    level, response = rng.betavariate(4, 4), new_response(participant, step)
    for item in questionnaire.items:
        keys = [score_key(name) for name in item.subscales] or [item.id.casefold()]
        true = next((true_scores[key] for key in keys if key in true_scores), None)
        if (answer := _answer(item, true, level, rng)) is not None:
            response.answers[item.id] = answer
    return response


def limits_of(item: QuestionnaireItem) -> tuple[float, float]:
    """Those that it lacks are made up."""
    lowest = item.lowest if item.lowest is not None else min(0, (item.highest or 0) - 100)
    return lowest, item.highest if item.highest is not None else max(lowest, 0) + 100


def _answer(item: QuestionnaireItem, true: float | None, level: float, rng: Random) -> Any:
    if item.kind == "text":
        return TEXT if item.required or rng.random() < WRITES else None
    if item.kind == "single":
        return rng.choice(item.options)
    if item.kind == "multiple":
        return [option for option in item.options if rng.random() < 0.4] or item.options[:1]
    lowest, highest = limits_of(item)
    if true is None:
        true = lowest + level * (highest - lowest)
    true = min(max(true, lowest), highest)
    # Noise that is even about the true score, and rounding by chance, both keep the expectation.
    reach = min(true - lowest, highest - true, (highest - lowest) / 5)
    value = true + rng.uniform(-reach, reach)
    if item.kind == "number":
        return value
    point = int(value // 1) + (rng.random() < value % 1)
    return int(lowest + highest) - point if item.reversed else point
