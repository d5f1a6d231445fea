"""Designs of each kind, and simulated studies of them."""

from dataclasses import dataclass, replace

from survey.analysis.outcomes.plan import AnalysisPlan, Contrast
from survey.analysis.outcomes.simulation import Scale, Truth, simulate_outcomes, simulate_roster


@dataclass(frozen=True)
class Scenario:
    plan: AnalysisPlan
    truth: Truth
    participants: int
    classes: int = 0

    def table(self, seed=0, effect=0.0):
        """`effect` is the primary contrast's true value."""
        roster = simulate_roster(self.plan, self.participants, self.classes, seed)
        truth = replace(self.truth, effects={self.plan.contrasts[0].first: effect})
        return simulate_outcomes(self.plan, roster, truth, seed)

    def planned(self, **changes):
        return replace(self, plan=replace(self.plan, **changes))

    def among(self, **changes):
        return replace(self, truth=replace(self.truth, **changes))


def against_the_first(*arms):
    return {"arms": arms, "contrasts": [Contrast(arms[0], other) for other in arms[1:]]}


RATINGS = Truth(mean=3, scale=Scale(1, 5, 1 / 3))  # the mean of three ratings
SCORES = Truth(scale=Scale(0, 5, 0.5))
THREE_ARMS = against_the_first("metacrit", "multi-agent", "zero-shot")
FOUR_ARMS = against_the_first("metacrit", "no monitor", "no control", "multi-agent")

PAPER = Scenario(AnalysisPlan(**THREE_ARMS, outcome="rating", layout="within"), RATINGS, 60).among(
    tasks=("task-1", "task-2")
)
ABLATION = Scenario(AnalysisPlan(**FOUR_ARMS, outcome="rating", layout="within"), RATINGS, 60)
ABLATION_BETWEEN = replace(ABLATION.planned(layout="between"), participants=120)
COURSE = Scenario(
    AnalysisPlan(
        **against_the_first("tutor", "control"),
        outcome="score",
        waves=("pre-test", "post-test", "delayed"),
        baseline="pre-test",
        in_classes=True,
    ),
    SCORES,
    participants=120,
    classes=6,
)
COURSE_BY_CLASS = replace(COURSE.planned(unit="class"), participants=200, classes=10)
PRE_POST = COURSE.planned(waves=("pre-test", "post-test"))
PRE_POST_BY_CLASS = COURSE_BY_CLASS.planned(waves=("pre-test", "post-test"))
