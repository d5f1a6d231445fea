"""The figures on the operator's page. None of them is anybody's text or name."""

from collections import Counter
from datetime import datetime, timedelta
from math import ceil
from typing import Any

from django.conf import settings
from django.db.models import Count, Min, Q, Sum
from django.utils import timezone

from tutor.backends.logs import own_words
from tutor.models import Job, TokenUse, Turn
from tutor.models.turn import ACTIVE
from tutor.operating import disk, workers
from tutor.turns import outages
from tutor.turns.model import endpoints_by_name

SPANS = {"5 minutes": timedelta(minutes=5), "hour": timedelta(hours=1), "day": timedelta(days=1)}
MOST_TURNS = 20_000  # the newest, so that the page stays cheap on a large site
TOKEN_DAYS = 14
MOST_JOBS = 20


def figures() -> dict[str, Any]:
    now, jobs = timezone.now(), Job.objects.order_by("-created_at")
    return {
        "now": now,
        "disk_problem": disk.problem(),
        "outage": outages.current(endpoints_by_name()),
        "queue": _queue(now),
        "waits": _waits(now),
        "errors": _errors(now - SPANS["day"]),
        "tokens": _tokens(),
        "budget": settings.TUTOR_TOKENS_PER_DAY,
        "jobs": jobs.values("id", "kind", "status", "percent", "created_at")[:MOST_JOBS],
        **_workers(),
    }


def _queue(now: datetime) -> dict[str, Any]:
    waiting = Q(status="queued") | Q(place__gt=0)
    queue = Turn.objects.filter(status__in=ACTIVE).aggregate(
        waiting=Count("id", filter=waiting),
        running=Count("id", filter=~waiting),
        oldest=Min("queued_at", filter=waiting | Q(first_word_ms=None)),
    )
    return queue | {"oldest_seconds": (now - (queue["oldest"] or now)).total_seconds()}


def _waits(now: datetime) -> list[dict[str, Any]]:
    """An ended turn's heartbeat is the time of its end, and has an index."""
    done = Turn.objects.filter(
        status="done", heartbeat_at__gt=now - SPANS["day"], first_word_ms__isnull=False
    )
    times = done.order_by("-heartbeat_at").values_list("heartbeat_at", "queue_ms", "first_word_ms")
    turns = list(times[:MOST_TURNS])
    spans = {name: [turn for turn in turns if turn[0] > now - span] for name, span in SPANS.items()}
    return [
        {
            "span": name,
            "turns": len(some),
            "line": _seconds([t[1] for t in some]),
            "word": _seconds([t[2] for t in some]),
        }
        for name, some in spans.items()
    ]


def _seconds(ms: list[Any]) -> list[float | None]:
    """The median and the 95th percentile."""
    ranked = sorted(ms)
    return [
        ranked[ceil(share * len(ranked)) - 1] / 1000 if ranked else None for share in (0.5, 0.95)
    ]


def _errors(since: datetime) -> list[dict[str, Any]]:
    failed = Turn.objects.filter(status="failed", heartbeat_at__gt=since).order_by("-heartbeat_at")
    turns = [
        (own_words(cause), *more)
        for cause, *more in failed.values_list("cause", "id", "heartbeat_at")[:MOST_TURNS]
    ]
    latest = {cause: {"turn": id, "at": at} for cause, id, at in reversed(turns)}
    counts = Counter(cause for cause, *_ in turns)
    return [
        {"cause": cause, "count": count, **latest[cause]} for cause, count in counts.most_common()
    ]


def _tokens() -> list[dict[str, Any]]:
    """Today first."""
    days = [timezone.localdate() - timedelta(days=back) for back in range(TOKEN_DAYS)]
    sums = {
        "all": Sum("tokens"),
        "studies": Sum("tokens", filter=Q(setup__isnull=False), default=0),
    }
    used: Any = {
        row["day"]: row
        for row in TokenUse.objects.filter(day__gte=days[-1]).values("day").annotate(**sums)
    }
    return [used.get(day, {"day": day, "all": 0, "studies": 0}) for day in days]


def _workers() -> dict[str, Any]:
    if not settings.REDIS_URL:
        return {}
    from redis import RedisError

    try:
        return {"workers": workers.alive()}
    except RedisError:
        return {"redis_away": True}
