from typing import Any

from django import forms

from tutor.language.rubric_table import RubricCriterion, RubricTable


class LevelsForm(forms.Form):
    """A score for each criterion. Those that are given are kept, even while others are missing."""

    def __init__(self, rubric: RubricTable, levels: dict[str, float], data: Any = None) -> None:
        self._criteria = {f"criterion{n}": each for n, each in enumerate(rubric.criteria, 1)}
        stored = {
            name: str(levels[criterion.name])
            for name, criterion in self._criteria.items()
            if criterion.name in levels
        }
        super().__init__(None if data is None else stored | dict(data.items()), initial=stored)
        self.fields = {name: _field(criterion) for name, criterion in self._criteria.items()}

    def levels(self) -> dict[str, float]:
        self.is_valid()
        return {self._criteria[name].name: score for name, score in self.cleaned_data.items()}

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"field": self[name], "criterion": criterion, "levels": _scores_by_level(criterion)}
            for name, criterion in self._criteria.items()
        ]


def _field(criterion: RubricCriterion) -> forms.Field:
    scores = {str(score): score for score in criterion.scores}
    message = f"Choose a score for “{criterion.name}”."
    return forms.TypedChoiceField(
        choices=scores.items(),
        coerce=scores.__getitem__,
        error_messages={"required": message, "invalid_choice": "This is not one of the scores."},
    )


def _scores_by_level(criterion: RubricCriterion) -> list[tuple[Any, list[str]]]:
    """A level that is a range has several."""
    levels = {score: criterion.level_at(score) for score in criterion.scores}
    return [
        (level, [str(score) for score, own in levels.items() if own == level])
        for level in criterion.levels
    ]
