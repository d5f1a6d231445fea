"""Who is in a simulated study, in which class and in which arm. They are dealt as real ones are."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice, repeat
from random import Random

import numpy as np

from survey.analysis.outcomes.plan import FEWEST_CLASSES, FEWEST_IN_AN_ARM
from survey.analysis.outcomes.simulation import deal_classes
from survey.design import Background, Design
from survey.taking_part import strata
from survey.taking_part.assignment import PlannedTrial, arm_of, assign, assign_in_arm

CLASS_SIZE = 20


@dataclass(frozen=True)
class Member:
    slot: int
    cluster: str
    stratum: str
    background: dict[str, str]  # the answers that their stratum depends on
    trials: list[PlannedTrial]

    @property
    def pseudonym(self) -> str:
        return f"P{self.slot + 1:03}"


def usual_classes(design: Design, participants: int) -> int:
    """Of about CLASS_SIZE, but enough of them for the analysis."""
    if not design.assignment.in_classes:
        return 0
    fewest = max(FEWEST_CLASSES, FEWEST_IN_AN_ARM * len(design.arms))
    return min(participants, max(fewest, participants // CLASS_SIZE))


def cohort_of(design: Design, participants: int, classes: int, seed: int) -> list[Member]:
    dealer, rng = _Dealer(design, seed), Random(f"{seed} strata")
    deciding = [each for each in design.background if each.id in design.assignment.strata]
    members = []
    in_class = deal_classes(participants, classes, np.random.default_rng([seed, 0]))
    for slot, number in enumerate(in_class):
        cluster = f"C-simulated-{number + 1}" if classes else ""
        background = {question.id: any_option(question, rng) for question in deciding}
        stratum = strata.stratum_named(design, cluster, background)
        members.append(Member(slot, cluster, stratum, background, dealer.deal(cluster, stratum)))
    return members


def any_option(question: Background, rng: Random) -> str:
    weights = list(islice(chain([2, 5, 3], repeat(1)), len(question.options)))
    return rng.choices(question.options, weights)[0]


class _Dealer:
    """It counts the slots of each sequence of blocks, as the database does for a real study."""

    def __init__(self, design: Design, seed: int) -> None:
        self.design, self.seed = design, seed
        self.dealt: Counter[str] = Counter()
        self.arm_of_class: dict[str, str] = {}

    def deal(self, cluster: str, stratum: str) -> list[PlannedTrial]:
        if self.design.assignment.unit != "class":
            return assign(self.design, *self._next_in(stratum))
        if cluster not in self.arm_of_class:
            trials = assign(self.design, *self._next_in(strata.CLASSES))
            self.arm_of_class[cluster] = arm_of(trials)
        return assign_in_arm(self.design, self.arm_of_class[cluster], *self._next_in(cluster))

    def _next_in(self, sequence: str) -> tuple[int, int]:
        seed = strata.seed_of(self.seed, sequence) if sequence else self.seed
        self.dealt[sequence] += 1
        return seed, self.dealt[sequence] - 1
