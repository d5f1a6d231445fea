"""Steering the scorer of tests/fake_scorer, and reading what it did."""

import json
import os
from pathlib import Path


class StandIn:
    def __init__(self, folder):
        self.folder, self.hold, self.offline = folder, folder / "hold", folder / "offline"
        self.loading, self.slow_detector = folder / "loading", folder / "slow_detector"
        path = os.pathsep.join([str(Path(__file__).parent / "fake_scorer"), str(Path(__file__).parent.parent)])
        self.env = {"PYTHONPATH": path, "FAKE_SCORER": str(folder)}

    def lines(self, name):
        file = self.folder / name
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def times_scored(self, draft):
        return [text for text, _ in self.lines("scored")].count(draft)
