"""How long a learner in a study waits for the first word, so that the wait does not tell the
conditions apart.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from django.db.models import F

from tutor.models import Turn
from tutor.pipeline.conditions import CONDITIONS

RECENT_TURNS = 200
ENOUGH = 5  # waits of the slowest condition in a stage, to go by them alone
SLOWEST = "metacrit"
# Rounds: brainstorm, monitor, control, synthesize, the reply's first word, and half to spare.
LONGEST_PATH = 5.5
# Times the estimate, so that one bad minute at the provider does not slow everyone for hours.
MOST = 3


@dataclass(frozen=True)
class Wait:
    condition: str
    stage: str
    real_ms: int
    shown_ms: int


def recent_waits(setup_id: int | None) -> list[Wait]:
    """Without the time in line. Of first attempts only, since a later one skips steps."""
    turns = Turn.objects.filter(
        setup=setup_id, status="done", attempt=1, shown_wait_ms__isnull=False
    )
    waits = (F("first_word_ms") - F("queue_ms"), F("shown_wait_ms") - F("queue_ms"))
    rows = turns.order_by("-created_at").values_list("condition", "stage", *waits)
    return [
        Wait(condition, stage, real or 0, shown or 0)
        for condition, stage, real, shown in rows[:RECENT_TURNS]
    ]


def even_wait_ms(recent: list[Wait], stage: str, call_ms: list[int]) -> int:
    """The wait that covers nine in ten of the slowest condition's turns.

    It is the same whichever condition asks.

    Until a stage has enough of those, this turn's own calls say how long the longest path would
    take. A turn that made no call has no estimate, and waits as the others did.
    """
    estimate = round(LONGEST_PATH * fmean(call_ms or [0]))
    alike = [wait for wait in recent if wait.stage == stage]
    if sum(wait.condition == SLOWEST for wait in alike) >= ENOUGH:
        wanted = max(
            _high(wait.real_ms for wait in alike if wait.condition == name) for name in CONDITIONS
        )
    else:
        wanted = max(estimate, usual_wait_ms(recent))
    return min(wanted, MOST * estimate) if call_ms else wanted


def usual_wait_ms(recent: list[Wait]) -> int:
    return _high(wait.shown_ms for wait in recent)


def _high(values: Iterable[int]) -> int:
    ordered = sorted(values)
    return ordered[int(0.9 * (len(ordered) - 1))] if ordered else 0
