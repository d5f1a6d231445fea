"""A simulated draft's length, time and language. Neither the scorer nor the detector reads it."""

from collections.abc import Mapping
from itertools import chain, islice, repeat
from random import Random

from survey.demo.scales import OF_DRAFTS, at_share
from survey.demo.simulated_turns import MODEL
from survey.models import DraftMeasure, Trial
from tutor.language.traits import TRAITS

FILLER = "Simulated."
FROM_DRAFT_TO_DRAFT = 0.1  # a standard deviation, as a share of a measure's range


def simulated_measure(
    trial: Trial, skill: float, known: Mapping[str, float], rng: Random
) -> DraftMeasure:
    """Of the final draft, which it fills up to its length. Nothing is saved.

    A measure follows the writer's `skill`, unless it is `known`. Both are shares of its range.
    """
    shares = {name: min(1, max(0, rng.gauss(skill, FROM_DRAFT_TO_DRAFT))) for name in OF_DRAFTS}
    shares["errors_per_100"] = 1 - shares["errors_per_100"]
    values = {name: at_share(OF_DRAFTS[name], known.get(name, shares[name])) for name in OF_DRAFTS}
    words = round(values["words"])
    trial.final_draft = " ".join(islice(chain(trial.final_draft.split(), repeat(FILLER)), words))
    trial.active_seconds = round(60 * values["minutes"])
    scale = OF_DRAFTS["language_score"]
    profile = {
        "score": _estimate(values["language_score"]),
        "traits": {name: _estimate(values[name]) for name in TRAITS},
        "lowest": scale.lowest,
        "highest": scale.highest,
        "scorer": MODEL,
        "zero_reason": "",
        "too_short": False,
    }
    errors = int(values["errors_per_100"] * words / 100 + rng.random())  # rounded by chance
    return DraftMeasure(trial=trial, draft="final", profile=profile, errors=errors)


def _estimate(value: float) -> dict[str, float]:
    return dict.fromkeys(("value", "low", "high"), value)
