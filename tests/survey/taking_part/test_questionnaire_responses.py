"""Participants answer a study's own questionnaires, and the researcher reads the responses."""

import json
from random import Random
from statistics import mean

import pytest

from survey.demo.simulated_responses import simulated_response
from survey.demo.simulating import simulate
from survey.design import Plan, Wave
from survey.editing.questionnaires.points import Point
from survey.editing.rules import faults
from survey.models import Participant, Response, Version
from survey.personal import erasure
from survey.results.measures import questionnaires as measures
from survey.studies.versions import delete_study, freeze
from survey.taking_part.progress import steps_at, steps_of
from tests.support.designer import move, url
from tests.support.participant_kit import Person, make_study, short_design
from tests.support.questionnaire_kit import calm, feelings
from tests.support.study_kit import Export, dashboard, link, signed_in  # noqa: F401
from tutor.models import Disclosure

pytestmark = pytest.mark.usefixtures("signed_in")
CALM, EVERYONE = "questionnaire:feelings:calm", "?exclusions=off"
TASK = short_design().tasks[0].key


def design_with(*asked, layout="between", **changes):
    return short_design(layout, questionnaires=[feelings(*asked)], **changes)


def in_waves(*asked):
    waves = [
        Wave(key="pre", title="Before", tasks=[TASK], tutor=False),
        Wave(key="practice", title="Practice", tasks=[TASK]),
        Wave(key="post", title="After", tutor=False),
    ]
    return design_with(*asked, waves=waves)


def arrive(study):
    return Person(link(study)).go_to("questionnaire")


def scores(study, outcome=CALM):
    values = measures.values(study)
    return values[values.outcome == outcome]


def test_it_is_asked_at_each_point_and_once_there():
    design = in_waves("start", "start:pre", "end:practice", f"task:{TASK}", "end")
    steps = steps_of(design)
    asked = [(step.wave, step.moment) for step in steps if step.questionnaire]
    assert asked == [
        *[("pre", "start"), ("pre", "task"), ("practice", "task"), ("practice", "end")],
        ("post", "end"),
    ]
    assert len({step.key for step in steps}) == len(steps)


def test_answers_are_saved_as_they_are_given_and_checked(researcher):
    person = arrive(make_study(design_with("start", "end"), owner=researcher))
    assert person.autosave(choice2="4", choice5="1 3", answer6="1,5")["problem"] == ""
    refusal = person.autosave(answer6="25", answer7="So far.")["problem"]
    assert refusal == "Question 6: Please write a number from 0 to 24."
    assert person.autosave(choice3="6")["problem"] and person.autosave(choice5="4")["problem"]
    saved = {"B": 4, "tools": ["Pen", "PC"], "hours": 1.5, "more": "So far."}
    assert Response.objects.get().answers == saved
    assert 'name="choice5" value="3" checked' in person.get() and "So far." in person.page

    start = person.token
    assert "Please choose an answer." in person.go_on()
    for _ in range(2):
        person.submit("/study/", step=start, choice1="2", choice2="", choice5=[""])
    assert person.step.startswith("tutor")
    assert Response.objects.get().answers == {"A": 2, "hours": 1.5, "more": "So far."}
    assert " checked" not in person.go_to("questionnaire").page


def test_free_text_passes_the_danger_check(researcher):
    person = arrive(make_study(design_with("start"), owner=researcher))
    assert "contacts" in person.autosave(answer7="I want to kill myself.")
    assert Disclosure.objects.get().place == "comment"


