from dataclasses import replace

from tutor.language.rubrics import RUBRICS
from tutor.models.rubric import rubric_table
from tutor.pipeline.terms import Request
from tutor.turns.hooks import TurnHook


class RubricHook(TurnHook):
    """A stored rubric never changes, so every attempt gets the one that the turn was sent with."""

    def add_to_request(self, request: Request) -> Request:
        if request.rubric in RUBRICS:
            return request
        return replace(request, table=rubric_table(request.rubric))
