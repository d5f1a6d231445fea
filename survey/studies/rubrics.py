"""The stored rubrics that a design names: keeping them, and carrying them to another site."""

from collections.abc import Iterable, Mapping
from typing import Any

from accounts.models import User
from survey.design import Design
from survey.models import Study, StudyRubric
from tutor.language.rubric_table import RubricTable
from tutor.models.rubric import BUILT_IN, RubricVersion, rubric_tables, store_rubric


def keep_rubrics(study: Study, design: Design) -> None:
    """So that they last as long as the study, even if their owner edits or deletes them."""
    rows = [StudyRubric(study=study, rubric=key) for key in design.rubric_keys - BUILT_IN.keys()]
    StudyRubric.objects.bulk_create(rows, ignore_conflicts=True)


def carried(designs: Iterable[Design]) -> dict[str, Any]:
    """For a file: the table of each stored rubric, by its key."""
    keys = {key for design in designs for key in design.rubric_keys} - BUILT_IN.keys()
    return {key: table.model_dump() for key, table in sorted(rubric_tables(keys).items())}


def with_own_copies(
    design: Design, tables: Mapping[str, RubricTable], owner: User | None
) -> Design:
    """A file's rubrics become the owner's, unless they have the very same ones."""
    own = list(RubricVersion.objects.filter(owner=owner, is_current=True))
    keys = {}
    for key in design.rubric_keys - BUILT_IN.keys():
        same = next((version for version in own if version.table == tables[key]), None)
        keys[key] = (same or store_rubric(owner, tables[key])).key
    return rekeyed(design, keys)


def rekeyed(design: Design, keys: Mapping[str, str]) -> Design:
    design = design.model_copy(deep=True)
    for part in design.parts_with_a_rubric:
        part.rubric = keys.get(part.rubric, part.rubric)
    return design
