"""Assigning within strata, for people who join by the link."""

from collections import Counter

import pytest
from django.urls import reverse

from survey.design import Assignment
from survey.models import Answer
from survey.studies.versions import create_study
from tests.support.arms_kit import arm, design_with
from tests.support.designer import design_of, edit, move
from tests.support.participant_kit import Person, make_study
from tests.support.study_kit import Export, dashboard, link, signed_in  # noqa: F401

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]
ARMS = [arm("Alone", "none"), arm("Tutor")]


def test_arms_are_balanced_among_those_of_one_proficiency(signed_in, researcher):  # noqa: F811
    design = design_with(ARMS, "between", assignment=Assignment(strata=["Q2"]))
    study = make_study(design, owner=researcher)
    for option in "12121122":
        person = Person(link(study)).go_to("background")
        person.go_on(**{f"answer{n}": option for n in range(1, len(design.background) + 1)})
        arm_name = study.participants.last().arm
        assert person.step.startswith("alone" if arm_name == "Alone" else "introduction")

    people = Export(signed_in, study).table("participants.csv")

    assert list(people.stratum) == [f"Q2: {each}" for each in people.proficiency]
    assert list(Counter(zip(people.stratum, people.arm, strict=True)).values()) == [2] * 4
    assert "cluster" not in people


def test_an_arm_that_is_given_after_closing_changes_no_result(signed_in, researcher):  # noqa: F811
    design = design_with(ARMS, "between", assignment=Assignment(strata=["Q2"]))
    study = make_study(design, owner=researcher)
    person = Person(link(study)).go_to("background")
    move(signed_in, study, "close")
    at_closing = dashboard(signed_in, study)

    person.go_on(**{f"answer{n}": "1" for n in range(1, len(design.background) + 1)})

    assert study.participants.get().arm
    assert dashboard(signed_in, study) | {"late": None} == at_closing | {"late": None}


@pytest.mark.parametrize("is_closed", [False, True])
def test_leaving_before_one_has_an_arm_erases_the_answers_and_the_export(
    signed_in,  # noqa: F811
    researcher,
    is_closed,
):
    design = design_with(ARMS, "between", assignment=Assignment(strata=["Q2"]))
    study = make_study(design, owner=researcher)
    person = Person(link(study)).go_to("background")
    person.autosave(answer1="2")
    if is_closed:
        move(signed_in, study, "close")
    study.exports.create(archive=b"")
    assert Answer.objects.exists()

    person.request("post", reverse("survey:my_data"), {"sure": "on"})

    assert not Answer.objects.exists() and not study.exports.exists()
    assert list(Export(signed_in, study).table("participants.csv").withdrawn) == [True]


@pytest.mark.parametrize(
    ("layout", "changes", "cause"),
    [
        ("between", {"unit": "class"}, "Tick “Let teachers bring their classes” first"),
        ("between", {"strata": ["class"]}, "Tick “Let teachers bring their classes” first"),
        ("within", {"in_classes": True, "unit": "class"}, "need the layout between subjects"),
        ("between", {"in_classes": True, "unit": "class", "strata": ["Q2"]}, "not whole classes"),
    ],
)
def test_an_assignment_that_cannot_run_is_refused(signed_in, researcher, layout, changes, cause):  # noqa: F811
    study = create_study(design_with(ARMS, layout), researcher)
    typed = {f"assignment.{name}": value for name, value in changes.items()}

    assert cause in edit(signed_in, study, "assignment", typed)
    assert design_of(study).assignment == Assignment()


def test_a_study_of_whole_classes_keeps_its_unit_and_takes_nobody_by_the_link(
    signed_in,  # noqa: F811
    researcher,
):
    study = create_study(design_with(ARMS, "between"), researcher)
    typed = {"assignment.in_classes": True, "assignment.unit": "class"}
    assert edit(signed_in, study, "assignment", typed) == ""
    move(signed_in, study, "open")

    assert "cannot change" in edit(signed_in, study, "assignment", {"assignment.unit": "person"})
    assert "only for classes" in signed_in.post(link(study)).text
    assert not study.participants.exists()
