"""The arms that a result is about, by their names.

The statistics take `arms` in the order of reporting, whose first two are the primary contrast.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations

from tutor.lib.tables import fold

Arms = Sequence[str]

# A new study has these, and so has a table of answers that names no others.
PAPER_ARMS = ("zero-shot", "multi-agent", "metacrit")
PAPER_CONTRAST = ("metacrit", "multi-agent")
FEWEST_ARMS, MOST_ARMS = 2, 6
MAX_NAME_CHARS = 40
THEN = " > "  # between the arms of an order
AND = " | "  # between those of a list in one cell
# A table of answers reads these as something else, whatever their spaces and letter case.
RESERVED = {
    *("tie", "nodifference", "skip", "na", "nan", "null", "true", "false"),
    *("stronglydisagree", "disagree", "somewhatdisagree", "neutral"),
    *("somewhatagree", "agree", "stronglyagree"),
}


def reporting_order(arms: Iterable[str]) -> list[str]:
    """From the design's order, in which each arm builds on the one before it."""
    last_first = list(arms)[::-1]
    if not set(PAPER_CONTRAST) <= set(last_first):
        return last_first
    return [*PAPER_CONTRAST, *(arm for arm in last_first if arm not in PAPER_CONTRAST)]


PAPER_ORDER = tuple(reporting_order(PAPER_ARMS))


def pairs_of(arms: Arms) -> list[tuple[str, str]]:
    return list(combinations(arms, 2))


def problem_with_name(name: str, others: Iterable[str]) -> str:
    """Empty if the name can stand for its arm in every table."""
    if not name[:1].isalpha():
        return "Start it with a letter, so that a spreadsheet takes it for text."
    if re.search("[>|]", name):
        return "Leave out > and |. The export puts them between arms."
    if fold(name) in RESERVED:
        return f"A table of answers would take “{name}” for an answer. Choose another name."
    if alike := [other for other in others if fold(other) == fold(name)]:
        return f"It must differ from “{alike[0]}” in a letter or a digit."
    return ""
