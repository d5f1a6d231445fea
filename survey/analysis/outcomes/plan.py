"""What the analysis needs to know of a design. The plan chooses the model; the data never do."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Model = Literal["paired", "welch", "regression", "mixed"]
Unit = Literal["participant", "class"]

MOST_ARMS_FOR_PAIRS = 3  # with more, many people stop part of the way, and a model keeps them
FEWEST_CLASSES = 6
FEWEST_IN_AN_ARM = 2  # of whatever was assigned


@dataclass(frozen=True)
class Contrast:
    """`first` minus `second`."""

    first: str
    second: str
    name: str = ""


@dataclass(frozen=True, kw_only=True)
class AnalysisPlan:
    """Arms, waves and outcomes are named as in the table. A plan that cannot be followed raises
    ValueError, with a message for the researcher.
    """

    arms: Sequence[str]
    contrasts: Sequence[Contrast]  # the first is the primary one
    outcome: str
    layout: Literal["within", "between"] = "between"
    unit: Unit = "participant"  # what was assigned to an arm
    waves: Sequence[str] = ("",)  # in order. A study of one pass leaves the column empty
    measured_in: Sequence[str] = ()  # the waves that have the outcome, if not all do
    baseline: str | None = None  # the wave of the pre-test
    wave: str | None = None  # the primary wave, if it is not the last that has the outcome
    in_classes: bool = False  # participants were assigned one by one, and belong to classes
    stratified: bool = False
    exclusions: bool = False  # whether the column `excluded` takes values out of the analysis
    labels: Mapping[str, str] = field(default_factory=dict)  # of outcomes, by their keys
    wave_titles: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._check_arms()
        self._check_waves()
        if self.layout == "within" and self.unit == "class":
            raise ValueError("Whole classes can be assigned only between subjects.")

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "AnalysisPlan":
        contrasts = [Contrast(**contrast) for contrast in fields["contrasts"]]
        return cls(**{**fields, "contrasts": contrasts})

    @property
    def measured(self) -> list[str]:
        return [wave for wave in self.waves if wave in (self.measured_in or self.waves)]

    @property
    def follow_ups(self) -> list[str]:
        start = 0 if self.baseline is None else self.waves.index(self.baseline) + 1
        return [wave for wave in self.waves[start:] if wave in self.measured]

    @property
    def primary_wave(self) -> str:
        return self.follow_ups[-1] if self.wave is None else self.wave

    @property
    def covariates(self) -> list[str]:
        """Within subjects there are none, since each participant is their own control."""
        used = {
            "baseline": self.baseline in self.measured,
            "class": self.in_classes and self.unit == "participant",
            "stratum": self.stratified,
        }
        return [name for name in used if used[name] and self.layout == "between"]

    @property
    def random_intercepts(self) -> list[Unit]:
        repeated = len(self.follow_ups) > 1 or (
            self.layout == "within" and len(self.arms) > MOST_ARMS_FOR_PAIRS
        )
        used: dict[Unit, bool] = {"participant": repeated, "class": self.unit == "class"}
        return [name for name in used if used[name]]

    @property
    def model(self) -> Model:
        if self.random_intercepts:
            return "mixed"
        if self.layout == "within":
            return "paired"
        return "regression" if self.covariates else "welch"

    @property
    def fewest_in_an_arm(self) -> int:
        """A plain difference of means needs only one, though it then has no interval."""
        return 1 if self.model in ("paired", "welch") else FEWEST_IN_AN_ARM

    def label(self, outcome: str) -> str:
        return self.labels.get(outcome, outcome)

    def title_of(self, wave: str) -> str:
        return self.wave_titles.get(wave, wave)

    def name_of(self, contrast: Contrast) -> str:
        return contrast.name or f"{contrast.first} minus {contrast.second}"

    def _check_arms(self) -> None:
        if len(self.arms) < 2 or len(set(self.arms)) < len(self.arms) or not all(self.arms):
            raise ValueError("A plan needs two or more arms, each with a name of its own.")
        if not self.contrasts:
            raise ValueError("A plan needs at least one contrast.")
        seen = []
        for contrast in self.contrasts:
            pair, name = {contrast.first, contrast.second}, self.name_of(contrast)
            if len(pair & set(self.arms)) != 2:
                raise ValueError(f'The contrast "{name}" must compare two of the study’s arms.')
            if pair in seen:
                raise ValueError(f'The contrast "{name}" compares the same arms as an earlier one.')
            seen.append(pair)

    def _check_waves(self) -> None:
        if len(set(self.waves)) < len(self.waves):
            raise ValueError("Each wave needs a name of its own.")
        for wave in (self.baseline, self.wave, *self.measured_in):
            if wave is not None and wave not in self.waves:
                raise ValueError(f'The study has no wave called "{wave}".')
        if not self.follow_ups or self.primary_wave not in self.follow_ups:
            raise ValueError(
                "The primary wave must measure the primary outcome, and come after any pre-test."
            )
