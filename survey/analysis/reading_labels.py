"""The labels in a file of answers that need no explaining."""

import re
from functools import lru_cache

from tutor.lib.tables import fold

SKIP = "skip"
RATINGS = ("1", "2", "3", "4", "5")
CONDITIONS = ("zero-shot", "multi-agent", "metacrit")
MEANINGS = (*CONDITIONS, "tie", SKIP)
KNOWN = {fold(name): name for name in MEANINGS} | {"nodifference": "tie"}
# As R, Excel, pandas and Qualtrics write "no answer".
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "-", "-99"}
AGREEMENT = {
    "stronglydisagree": "1",
    "disagree": "2",
    "neutral": "3",
    "agree": "4",
    "stronglyagree": "5",
}
# Qualtrics' five.
AGREEMENT |= {"somewhatdisagree": "2", "neitheragreenordisagree": "3", "somewhatagree": "4"}
AGREEMENT |= {"neitherdisagreenoragree": "3"}


def rating_in(text: str) -> str:
    """The "4" of 4, 4.0, "4 - Agree", "Agree (4)" or "Agree". Empty if it is no rating from
    1 to 5.
    """
    found = re.fullmatch(r"([1-5])(?:[.,]0+)?(?:\s*+[-–=:(.]\s*+[^\W\d].*)?|\D+\(([1-5])\)", text)
    return found[1] or found[2] if found else AGREEMENT.get(fold(text), "")


@lru_cache(maxsize=1000)  # a file has few labels, and many answers
def label_key(label: str) -> str:
    """The same however it was typed. A spreadsheet may have made 1.0 of the code 1."""
    return fold(re.sub(r"^(\d+)[.,]0+$", r"\1", label))
