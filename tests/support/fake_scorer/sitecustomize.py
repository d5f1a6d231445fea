"""With this folder on PYTHONPATH, a process has a scorer that needs no encoder.

Files in FAKE_SCORER steer it.
"""

import json
import os
import time
from pathlib import Path

from tutor.language import proofreading, scorer
from tutor.language.scorer.terms import Estimate, LanguageProfile, ScorerError

os.nice = lambda _: 0  # at its own low priority, it would hardly run beside the other tests
FOLDER = Path(os.environ["FAKE_SCORER"])
VALUES = {
    "cohesion": 3.1,
    "syntax": 2.9,
    "vocabulary": 3.6,
    "phraseology": 3.0,
    "grammar": 2.4,
    "conventions": 3.2,
}


def note(name, line):
    with (FOLDER / name).open("a") as file:
        print(line, file=file)


class FakeScorer:
    version = os.environ.get("FAKE_SCORER_VERSION", "first")
    traits = tuple(VALUES)

    def warm_up(self):
        note("pids", os.getpid())
        while (FOLDER / "loading").exists():
            time.sleep(0.02)
        if (FOLDER / "offline").exists():
            raise ScorerError("There is no network.")
        print("A library says something.")

    def proofread(self, text):
        """The rules' errors, under the detector's name."""
        note("proofread", json.dumps(text))
        while (FOLDER / "slow_detector").exists():
            time.sleep(0.02)
        return proofreading.by_rules(text).model_copy(update={"detector": "stand-in"})

    def score(self, text, task=""):
        note("scored", json.dumps([text, task]))
        while (FOLDER / "hold").exists():
            time.sleep(0.02)
        if "CRASH" in text:
            os._exit(1)
        traits = {
            name: Estimate(value=value, low=value - 0.6, high=value + 0.6)
            for name, value in VALUES.items()
        }
        return LanguageProfile(
            score=traits["phraseology"], traits=traits, lowest=1, highest=5, scorer=self.version
        )


scorer.load, scorer.is_on = lambda path=None: FakeScorer(), lambda: True
proofreading.version_in_use = lambda: "stand-in"
