"""How hard a word is, on the CEFR scale. The levels are cefrpy's estimates, from CEFR-J and word frequency."""

import re
from functools import cache
from typing import Any

LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")
USUAL_LEARNER = "B1"


def level_of(word: str) -> str:
    """Empty for what is not a known word. A phrase is as hard as its hardest word, and at least B1."""
    parts = re.findall(r"[^\W\d_]+", re.sub(r"(?:n['’]t|['’]\w{1,2})\b", "", word.lower()))
    levels = [_level_of_one(part) for part in parts]
    if not levels or "" in levels:
        return ""
    return max(levels) if len(levels) == 1 else max(*levels, "B1")


def just_above(words: list[str], learner_level: str, limit: int) -> list[str]:
    """The words that are one or two levels above the learner's, topped up with the nearest. Order is kept."""
    level = learner_level.strip().upper()
    own = LEVELS.index(level if level in LEVELS else USUAL_LEARNER)
    unique = list({word.strip().lower(): word for word in words}.values())
    misfit = {word: _misfit(level_of(word), own) for word in unique}
    ranked = sorted(unique, key=misfit.__getitem__)[: max(limit, 1)]
    chosen = [word for word in ranked if misfit[word] <= 2] or ranked
    return [word for word in unique if word in chosen]


def _misfit(level: str, own: int) -> int:
    if not level:
        return 9
    above = LEVELS.index(level) - own
    return {1: 0, 2: 1, 0: 2}.get(above, 2 + abs(above))


def _level_of_one(word: str) -> str:
    if not word.isascii():
        return ""
    levels = _analyzer().get_pos_level_dict_for_word(word, word_level_as_float=True)
    easiest = min(levels.values(), default=0)  # from 1 to 6; a word is met first in its easiest use
    return LEVELS[round(easiest) - 1] if easiest else ""


@cache
def _analyzer() -> Any:
    from cefrpy import CEFRAnalyzer

    return CEFRAnalyzer()
