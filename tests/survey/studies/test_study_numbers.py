"""An answer counts under the version that asked it, the plan is fixed at opening, and the sample at
closing.
"""

import pytest

from tests.support.designer import design_of, edit, move, url
from tests.support.participant_kit import Person
from tests.support.study_kit import Export, dashboard, finisher, link, signed_in, start  # noqa: F401
from tutor.pipeline.conditions import CONDITIONS

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("signed_in")]


@pytest.mark.sqlite_is_enough
def test_a_moved_question_counts_once_where_each_version_had_it(client, researcher):
    study = start(client, researcher)
    before = {question.id: question for question in design_of(study).questions}
    finisher(study)
    moved = {"questions.Q3.aspect": before["Q6"].aspect, "questions.Q3.sub_dimension": "Moved"}
    added = {"comparison": "Which?", "statement": "It did.", "aspect": before["Q3"].aspect}
    moved |= {f"questions._new.{name}": value for name, value in added.items()}
    assert not edit(client, study, "questions", moved | {"questions.Q11.sub_dimension": "Renamed"})
    move(client, study, "publish")
    finisher(study)
    aspects = dashboard(client, study)["preference"]["aspects"]
    assert sum(aspect["votes"] for aspect in aspects.values()) == 3 + 4
    assert [aspects[before[id].aspect]["questions"]["Q3"]["votes"] for id in ("Q3", "Q6")] == [1, 1]
    assert aspects[before["Q11"].aspect]["sub_dimensions"]["Renamed"]["votes"] == 1
    assert "2 versions with counted participants (1 and 2)" in Export(client, study).text(
        "methods.txt"
    )


@pytest.mark.parametrize(
    ("section", "changes"),
    [
        ("plan", {"plan.primary_outcome": ["R1"]}),
        ("plan", {"plan.exclusions.unfinished": False}),
        ("plan", {"plan.exclusions.min_minutes": 5}),
        ("plan", {"plan.size": 10}),
        (
            "questions",
            {
                "questions._new.kind": "attention",
                "questions._new.comparison": "A",
                "questions._new.statement": "B",
            },
        ),
    ],
)
@pytest.mark.sqlite_is_enough
def test_the_plan_can_change_in_a_pilot_but_not_after_opening(client, researcher, section, changes):
    assert not edit(client, start(client, researcher, "pilot"), section, changes)
    study = start(client, researcher)
    opened = design_of(study)
    assert "The plan was fixed when the study opened" in edit(client, study, section, changes)
    assert design_of(study) == opened


@pytest.mark.parametrize("unfinished_are_excluded", [True, False])
def test_a_late_finisher_changes_no_result_and_is_reported_apart(
    client, researcher, unfinished_are_excluded
):
    study = start(client, researcher, unfinished=unfinished_are_excluded)
    finisher(study)
    late = Person(link(study)).go_to("questions")
    late.autosave(answer1="1")
    move(client, study, "close")
    at_closing = dashboard(client, study)
    assert not [
        condition for condition in CONDITIONS if condition in late.get("/my-data/download/")
    ]
    late.get()
    late.go_to("debrief")  # which also changes the answer from before closing
    assert "metacrit" in late.get("/my-data/download/")
    now, export = dashboard(client, study), Export(client, study)
    assert now.pop("late")["finished"] == 1 and at_closing.pop("late")["finished"] == 0
    assert now == at_closing and now["n"] == (1 if unfinished_are_excluded else 2)
    assert "1 participant went on after the study closed" in client.get(url("results", study)).text
    for name, count in [("answers_everyone.csv", 4), ("ratings.csv", 9), ("trials.csv", 3)]:
        assert export.table(name).groupby(["participant", "late"]).size().to_dict() == {
            ("P001", False): count,
            ("P002", True): count,
        }
    assert len(export.table("answers.csv").query("participant == 'P002'")) == (
        0 if unfinished_are_excluded else 1
    )
    assert "1 participant finished later" in export.text("methods.txt")


def test_somebody_who_had_not_consented_at_closing_changes_no_count_by_leaving(client, researcher):
    study = start(client, researcher)
    person = Person(link(study)).go_to("consent")
    move(client, study, "close")
    at_closing = dashboard(client, study)
    assert "This study is closed" in person.go_on(consent="yes")
    assert dashboard(client, study) == at_closing


@pytest.mark.sqlite_is_enough
def test_a_pilots_version_is_not_named_as_pooled(client, researcher):
    study = start(client, researcher, "pilot")
    Person(link(study)).go_to("background")
    move(client, study, "open")
    finisher(study)
    assert dashboard(client, study)["study"]["version_numbers"] == [2]
    assert "pooled" not in Export(client, study).text("methods.txt")
    assert "pooled here" not in client.get(url("results", study)).text
