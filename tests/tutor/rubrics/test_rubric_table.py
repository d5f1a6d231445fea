"""A rubric's total, and finding a rubric by its key."""

import pytest

from tutor.language.rubric_table import Level, RubricCriterion, RubricTable
from tutor.models.rubric import rubric_table, rubrics_for, store_rubric


def weighted(content, language, weighting="times"):
    levels = [Level(score=score) for score in (1, 2, 3, 4)]
    criteria = [
        RubricCriterion(name="Content", weight=content, levels=levels),
        RubricCriterion(name="Language", weight=language, levels=levels),
    ]
    return RubricTable(name="Essay", criteria=criteria, weighting=weighting)


@pytest.mark.parametrize(
    ("table", "shown"),
    [
        (weighted(1, 1), "5 of 8"),
        (weighted(2, 0.5), "7 of 10"),
        (weighted(70, 30, "share"), "67.5 of 100"),
    ],
)
def test_the_total_follows_the_weights(table, shown):
    assert f"{table.total({'Content': 3, 'Language': 2})} of {table.maximum}" == shown


def test_there_is_no_total_until_every_criterion_has_a_level():
    assert weighted(1, 1).total({"Content": 3}) is None
    assert weighted(1, 1).total({"Content": 3, "Language": None}) is None


@pytest.mark.django_db
def test_a_key_names_a_built_in_rubric_or_a_stored_one(owner, researcher):
    key = store_rubric(researcher, weighted(2, 1)).key
    assert rubric_table(key) == weighted(2, 1)
    assert (len(rubric_table("email").criteria), rubric_table("email").maximum) == (1, 5)
    assert rubrics_for(researcher)[:2] == [(key, "Essay"), ("analytical", "Analytical essay")]
    assert key not in dict(rubrics_for(owner))
    assert key in dict(rubrics_for(owner, chosen=key))
    with pytest.raises(KeyError):
        rubric_table("own-none")
