"""Steering the scorer of tests/support/fake_scorer, and reading what it did."""

import json
import os
from pathlib import Path

from tutor.language.scorer.terms import Estimate, LanguageProfile


class StandIn:
    def __init__(self, folder):
        self.folder, self.hold, self.offline = folder, folder / "hold", folder / "offline"
        self.loading, self.slow_detector = folder / "loading", folder / "slow_detector"
        path = os.pathsep.join(
            [str(Path(__file__).parent / "fake_scorer"), str(Path(__file__).parents[2])]
        )
        self.env = {"PYTHONPATH": path, "FAKE_SCORER": str(folder)}

    def lines(self, name):
        file = self.folder / name
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def times_scored(self, draft):
        return [text for text, _ in self.lines("scored")].count(draft)


def profile(lowest=1, highest=5, values=None, **fields):
    values = values or {"cohesion": 3.0, "vocabulary": 3.64, "grammar": 2.4}
    traits = {
        name: Estimate(value=value, low=value - 0.5, high=value + 0.5)
        for name, value in values.items()
    }
    score = next(iter(traits.values()))
    return LanguageProfile(
        score=score, traits=traits, lowest=lowest, highest=highest, scorer="first", **fields
    )
