"""The outcomes that a design offers to its plan. Their sources are in `results/measures/`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from survey.design import Design
from survey.models import Study

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Measure:
    """Where a design measures an outcome, and with what."""

    waves: Sequence[str]  # their keys; [""] in a study of one pass
    needs_tutor: bool = False  # so an arm with no tutor has no value
    of_a_trial: bool = True  # within subjects, any other value belongs to no arm
    made_of: Sequence[str] = ()  # the words of its questions, for the preregistration
    scoring: Sequence[object] = ()  # whatever else settles its value. Opening fixes all of these


class Source(Protocol):
    def offered(self, design: Design) -> dict[str, str]:
        """Each outcome's label, by a key that no other source uses."""

    def measure(self, design: Design, outcome: str) -> Measure:
        """Of an outcome that it offers."""

    def values(self, study: Study) -> "pd.DataFrame":
        """`participant` (a pseudonym), `wave`, `task`, `position`, `outcome` and `value`, of those
        who count, as they stood at closing. A value that is about no trial has the position 0.
        """


SOURCES: list[Source] = []  # the app's `ready` fills it


def offered(design: Design) -> dict[str, str]:
    return {key: label for source in SOURCES for key, label in source.offered(design).items()}


def measure_of(design: Design, outcome: str) -> Measure:
    source = next(source for source in SOURCES if outcome in source.offered(design))
    return source.measure(design, outcome)
