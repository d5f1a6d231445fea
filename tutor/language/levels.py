"""cefrpy's estimate of a word's CEFR level.

`difficulty.py` corrects it before a learner sees it.
"""

import re
from functools import cache
from typing import Any

LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")


def level_of(word: str) -> str:
    """Empty for what is not a known word.

    A phrase is as hard as its hardest word, and at least B1.
    """
    parts = re.findall(r"[^\W\d_]+", re.sub(r"(?:n['’]t|['’]\w{1,2})\b", "", word.lower()))
    levels = [_level_of_one(part) for part in parts]
    if not levels or "" in levels:
        return ""
    return max(levels) if len(levels) == 1 else max(*levels, "B1")


def _level_of_one(word: str) -> str:
    if not word.isascii() or len(word) > _analyzer().get_max_word_len():
        return ""
    try:
        levels = _analyzer().get_pos_level_dict_for_word(word, word_level_as_float=True)
    # Cefrpy reads past the end of its table for some words that it does not know.
    except IndexError:
        return ""
    easiest = min(levels.values(), default=0)  # from 1 to 6; a word is met first in its easiest use
    return LEVELS[round(easiest) - 1] if easiest else ""


@cache
def _analyzer() -> Any:
    from cefrpy import CEFRAnalyzer

    return CEFRAnalyzer()