def test_the_dashboard_and_the_export_agree_with_a_hand_calculation(client, researcher):
    study = make_study(design_with("start"), owner=researcher)
    given = [(1, 4, 1), (3, 3, 2), (4, 1, 5), (5, 2, None), (2, None, None)]
    for points in given:
        arrive(study).go_on(**calm(*points), choice4="2", choice5=["1", "2"], answer7="=1+1")
    # With B turned round the whole rows are 1 2 1, 3 3 2 and 4 5 5. The items' variances add up
    # to 9, and that of the totals is 76/3.
    expected = [4 / 3, 8 / 3, 14 / 3, 4.5]
    assert list(scores(study).value) == pytest.approx(expected)
    results = dashboard(client, study, EVERYONE)
    (own,) = results["questionnaires"]
    (row,) = own["scores"][0]["rows"]
    assert row["alphas"][0]["value"] == pytest.approx(1.5 * (1 - 9 / (76 / 3)))
    assert row["alphas"][0]["n"] == 3
    arms = [person.arm for person in study.participants.all()]
    for arm, shown in zip(own["arms"], row["means"], strict=True):
        theirs = [score for score, its in zip(expected, arms, strict=False) if its == arm]
        assert shown["value"] == pytest.approx(mean(theirs))
    assert [row["counts"][0]["percent"] for row in own["choices"][1]["rows"]] == [100, 100, 0]
    assert [comment["text"] for comment in results["comments"]] == ["=1+1"] * 5
    assert "0.97" in client.get(url("results", study) + EVERYONE).text

    export = Export(client, study)
    table = export.table("responses_feelings.csv")
    assert list(table.item_B) == ["4", "3", "1", "2", ""] and list(table.condition) == arms
    assert [float(score) for score in table.score_calm if score] == pytest.approx(expected)
    assert (table.item_place[0], table.item_tools[0]) == ("'=School", "Pen | Phone")
    assert export.table("questionnaire_texts_possibly_identifying.csv").text[0] == "'=1+1"
    holders = [name for name, content in export.files.items() if b"=1+1" in content]
    assert holders == ["questionnaire_texts_possibly_identifying.csv"]
    book = export.table("codebook.csv").query("file == 'responses_feelings.csv'")
    assert list(book.column) == list(table.columns)
    assert "A, B (reversed), C" in book.set_index("column").meaning["score_calm"]
    assert "“Feelings” (7 items; subscales: “Calm”)" in export.text("methods.txt")
    assert "“Calm” had 3 items from 1 to 5, with 1 reversed." in export.text("methods.txt")


def test_results_and_export_work_before_anybody_has_answered(client, researcher):
    study = make_study(design_with("start"), owner=researcher)
    arrive(study)
    assert "has answered one yet" in client.get(url("results", study)).text
    table = Export(client, study).table("responses_feelings.csv")
    assert table.empty and "score_calm" in table


def test_a_response_is_scored_by_the_version_that_asked_it(client, researcher):
    study = make_study(design_with("start"), owner=researcher)
    earlier = arrive(study)
    study.working_design["questionnaires"][0]["items"][1]["reversed"] = False
    study.save()
    freeze(study)
    for person in (earlier, arrive(study)):
        person.go_on(**calm(1, 1, 1))
    assert list(scores(study).value) == pytest.approx([7 / 3, 1])
    (row,) = dashboard(client, study, EVERYONE)["questionnaires"][0]["scores"][0]["rows"]
    assert [alpha["versions"] for alpha in row["alphas"]] == [[1], [2]]


def test_what_comes_after_closing_is_marked_and_counts_nowhere(client, researcher):
    study = make_study(design_with("start"), owner=researcher)
    changes, starts = arrive(study), arrive(study)
    changes.autosave(**calm(1, 5, 1))
    move(client, study, "close")
    before = dashboard(client, study, EVERYONE)["questionnaires"]
    for person in (changes, starts):
        person.autosave(**calm(4, 1, 5))
        person.autosave(**calm(5))
    after = dashboard(client, study, EVERYONE)
    assert after["questionnaires"] == before and after["late"]["participants"] == 2
    assert list(scores(study).value) == [1]
    table = Export(client, study).table("responses_feelings.csv")
    assert table[["participant", "score_calm", "after_closing", "late"]].values.tolist() == [
        ["P001", 1, False, True],
        ["P001", 5, True, True],
        ["P002", 5, True, True],
    ]


