"""Who counts in a study's results, and what its tables say of them."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from survey.personal.erasure import withdraw
from survey.results.results import results_of
from survey.results.tidy import tables_of
from survey.studies.versions import freeze
from survey.taking_part.enrolment import join, register
from tests.support.results_kit import add_turn, answer, changed, finisher, open_study


@pytest.fixture
def study(researcher):
    return open_study(researcher)


def reasons(study):
    return list(tables_of(study).participants.exclusion_reasons)


def test_each_exclusion_has_its_reason_and_leaves_every_table(study):
    for person, check in (
        (finisher(study), "tie"),
        (finisher(study), "metacrit"),
        (finisher(study, 9), "tie"),
    ):
        answer(person, "Q23", choice=check)
        answer(person, "Q3", choice="zero-shot")
    join(study)
    withdraw(finisher(study))
    assert reasons(study) == ["", "attention_check", "too_fast", "unfinished", "withdrawn"]
    included = tables_of(study).included().frames().values()
    assert {name for frame in included for name in frame.participant} == {"P001"}
    strict, loose = results_of(study), results_of(study, exclusions=False)
    assert [
        (r["n"], r["preference"]["aspects"]["critical_thinking"]["votes"]) for r in (strict, loose)
    ] == [
        (1, 1),
        (4, 3),
    ]
    assert strict["excluded"] == {
        "attention_check": 1,
        "unfinished": 1,
        "too_fast": 1,
        "withdrawn": 1,
    }


def test_between_subjects_the_attention_check_is_passed_by_2(researcher):
    study = open_study(researcher, "between")
    for value in (2, 5):
        person = finisher(study)
        answer(person, "Q23", condition=person.arm, value=value)
    assert reasons(study) == ["", "attention_check"]


def test_waiting_for_the_model_does_not_count_as_the_participants_time(study):
    now = timezone.now()
    finisher(study, 12)
    add_turn(finisher(study, 12), queued_at=now - timedelta(minutes=3), ended_at=now)
    assert list(tables_of(study).participants.own_minutes) == [12, 9]
    assert reasons(study) == ["", "too_fast"]


def test_every_version_is_judged_by_the_rules_that_the_study_opened_with(study):
    finisher(study, 5)
    study.working_design["plan"]["exclusions"]["min_minutes"] = 2
    freeze(changed(study))
    finisher(study, 5)
    assert reasons(study) == ["too_fast", "too_fast"]
    assert list(tables_of(study).participants.version) == [1, 2]


def test_pilots_show_only_while_the_study_is_in_pilot(researcher):
    study = open_study(researcher, status="pilot")
    finisher(study)
    assert (results_of(study)["n"], results_of(study)["study"]["pilot"]) == (1, True)
    assert results_of(changed(study, status="open"))["headcount"]["enrolled"] == 0


def test_drop_out_is_counted_by_arm(researcher):
    study = open_study(researcher, "between")
    gone, *_ = [finisher(study) for _ in range(6)]
    withdraw(gone)
    register(study)
    drop_out = {row["arm"]: row["drop_out"] for row in results_of(study)["enrolment"]}
    assert drop_out == {"": 100, "metacrit": 0, "multi-agent": 0, "zero-shot": 0} | {gone.arm: 50}


def test_no_table_names_a_person(study):
    person = finisher(study, prolific_id="5f3prolific", guardian="Guardian Name")
    person.trials.first().scores.create(draft="final", rater="rita-the-rater", score=3)
    add_turn(person)
    text = "".join(frame.to_csv() for frame in tables_of(study).frames().values()) + json.dumps(
        results_of(study)
    )
    assert "Rater 1" in text
    for secret in (
        "5f3prolific",
        "Guardian Name",
        "rita-the-rater",
        person.user.username,
        str(person.id),
    ):
        assert secret not in text


def test_results_are_computed_once_until_the_data_changes(study, django_assert_max_num_queries):
    person = finisher(study)
    first = results_of(study)
    with django_assert_max_num_queries(10):  # one for each table that the fingerprint counts
        assert results_of(study) == first
    answer(person, "Q26", text="Good")
    assert [comment["text"] for comment in results_of(study)["comments"]] == ["Good"]
    withdraw(person)
    assert results_of(study, exclusions=False)["comments"] == []


def test_the_primary_contrast_uses_only_the_primary_outcome(researcher):
    study = open_study(researcher, status="pilot")
    study.working_design["plan"]["primary_outcome"] = ["R1"]
    freeze(changed(study, opened_at=timezone.now()))
    changed(study, status="open")
    for lead in (1, 2):
        person = finisher(study)
        for question, condition, value in (
            ("R1", "metacrit", 2 + lead),
            ("R1", "multi-agent", 2),
            ("R2", "metacrit", 1),
        ):
            answer(person, question, condition=condition, value=value)
    assert results_of(study)["primary"]["value"] == 1.5
