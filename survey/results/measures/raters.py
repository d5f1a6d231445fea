"""Outcomes that people give: the invited raters' final scores, and the researchers' own."""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db.models import Avg
from django.utils.text import slugify

from survey.design import Design
from survey.editing.outcomes import Measure
from survey.models import DraftScore, Study
from survey.results.measures.answers import waves_with_a_tutor
from survey.results.raters.pool import scheme_of
from survey.results.raters.scores import rated_drafts
from survey.results.written import (
    TrialKey,
    finished_trials,
    key_columns,
    outcome_table,
    waves_with_drafts,
)
from tutor.language.rubric_table import RubricTable
from tutor.models.rubric import BUILT_IN, rubric_tables

if TYPE_CHECKING:
    import pandas as pd

TOTAL, FIRST_TOTAL, RESEARCHERS_SCORE = "rater_total", "rater_first_total", "draft_score"
CRITERION = "criterion_"
PLAIN_NAME = re.compile(r"[a-z0-9 ]{1,24}")
Value = tuple[TrialKey, str, float | None]


def offered(design: Design) -> dict[str, str]:
    outcomes = {TOTAL: "Raters’ total"}
    for rubric in _rubrics(design).values():
        outcomes |= _of_criteria(rubric)
    if design.raters.drafts == "all" and any(task.lock_first_draft for task in design.tasks):
        outcomes[FIRST_TOTAL] = "Raters’ total for the first draft"
    return outcomes | {RESEARCHERS_SCORE: "Researchers’ score, from 0 to 5"}


def needs_invited_raters(outcome: str) -> bool:
    return outcome in (TOTAL, FIRST_TOTAL) or outcome.startswith(CRITERION)


def _rubrics(design: Design) -> dict[str, RubricTable]:
    """By task. A design that is being checked can name one that does not exist."""
    keys = design.raters_rubrics
    tables = rubric_tables(filter(str.isprintable, keys.values()))
    return {task: tables[key] for task, key in keys.items() if key in tables}


def _of_criteria(rubric: RubricTable) -> dict[str, str]:
    """A single criterion says no more than the total."""
    names = [criterion.name for criterion in rubric.criteria] if len(rubric.criteria) > 1 else []
    return {criterion_key(name): f"Raters’ score: {name}" for name in names}


@lru_cache(maxsize=1000)
def criterion_key(name: str) -> str:
    """Fit for a variable's name, and different for any two criteria of a rubric."""
    name = name.casefold()
    key = f"{CRITERION}{slugify(name).replace('-', '_')[:24]}"
    if PLAIN_NAME.fullmatch(name):
        return key
    return f"{key[:27]}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def measure(design: Design, outcome: str) -> Measure:
    """A wave counts only if one of its tasks is rated in a way that gives this outcome."""
    tests_only = design.raters.drafts == "tests" and outcome != RESEARCHERS_SCORE
    waves = waves_with_drafts(design, tests_only)
    if design.waves:
        tasks = _tasks_with(outcome, design)
        waves = [key for key in waves if tasks & set(design.wave_of(key).tasks)]
    if outcome == FIRST_TOTAL:  # a test has no first draft
        waves = [key for key in waves if key in waves_with_a_tutor(design)]
    return Measure(waves, of_a_trial=not tests_only)


def _tasks_with(outcome: str, design: Design) -> set[str]:
    if outcome == RESEARCHERS_SCORE:
        return {task.key for task in design.tasks if task.rubric in BUILT_IN}
    if outcome == FIRST_TOTAL:
        return {task.key for task in design.tasks if task.lock_first_draft}
    rubrics = _rubrics(design)
    return {task for task in rubrics if outcome in (TOTAL, *_of_criteria(rubrics[task]))}


def values(study: Study) -> "pd.DataFrame":
    return outcome_table([*_of_raters(study), *_of_researchers(study)])


def _of_raters(study: Study) -> Iterator[Value]:
    if (scheme := scheme_of(study)) is None:
        return
    # Rating may have started with another rubric than the design's. Its criteria are exported.
    planned = offered(study.planned_design())
    for rated in rated_drafts(scheme):
        levels = rated.final_levels()
        scores = {FIRST_TOTAL if rated.draft == "first" else TOTAL: rated.rubric.total(levels)}
        if rated.draft == "final":
            scores |= {criterion_key(name): score for name, score in levels.items()}
        yield from ((rated.trial, key, score) for key, score in scores.items() if key in planned)


def _of_researchers(study: Study) -> Iterator[Value]:
    scores = DraftScore.objects.filter(trial__in=finished_trials(study), draft="final")
    columns = key_columns("trial__")
    for *key, mean in scores.values_list(*columns).annotate(Avg("score")).order_by(*columns):
        yield TrialKey(*key), RESEARCHERS_SCORE, mean
