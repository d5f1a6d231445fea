from typing import Any

from django.db import models

from tutor.language.rubric_table import points


class PointsField(models.FloatField):
    """A score on any rubric. A whole one is read as an `int`, so it is shown as 3, not 3.0."""

    def from_db_value(self, value: float | None, *_: Any) -> float | None:
        return None if value is None else points(value)
