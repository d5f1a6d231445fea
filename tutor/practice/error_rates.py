"""A learner's language errors in every 100 words, by type and over time."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from tutor.drafts.advice import ADVICE
from tutor.drafts.note_making import counts_of
from tutor.language.proofreading import TYPES, UNKNOWN
from tutor.models import DraftVersion
from tutor.models.setup import detector_in_use
from tutor.practice.charts import Chart, chart
from tutor.practice.progress import Section, count_words

CHARTS = 6
TEXTS_FOR_TREND = 4


class TypeLine(NamedTuple):
    kind: str
    first: float
    latest: float
    chart: Chart


class Recurring(NamedTuple):
    kind: str
    hint: str
    texts: int  # that have it
    earlier: float  # per 100 words, in the older half of the texts
    later: float
    trend: str


def comparable(versions: list[DraftVersion]) -> list[DraftVersion]:
    """Those that one detector counted.

    A better one finds more, and that would look like a step back.
    """
    counted = [
        version for version in versions if not version.notes_due and count_words(version.text)
    ]
    detectors = [version.detector for version in counted]
    chosen = detector_in_use() if detector_in_use() in detectors or not detectors else detectors[-1]
    return [version for version in counted if version.detector == chosen]


def over_time(versions: list[DraftVersion]) -> Section:
    """A chart for all errors, and one for each of the commonest types. The table has every type."""
    if not versions:
        return None
    counts = [counts_of(each.slips) for each in versions]
    words = [count_words(each.text) for each in versions]
    types = [key for key, _ in sum(counts, Counter()).most_common()]
    columns = {
        "All errors": [100 * each.total() / size for each, size in zip(counts, words, strict=True)]
    }
    for key in types:
        columns[TYPES.get(key, key)] = [
            100 * each[key] / size for each, size in zip(counts, words, strict=True)
        ]
    (_, of_all), *by_type = columns.items()
    drawn = [(kind, rates) for kind, rates in by_type if kind != TYPES[UNKNOWN]][:CHARTS]
    # One scale, so that the types can be compared.
    top = _top([rate for _, rates in drawn for rate in rates])
    return {
        "versions": versions,
        "all": _line("All errors", of_all, _top(of_all)),
        "lines": [_line(kind, rates, top) for kind, rates in drawn],
        "kinds": list(columns),
        "rows": list(zip(versions, zip(*columns.values(), strict=True), strict=True)),
    }


def _top(rates: list[float]) -> int:
    return 2 * ceil(max([*rates, 1]) / 2)


def _line(kind: str, rates: list[float], top: int) -> TypeLine:
    return TypeLine(kind, rates[0], rates[-1], chart({"solid": rates}, 0, top))


def recurring(versions: list[DraftVersion]) -> list[Recurring]:
    """The types in two or more conversations, the most frequent lately first."""
    texts = defaultdict(list)
    for version in versions:
        texts[version.conversation_id].append((counts_of(version.slips), count_words(version.text)))
    patterns = []
    for key in {key for version in versions for key in counts_of(version.slips)} - {UNKNOWN}:
        # Each text counts once, at its worst. Mending a marked error is not yet learning to avoid
        # it.
        counts = [max((errors[key], words) for errors, words in text) for text in texts.values()]
        if (having := sum(count > 0 for count, _ in counts)) > 1:
            earlier, later = _rate(counts[: len(counts) // 2]), _rate(counts[len(counts) // 2 :])
            trend = _trend(earlier, later) if len(counts) >= TEXTS_FOR_TREND else "Too early to say"
            patterns.append(
                Recurring(TYPES.get(key, key), ADVICE.get(key, ""), having, earlier, later, trend)
            )
    return sorted(patterns, key=lambda each: (-each.later, each.kind))


def _rate(counts: Sequence[tuple[int, int]]) -> float:
    return 100 * sum(count for count, _ in counts) / sum(words for _, words in counts)


def _trend(earlier: float, later: float) -> str:
    if later <= 0.75 * earlier:
        return "Falling"
    return "Rising" if earlier <= 0.75 * later else "About the same"
