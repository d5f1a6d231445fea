"""Filters for showing what a turn gave."""

import json
from typing import Any

from django import template

from tutor.language.rubrics import LANGUAGE, RUBRICS, Rubric
from tutor.llm.endpoint import Endpoint

register = template.Library()


@register.filter
def rubric_named(key: str) -> Rubric | None:
    return RUBRICS.get(key)


@register.filter
def scored_by(rubric: Rubric, endpoint: Endpoint | None) -> Rubric:
    """The levels that a learner's estimate is compared with."""
    return LANGUAGE if endpoint and endpoint.small else rubric


@register.filter
def best_first(rubric: Rubric) -> list[tuple[int, str]]:
    return sorted(rubric.levels.items(), reverse=True)


@register.filter
def level(rubric: Rubric, score: int) -> str:
    return rubric.levels.get(score, "")


@register.filter
def as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


@register.filter
def seconds(ms: int | None) -> str:
    return "–" if ms is None else f"{ms / 1000:.2f} s"
