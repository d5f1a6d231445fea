"""Filters for showing what a turn gave."""

import json
from typing import Any

from django import template

from tutor.language.rubric_table import RubricTable
from tutor.language.rubrics import LANGUAGE, RUBRICS, Rubric
from tutor.language.traits import trait_named
from tutor.llm.endpoint import Endpoint
from tutor.models import DraftVersion
from tutor.models.rubric import rubric_tables

register = template.Library()


@register.filter
def rubric_named(key: str) -> Rubric | RubricTable | None:
    """A teacher's own costs a query."""
    return RUBRICS.get(key) or rubric_tables([key]).get(key)


@register.filter
def with_rubrics(versions: list[DraftVersion]) -> list[tuple[DraftVersion, RubricTable | None]]:
    tables = rubric_tables(version.rubric for version in versions)
    return [(version, tables.get(version.rubric)) for version in versions]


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
def trait_name(key: str) -> str:
    return trait_named(key).name


@register.filter
def as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


@register.filter
def seconds(ms: int | None) -> str:
    return "–" if ms is None else f"{ms / 1000:.2f} s"
