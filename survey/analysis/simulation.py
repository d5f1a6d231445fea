"""Simulated people, for demonstrations, planning and checks.

Their habits are assumed, not measured.
"""

import math
import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from statistics import NormalDist

import numpy as np
import pandas as pd
from scipy import optimize

from survey.analysis.arms import PAPER_ORDER
from survey.analysis.estimates import TIE
from survey.analysis.questionnaire import PAPER

MAX_EFFECT = 1.5  # the scale ends two points above its middle
DROP_OUT = 0.15
# Standard deviations, in rating points before rounding.
GENEROSITY, TASTE, SITTING, QUESTION = 0.5, 0.45, 0.35, 0.5
ASPECT_TASTE, WHIM = 0.35, 0.6
FATIGUE = 0.1  # each later tutor is rated this much lower
RECENCY = 0.1  # and is this much more likely to come to mind in a comparison
ORDERS = list(permutations(PAPER_ORDER))
PRIMARY = ["R1", "R2", "R3"]


class Person:
    """`effect` is how many points higher people rate the `favoured` arm than the others."""

    def __init__(
        self,
        rng: random.Random | np.random.Generator,
        effect: float = 0.0,
        drop_out: float = DROP_OUT,
        favoured: str = PAPER_ORDER[0],
    ):
        self._favoured = favoured
        self._rng = random.Random(float(rng.random()))
        self._traits: dict[tuple, float] = {}
        self._shift = _shift_for(effect)
        self._drop_out = drop_out
        self._indifference = self._rng.uniform(0, 0.3)

    def rating(self, condition: str, position: int = 1, task: str = "") -> int:
        """From 1 to 5. `position`, from 0, is when in the task they met this tutor."""
        felt = (
            3
            + self._liking(condition)
            + self._trait(GENEROSITY)
            + self._trait(SITTING, condition, task, position)
        )
        return _on_scale(felt - FATIGUE * (position - 1) + self._rng.gauss(0, QUESTION), 1)

    def choice(
        self, aspect: str, order: Sequence[str], pull: dict[str, float] | None = None
    ) -> str:
        """A condition or `tie`.

        `order` is as they met the tutors; `pull` is how this question favours some of them.
        """
        appeal = {
            condition: self._liking(condition)
            + self._trait(ASPECT_TASTE, condition, aspect)
            + RECENCY * position
            + (pull or {}).get(condition, 0)
            + self._rng.gauss(0, WHIM)
            for position, condition in enumerate(order)
        }
        best, next_best = sorted(appeal, key=appeal.__getitem__, reverse=True)[:2]
        return best if appeal[best] - appeal[next_best] > self._indifference else TIE

    def score(self, draft: str, condition: str, task: str = "") -> int:
        """What a rater gives their `first`, `final` or `unaided` draft, from 0 to 5. Each call is
        another rater.
        """
        quality = 2.5 + self._trait(0.7, "skill") + self._trait(0.35, "draft", condition, task)
        if draft != "first":
            gain = 0.4 + self._liking(condition) / 2
            quality += gain * (1 if draft == "final" else 0.3) + self._trait(
                0.3, draft, condition, task
            )
        return _on_scale(quality + self._rng.gauss(0, 0.4), 0)

    def drops_out_at(self, steps: int) -> int | None:
        """The first step that they do not do, counted from 0, or None if they finish."""
        return self._rng.randrange(steps) if steps and self._rng.random() < self._drop_out else None

    def _liking(self, condition: str) -> float:
        return self._trait(TASTE, condition) + (self._shift if condition == self._favoured else 0)

    def _trait(self, spread: float, *key: object) -> float:
        if key not in self._traits:
            self._traits[key] = self._rng.gauss(0, spread)
        return self._traits[key]


def _on_scale(value: float, lowest: int) -> int:
    return min(5, max(lowest, math.floor(value + 0.5)))


@cache
def _shift_for(effect: float) -> float:
    """The scale's ends swallow part of a shift, so it must be a little larger than the effect."""
    if not abs(effect) <= MAX_EFFECT:
        raise ValueError(
            f"The effect must be between -{MAX_EFFECT} and {MAX_EFFECT} rating points."
        )
    felt = NormalDist(3, math.hypot(GENEROSITY, TASTE, SITTING, QUESTION))
    return optimize.brentq(
        lambda shift: 2 - sum(felt.cdf(k + 0.5 - shift) for k in range(1, 5)) - effect, -5, 5
    )


def _sittings(
    participants: int, layout: str, effect: float, seed: int, tasks: int, drop_out: float
) -> Iterator[tuple[str, Person, str, Sequence[str]]]:
    """Each task that someone finishes, with their tutors in order.

    Orders are dealt in shuffled blocks of six.
    """
    rng = random.Random(seed)
    block: list[tuple[str, ...]] = []
    for index in range(participants):
        block = block or rng.sample(ORDERS, len(ORDERS))
        person, order = Person(rng, effect, drop_out), block.pop()
        stop = person.drops_out_at(tasks)
        for task in range(tasks if stop is None else stop):
            yield (
                f"simulated-{index + 1}",
                person,
                f"task-{task + 1}",
                order if layout == "within" else order[:1],
            )


def simulate_answers(
    participants: int, effect: float = 0.0, seed: int = 0, consensus: float = 0.0
) -> pd.DataFrame:
    """For `preference.analyze`.

    With `consensus`, each question favours one tutor by that much, for everyone.
    """
    rows = [
        (name, task, question, person.choice(aspect, order, {PAPER_ORDER[index % 3]: consensus}))
        for name, person, task, order in _sittings(
            participants, "within", effect, seed, 2, DROP_OUT
        )
        for aspect, questions in PAPER.aspects.items()
        for index, question in enumerate(questions)
    ]
    return pd.DataFrame(rows, columns=["participant", "task", "question", "choice"])


def simulate_ratings(
    participants: int,
    layout: str = "within",
    effect: float = 0.0,
    seed: int = 0,
    questions: Sequence[str] = PRIMARY,
    tasks: int = 2,
    drop_out: float = DROP_OUT,
) -> pd.DataFrame:
    """For the functions in `ratings`."""
    rows = [
        (
            name,
            task,
            condition,
            question,
            person.rating(condition, position if layout == "within" else 1, task),
        )
        for name, person, task, order in _sittings(
            participants, layout, effect, seed, tasks, drop_out
        )
        for position, condition in enumerate(order)
        for question in questions
    ]
    return pd.DataFrame(rows, columns=["participant", "task", "condition", "question", "value"])


def simulate_scores(
    participants: int, layout: str = "between", effect: float = 0.0, seed: int = 0
) -> pd.DataFrame:
    """For `drafts.analyze_drafts`, from two raters."""
    rows = [
        (name, task, condition, draft, rater, person.score(draft, condition, task))
        for name, person, task, order in _sittings(participants, layout, effect, seed, 2, DROP_OUT)
        for condition in order
        for draft in ["first", "final", "unaided"][
            : 3 if layout == "between" and task == "task-2" else 2
        ]
        for rater in ("simulated-rater-1", "simulated-rater-2")
    ]
    return pd.DataFrame(
        rows, columns=["participant", "task", "condition", "draft", "rater", "score"]
    )
