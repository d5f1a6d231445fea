"""The labels in a file of answers that need no explaining."""

import re
from functools import lru_cache

from survey.analysis.arms import Arms
from tutor.lib.tables import fold

SKIP = "skip"
RATINGS = ("1", "2", "3", "4", "5")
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


def meanings_for(arms: Arms) -> list[str]:
    """What a choice can mean."""
    return [*arms, "tie", SKIP]


def known_labels(arms: Arms) -> dict[str, str]:
    return {fold(name): name for name in meanings_for(arms)} | {"nodifference": "tie"}


def rating_in(text: str) -> str:
    """The "4" of 4, 4.0, "4 - Agree", "Agree (4)" or "Agree". Empty if it is no rating from
    1 to 5.
    """
    match = re.fullmatch(r"([1-5])(?:[.,]0+)?(?:\s*+[-–=:(.]\s*+[^\W\d].*)?|\D+\(([1-5])\)", text)
    return match[1] or match[2] if match else AGREEMENT.get(fold(text), "")


@lru_cache(maxsize=1000)  # a file has few labels, and many answers
def label_key(label: str) -> str:
    """The same however it was typed. A spreadsheet may have made 1.0 of the code 1."""
    return fold(re.sub(r"^(\d+)[.,]0+$", r"\1", label))
