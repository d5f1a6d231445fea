"""The level that a learner is shown for a word, and which words suit a lesson."""

import re
import unicodedata

from tutor.language.levels import LEVELS, level_of
from tutor.language.screening.frequency import UNKNOWN, ranks

USUAL_LEARNER = "B1"
ENOUGH_WORDS = 3
# By rank among the commonest words: the hardest that a word so common can be.
CEILINGS = ((1000, "B1"), (4000, "B2"), (20_000, "C1"), (UNKNOWN, "C2"))
# cefrpy gives a derived word its root's level, so "renewable" is as easy as "new". These are the
# easiest it can be.
DERIVED_FLOORS = ((100, "A1"), (1000, "A2"), (7000, "B1"), (UNKNOWN, "B2"))
DERIVED = re.compile(
    r".{5,}([st]ion|ment|ity|[ae]nc[ey]|[ai]ble|ive|gy|ous|[ae]nt|ism|i[sz]e|ate|ical|tic)"
)
EARLY_WORDS = frozenset(
    """vegetable comfortable television delicious dangerous expensive restaurant apartment chocolate
    invitation conversation competition celebrate fantastic exercise surprise excellent intelligent
    instrument pronunciation assistant appointment advertisement impossible attractive celebration
    examination uncomfortable
    """.split()  # noqa: SIM905
)


def word_level(word: str) -> str:
    """Empty for what no list knows. A phrase is as hard as its hardest word, and at least B1."""
    plain = unicodedata.normalize("NFKD", word.lower())  # café is cafe
    parts = re.findall(r"[^\W\d_]+", re.sub(r"(?:n['’]t|['’]\w{1,2})\b|[\u0300-\u036f]", "", plain))
    levels = [_level_of_one(part) for part in parts]
    if not levels or "" in levels:
        return ""
    return levels[0] if len(levels) == 1 else max(*levels, "B1")


def just_above(levels: dict[str, str], learner_level: str, limit: int) -> list[str]:
    """The words that are one or two levels above the learner's.

    If they are few, the nearest join them.
    """
    level = learner_level.strip().upper()
    own = LEVELS.index(level if level in LEVELS else USUAL_LEARNER)
    misfit = {word: _misfit(levels[word], own) for word in levels}
    ranked = sorted(levels, key=misfit.__getitem__)[: max(limit, 1)]
    worst = 1 if sum(misfit[word] <= 1 for word in ranked) >= ENOUGH_WORDS else 2
    chosen = [word for word in ranked if misfit[word] <= max(worst, misfit[ranked[0]])]
    return [word for word in levels if word in chosen]


def _misfit(level: str, own: int) -> int:
    if not level:
        return 9
    above = LEVELS.index(level) - own
    return {1: 0, 2: 1, 0: 2}.get(above, 2 + abs(above))


def _level_of_one(word: str) -> str:
    listed, rank = level_of(word), float(ranks([word])[0])
    if rank == UNKNOWN:
        return listed
    level = min(listed or "C2", _at(rank, CEILINGS))
    if DERIVED.fullmatch(word) and word not in EARLY_WORDS:
        return max(level, _at(rank, DERIVED_FLOORS))
    return level


def _at(rank: float, bands: tuple[tuple[int, str], ...]) -> str:
    return next(level for last, level in bands if rank <= last)
