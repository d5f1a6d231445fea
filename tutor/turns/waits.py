"""How long a learner in a study waits for the first word, so that the wait does not tell the
arms apart.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from django.db.models import F, Q

from tutor.models import Setup, Turn

RECENT_TURNS = 200
ENOUGH = 5  # waits of the slowest arm in a stage, to go by them alone
SPARE_ROUNDS = 0.5
# Times the estimate, so that one bad minute at the provider does not slow everyone for hours.
MOST = 3


@dataclass(frozen=True)
class Pace:
    """What a study expects of its arms. The defaults are for one frozen before this was kept."""

    slowest: Sequence[str] = ("metacrit",)  # the arms with the most work, on each model
    rounds: int = 5  # of calls, on the longest path to the reply's first word
    models: int = 1


@dataclass(frozen=True)
class Wait:
    arm: str
    stage: str
    real_ms: int
    shown_ms: int


def recent_waits(setup: Setup) -> list[Wait]:
    """Of every arm of this setup's version, without the time in line.

    Of first attempts only, since a later one skips steps.
    """
    base = setup.base_id or setup.pk
    setups = Setup.objects.filter(Q(pk=base) | Q(base=base))
    turns = Turn.objects.filter(
        setup__in=setups, status="done", attempt=1, shown_wait_ms__isnull=False
    )
    waits = (F("first_word_ms") - F("queue_ms"), F("shown_wait_ms") - F("queue_ms"))
    rows = turns.order_by("-created_at").values_list("setup__arm", "condition", "stage", *waits)
    return [
        Wait(arm or condition, stage, real or 0, shown or 0)
        for arm, condition, stage, real, shown in rows[:RECENT_TURNS]
    ]


def even_wait_ms(
    recent: list[Wait], stage: str, call_ms: list[int], pace: Pace | None = None
) -> int:
    """The wait that covers nine in ten of the slowest arm's turns.

    It is the same whichever arm asks.

    Until a stage has enough of those, this turn's own calls say how long the longest path would
    take. A turn that made no call has no estimate, and waits as the others did.
    """
    pace = pace or Pace()
    estimate = round((pace.rounds + SPARE_ROUNDS) * fmean(call_ms or [0]))
    if pace.models > 1:  # its own calls say nothing of another model's speed
        estimate = max([estimate, *(round(median(ms)) for ms in _by_arm(recent).values())])
    alike = _by_arm(wait for wait in recent if wait.stage == stage)
    if all(len(alike.get(arm, ())) >= ENOUGH for arm in pace.slowest):
        wanted = max(map(_high, alike.values()))
    else:
        wanted = max(estimate, usual_wait_ms(recent))
    return min(wanted, MOST * estimate) if call_ms else wanted


def _by_arm(waits: Iterable[Wait]) -> dict[str, list[int]]:
    real_ms = defaultdict(list)
    for wait in waits:
        real_ms[wait.arm].append(wait.real_ms)
    return real_ms


def usual_wait_ms(recent: list[Wait]) -> int:
    return _high(wait.shown_ms for wait in recent)


def _high(values: Iterable[int]) -> int:
    ordered = sorted(values)
    return ordered[int(0.9 * (len(ordered) - 1))] if ordered else 0