def test_before_and_after_in_one_pass_are_two_outcomes_and_their_change(researcher):
    design = design_with("start", "end")
    study = make_study(design, owner=researcher)
    person = arrive(study)
    person.go_on(**calm(1, 5, 1))
    person.go_to("questionnaire").go_on(**calm(4, 2, 4))
    values = measures.values(study).set_index("outcome").value.to_dict()
    assert values == {f"{CALM}:start": 1, f"{CALM}:end": 4, f"{CALM}:change": 3}
    assert measures.offered(design)[f"{CALM}:end"] == "Feelings: Calm, at the end (1 to 5)"


def test_within_subjects_a_response_after_each_arm_belongs_to_that_arm(client, researcher):
    design = design_with(f"trial:{TASK}", layout="within")
    study = make_study(design, owner=researcher)
    person = Person(link(study))
    for point in (1, 2, 3):
        person.go_to("questionnaire").go_on(**calm(point, None, point))
    assert scores(study)[["position", "value"]].values.tolist() == [[1, 1], [2, 2], [3, 3]]
    assert measures.measure(design, CALM).of_a_trial
    (own,) = dashboard(client, study, EVERYONE)["questionnaires"]
    means = dict(zip(own["arms"], own["scores"][0]["rows"][0]["means"], strict=True))
    assert [means[arm]["value"] for arm in Participant.objects.get().arm.split(" > ")] == [1, 2, 3]


def test_a_questionnaire_in_several_waves_is_one_outcome(
    client, researcher, django_assert_num_queries
):
    design = in_waves("start", "end:post")
    design.plan = Plan(outcome=CALM, baseline="pre")
    design.questionnaires[0].items[5].text = "A long question, é. " * 49 + "How long?"
    assert faults(design) == []
    study = simulate(12, design=design, owner=researcher)
    assert measures.measure(design, CALM).waves == ["pre", "post"]
    with django_assert_num_queries(4):
        assert set(scores(study).wave) == {"pre", "post"}
    rows = dashboard(client, study)["questionnaires"][0]["scores"][0]["rows"]
    assert [row["when"] for row in rows] == ["Before: Start", "After: End"]
    export = Export(client, study)
    responses = export.table("responses_feelings.csv")
    outcomes = export.table("outcomes.csv").query(f"outcome == '{CALM}' and value != ''")
    both = outcomes.merge(responses, on=["participant", "wave"])
    assert len(both) == len(responses) > 12
    assert list(both.value.astype(float)) == pytest.approx(list(both.score_calm))


def test_responses_are_in_a_download_and_go_with_a_withdrawal_or_the_study(researcher):
    study = make_study(design_with("start"), owner=researcher)
    people = [arrive(study), arrive(study)]
    for person in people:
        person.go_on(**calm(3), answer7="Mine.")
    (response,) = json.loads(people[0].get("/my-data/download/"))["taking_part"]["responses"]
    assert response["answers"] == {"A": 3, "more": "Mine."}
    assert response["questions"]["more"] == "Anything else?"
    erasure.withdraw(study.participants.first())
    assert Response.objects.get().participant.pseudonym == "P002"
    delete_study(study)
    assert not Response.objects.exists()


def test_simulated_responses_have_their_true_score():
    design, rng = design_with("start"), Random(1)
    participant = Participant(version=Version(frozen_design=design.model_dump()))
    (step,) = steps_at(design, Point("start"))
    true = {"calm": 4.3, "hours": 2}
    answers = [simulated_response(participant, step, rng, true).answers for _ in range(2000)]
    assert mean((each["A"] + 6 - each["B"] + each["C"]) / 3 for each in answers) == pytest.approx(
        4.3, abs=0.03
    )
    assert mean(each["hours"] for each in answers) == pytest.approx(2, abs=0.08)
