"""A learner's scores and estimates over time, from the versions that they sent for feedback."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from accounts.models import User
from tutor.language.rubrics import TOP_SCORE
from tutor.language.traits import Trait, in_order, trait_named
from tutor.models import DraftVersion
from tutor.practice.charts import Chart, chart
from tutor.turns.scorer_queue import profile_of

MAX_VERSIONS = 500
RECENT_ESTIMATES = 10
ESTIMATES_FOR_HABIT, ESTIMATES_FOR_TREND = 3, 6
Section = dict[str, Any] | None  # what its part of the page shows; None when there is nothing yet


class TraitLine(NamedTuple):
    trait: Trait
    first: float
    latest: float
    chart: Chart


def versions_of(user: User) -> list[DraftVersion]:
    """Oldest first, in one query."""
    own = DraftVersion.objects.filter(conversation__owner=user, conversation__setup=None)
    shown = own.select_related("conversation", "turn__scored").only(
        "number",
        "text",
        "rubric",
        "score",
        "out_of",
        "estimate",
        "slips",
        "detector",
        "notes_due",
        "created_at",
        "language_only",
        "conversation__title",
        "turn__model",
        "turn__stage",
        "turn__scored__profile",
    )
    return list(shown.order_by("-created_at", "-id")[:MAX_VERSIONS])[::-1]


def _finished(versions: list[DraftVersion]) -> list[DraftVersion]:
    """Those with a score. Half a draft scores low, and that would look like a step back."""
    return [
        version for version in versions if version.score is not None and not version.provisional
    ]


def scores(versions: list[DraftVersion]) -> Section:
    """Another model marks in another way, so the line breaks where the rater changed."""
    scored = _finished(versions)
    if not scored:
        return None
    # All agree on 0.
    raters = [(index, _rater(version)) for index, version in enumerate(scored) if version.score]
    breaks = [index for (_, before), (index, rater) in pairwise(raters) if rater != before]
    values = [_out_of_five(version.score, version) for version in scored]
    return {
        "versions": scored,
        "is_converted": _has_other_scales(scored),
        "broken": bool(breaks),
        "chart": chart({"solid": values}, 0, TOP_SCORE, breaks),
    }


def _out_of_five(score: float | None, version: DraftVersion) -> float:
    """So that totals on teachers' rubrics can share a chart with the other scores."""
    return (score or 0) * TOP_SCORE / version.out_of


def _has_other_scales(versions: list[DraftVersion]) -> bool:
    return any(version.out_of != TOP_SCORE for version in versions)


def _rater(version: DraftVersion) -> str:
    if version.language_only:
        return "scorer"
    return version.turn.model if version.turn else ""


def traits(versions: list[DraftVersion]) -> Section:
    """Only the latest scorer's figures: another fit can have other traits and another scale."""
    profiles = [(version, profile_of(version.turn)) for version in versions if version.turn]
    sound = [
        (version, each)
        for version, each in profiles
        if each and not each.too_short and not each.zero_reason
    ]
    if not sound:
        return None
    latest = sound[-1][1]
    same = [
        (version, each.traits or {"overall": each.score})
        for version, each in sound
        if each.scorer == latest.scorer
    ]
    columns = {key: [figures[key].value for _, figures in same] for key in in_order(same[-1][1])}
    lines = [
        TraitLine(
            trait_named(key),
            values[0],
            values[-1],
            chart({"solid": values}, latest.lowest, latest.highest),
        )
        for key, values in columns.items()
    ]
    return {
        "versions": [version for version, _ in same],
        "rows": [(version, [figures[key].value for key in columns]) for version, figures in same],
        "lines": lines,
        "scale": latest,
        "left_out": len(sound) - len(same),
    }


def estimates(versions: list[DraftVersion]) -> Section:
    both = [version for version in _finished(versions) if version.estimate is not None]
    if not both:
        return None
    given = [_out_of_five(version.score, version) for version in both]
    guessed = [_out_of_five(version.estimate, version) for version in both]
    gaps = [guess - score for guess, score in zip(guessed, given, strict=True)]
    return {
        "versions": both,
        "is_converted": _has_other_scales(both),
        "chart": chart({"dashed": guessed, "solid": given}, 0, TOP_SCORE),
        "verdict": f"{_habit(gaps[-RECENT_ESTIMATES:])} {_closing(gaps)}".strip(),
    }


def _habit(gaps: Sequence[float]) -> str:
    if len(gaps) < ESTIMATES_FOR_HABIT:
        last = "the same as" if gaps[-1] == 0 else "higher than" if gaps[-1] > 0 else "lower than"
        return (
            f"Your last estimate was {last} the score. After {ESTIMATES_FOR_HABIT} estimates you "
            "will see a pattern."
        )
    lean = fmean(gaps)
    if abs(lean) >= 0.5:
        way, points = "higher" if lean > 0 else "lower", round(abs(lean), 1)
        return (
            f"Lately you guess {way} than the score, by about {points:g} "
            f"point{'' if points == 1 else 's'}."
        )
    if fmean(map(abs, gaps)) <= 0.5:
        return "Lately your estimates are close to the scores."
    return "Lately you sometimes guess too high, and sometimes too low."


def _closing(gaps: Sequence[float]) -> str:
    if len(gaps) < ESTIMATES_FOR_TREND:
        return ""
    half = len(gaps) // 2
    change = fmean(map(abs, gaps[half:])) - fmean(map(abs, gaps[:half]))
    if abs(change) < 0.4:
        return "You are about as close as you were at first."
    return "You are getting closer." if change < 0 else "You were closer at first."


def count_words(text: str) -> int:
    """As the desk counts them."""
    return sum(any(map(str.isalnum, word)) for word in text.split())
