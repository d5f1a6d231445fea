"""Which cases a run takes."""

from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from tutor.evaluation.datasets.tutoring import is_sound, tutoring
from tutor.evaluation.items import Item, Refused, sample

FOLDER = Path(__file__).parent
CASES, DRAFTS = FOLDER / "cases.jsonl", FOLDER / "drafts.jsonl"
PARTS = {"short": ("short",), "tune": ("tune",), "apart": ("apart",), "drafts": ("tune", "apart")}


def bundled(seed: int) -> list[Item]:
    short = [
        replace(item, groups={**item.groups, "part": "short"}) for item in tutoring(CASES, seed)
    ]
    return short + tutoring(DRAFTS, seed)


def in_part(items: list[Item], part: str) -> list[Item]:
    if not part:
        return items
    if part not in PARTS:
        raise Refused(f"--part must be one of {', '.join(PARTS)}, not “{part}”.")
    if not (chosen := [item for item in items if item.groups.get("part") in PARTS[part]]):
        raise Refused(f"The data has no case in the part “{part}”.")
    return chosen


def balanced_sample(items: list[Item], limit: int | None, seed: int) -> list[Item]:
    """Flawed and sound in turn, since each has a rate of its own."""
    order = sample(items, None, seed)
    pairs = zip_longest([item for item in order if not is_sound(item)], filter(is_sound, order))
    return [item for pair in pairs for item in pair if item][:limit]
