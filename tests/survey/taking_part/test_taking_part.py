import json
from datetime import timedelta

import pytest
from django.utils import timezone

from survey.models import Answer, DraftScore, Participant, Study
from survey.studies.versions import freeze
from survey.taking_part import enrolment, progress
from tests.support.learner import DRAFT
from tests.support.participant_kit import Person, found, make_study, short_design
from tests.support.site import PASSWORD
from tutor.models import Conversation, LearnerProfile, StepRecord, Turn

pytestmark = pytest.mark.django_db
PROLIFIC = "?PROLIFIC_PID=5f0c1a2b3c4d5e6f7a8b9c0d&STUDY_ID=1"


@pytest.fixture
def study():
    return make_study()


def link(study):
    return f"/join/{study.code}/"


def private_code(person):
    return found(r'id="private-code"[^>]*>(.*?)<', person.page)


def test_a_participant_goes_from_the_link_to_the_code_though_no_model_makes_a_profile(study):
    person = Person(link(study)).go_to("debrief")
    participant = Participant.objects.get()
    assert (
        participant.completion_code in person.page
        and participant.finished_at
        and participant.consented_at
    )
    assert LearnerProfile.objects.get().introduction == "I am a nurse from Peru."
    trials = list(participant.trials.all())
    assert [trial.final_draft for trial in trials] == [DRAFT] * 3
    assert set(
        Answer.objects.values_list("task", "condition", "question", "choice", "value", "text")
    ) == {
        ("", "", "Q1", "", None, "Bachelor's"),
        ("", "", "Q2", "", None, "Intermediate"),
        *(
            ("analytical", trial.condition, rating, "", 2, "")
            for trial in trials
            for rating in ("R1", "R2", "R3")
        ),
        *(
            ("analytical", "", question, trials[1].condition, None, "")
            for question in ("Q3", "Q6", "Q11", "Q23")
        ),
    }
    assert person.seen[-2].count("A reply to look back at.") == 3
    pages = "".join(person.seen) + person.get("/my-data/download/")
    assert not [trial.condition for trial in trials if trial.condition in pages]


def test_between_subjects_with_a_locked_draft_and_an_unaided_task():
    person = Person(link(make_study(short_design("between", locked=True)))).go_to("draft")
    draft_step = person.token
    assert not Conversation.objects.exists()
    person.autosave(text="你好", pastes="120 7 x")
    assert "你好" in person.get()
    person.go_on(text="My first try.")
    assert "My first try." in person.page
    assert person.autosave(step=draft_step, text="Changed later.")["current"] is False
    person.go_to("debrief")
    aided, unaided = Participant.objects.get().trials.all()
    assert (aided.first_draft, aided.final_draft, aided.pastes) == (
        "My first try.",
        DRAFT,
        [120, 7],
    )
    assert (unaided.final_draft, unaided.conversation) == ("My own words.", None)
    assert Answer.objects.filter(question="Q3", condition=aided.condition, value=2).exists()


@pytest.mark.parametrize(
    ("step", "box"), [("introduction", "introduction"), ("draft", "text"), ("unaided", "text")]
)
def test_a_box_that_is_cleared_stays_empty(step, box):
    person = Person(link(make_study(short_design("between", locked=True)))).go_to(step)
    person.autosave(**{box: "My old words."})
    person.autosave()
    assert "My old words." in person.get()
    assert not person.autosave(**{box: ""})["problem"]
    assert "My old words." not in person.get()
    assert "Please write something" in person.go_on(**{box: " "})


def test_each_answer_is_saved_as_it_is_chosen_and_all_are_needed_for_the_code(study):
    person = Person(link(study)).go_to("questions")
    person.autosave(answer1="4")
    person.autosave(answer5='=1+1, "你好"\r\nnext')
    assert "10000" in person.autosave(answer5="x" * 10_001)["problem"]
    assert "Please look at 3 questions" in person.go_on(answer2="99")
    assert Answer.objects.get(question="Q3").choice == "tie"
    assert Answer.objects.get(question="Q26").text == '=1+1, "你好"\nnext'
    assert not Participant.objects.get().completion_code


def test_a_second_click_or_an_old_page_changes_nothing(study):
    person = Person(link(study)).go_to("rating")
    old = person.token
    person.do_step()
    person.go_on(step=old, answer1="5", answer2="5", answer3="5")
    assert person.step == "tutor:analytical:2"
    assert not Answer.objects.filter(value=5).exists()


def test_a_preview_a_refusal_a_child_and_a_pilot_take_no_slot(client):
    study = make_study(status="pilot")
    Person(link(study)).go_to("background")
    Study.objects.update(status="open")
    assert client.get(link(study) + PROLIFIC).status_code == 200
    assert "kept nothing" in Person(link(study)).go_to("consent").go_on(consent="no")
    assert "only for adults" in Person(link(study)).go_on(age=17)
    Person(link(study)).go_to("background")
    assert list(Participant.objects.values_list("pseudonym", "pilot", "slot")) == [
        ("PILOT001", True, None),
        ("P001", False, 0),
    ]
    assert Participant.user.field.related_model.objects.count() == 2


def test_a_minor_needs_a_guardian():
    person = Person(link(make_study(short_design(minors_allowed=True))))
    person.go_on(age=15)
    assert "must tick" in person.go_on(consent="yes", guardian="A Parent")
    assert not progress.move_on(Participant.objects.get())
    person.go_on(consent="yes", guardian="A Parent", guardian_agrees="on")
    participant = Participant.objects.get()
    assert (person.step, participant.guardian) == (
        "background",
        "A Parent",
    ) and participant.guardian_consented_at


def test_the_same_prolific_id_comes_back_to_its_step_even_after_closing(client):
    study = make_study(short_design(completion_code="C1A2B3"))
    first = Person(link(study) + PROLIFIC).go_to("rating")
    Study.objects.update(status="closed")
    again = Person(link(study) + PROLIFIC)
    assert again.token == first.token
    assert "submissions/complete?cc=C1A2B3" in again.go_to("debrief").page
    assert client.post(link(study)).status_code == 403
    assert client.get(link(study) + "?PROLIFIC_PID={{%PROLIFIC_PID%}}").status_code == 400
    assert Participant.objects.count() == 1


def test_a_participant_keeps_the_version_that_they_joined(study):
    person = Person(link(study))
    study.working_design["consent"] = "New words."
    freeze(study)
    assert "New words." not in person.go_to("consent").page
    assert "New words." in Person(link(study)).go_to("consent").page


def test_a_typed_code_joins_and_a_private_one_comes_back_until_it_is_reissued(study, client):
    assert client.post("/join/", {"code": f" {study.code.lower()} "}).url == link(study)
    person = Person(link(study)).go_to("background")
    code, token = private_code(person), person.token
    assert code not in str(Participant.objects.values().get())
    person.submit("/study/sign-out/")
    assert "Your code" in person.get()
    person.submit("/join/", code=code.lower().replace("-", " "))
    assert (person.token, private_code(person)) == (token, code)
    path = enrolment.reissue(Participant.objects.get())
    assert "We do not know" in client.post("/join/", {"code": code}).text
    assert (
        client.post(path, {"code": found(r'name="code" value="(.*?)"', client.get(path).text)}).url
        == "/study/"
    )


def test_wrong_codes_are_limited(client, settings):
    settings.ACCOUNT_RATE_LIMITS = {"wrong_code": "2/m/ip"}
    assert [client.post("/join/", {"code": "WRONG"}).status_code for _ in range(3)] == [
        200,
        200,
        429,
    ]


def test_a_researcher_is_told_that_joining_signs_them_out(study, client, researcher):
    client.force_login(researcher)
    assert "you will be signed out" in client.get(link(study)).text


def test_a_participant_can_use_nothing_outside_the_current_trial(study):
    person = Person(link(study)).go_to("tutor")
    conversation = Conversation.objects.get()
    for path in (
        "/",
        "/profile/",
        "/studies/",
        "/accounts/password/set/",
        f"/conversations/{conversation.id}/delete/",
    ):
        assert person.http.post(path).url == "/study/"
    assert "Please send a message" in person.go_on()
    person.write(task="Another task", rubric="anecdote")
    turn = person.post(
        f"conversations/{conversation.id}/turns", key="a", message="Hello", task="Another"
    ).json()
    assert progress.move_on(Participant.objects.get())
    assert Turn.objects.values_list("task", "setup", "status").get() == (
        conversation.task,
        conversation.setup_id,
        "stopped",
    )
    assert person.write("Too late").status_code == 403
    assert (
        person.post(f"conversations/{conversation.id}/turns", key="b", message="More").status_code
        == 403
    )
    assert person.post(f"turns/{turn['id']}/retry").status_code == 403
    assert Conversation.objects.values_list("draft", "task").get() == (DRAFT, conversation.task)


def test_time_counts_without_breaks_and_help_and_a_released_code_show(study):
    person = Person(link(study)).go_to("background")
    Participant.objects.update(active_seconds=0)
    for away in (50, 3600):
        Participant.objects.update(last_seen_at=timezone.now() - timedelta(seconds=away))
        person.autosave()
    participant = Participant.objects.get()
    assert 50 <= participant.active_seconds < 100
    assert "you need help" in person.submit("/study/help/")
    assert progress.release_code(participant) in person.get()


def test_withdrawing_erases_all_but_the_arm(study):
    Person(link(study)).go_to("background")
    person = Person(link(study) + PROLIFIC).go_to("debrief")
    participant = Participant.objects.get(pseudonym="P002")
    StepRecord.objects.create(turn=Turn.objects.first(), name="reply", started_ms=0)
    StepRecord.objects.create(learner=participant.user, name="profile", started_ms=0)
    DraftScore.objects.create(trial=participant.trials.first(), draft="final", rater="r", score=3)
    study.exports.create(archive=b"x")
    assert "My secret" in person.get("/my-data/download/")
    assert "your data is deleted" in person.submit("/my-data/", sure="on")
    for model in (
        Conversation,
        Turn,
        StepRecord,
        LearnerProfile,
        Answer,
        DraftScore,
        study.exports.model,
    ):
        assert not model.objects.exists(), model
    left = Participant.objects.get(pseudonym="P002")
    assert (left.user, left.prolific_id, left.age, left.arm, left.slot) == (
        None,
        "",
        None,
        participant.arm,
        1,
    )
    assert {trial.final_draft for trial in left.trials.all()} == {""}
    assert Participant.objects.get(pseudonym="P001").user


def test_a_learner_downloads_and_deletes_only_their_own_data(client, owner, outsider):
    owner.conversations.create(draft="Mine 你好")
    outsider.conversations.create(draft="Theirs")
    client.force_login(owner)
    assert [
        each["draft"] for each in json.loads(client.get("/my-data/download/").text)["conversations"]
    ] == ["Mine 你好"]
    assert "not your password" in client.post("/my-data/", {"sure": "on", "password": "wrong"}).text
    client.post("/my-data/", {"sure": "on", "password": PASSWORD})
    assert Conversation.objects.get().draft == "Theirs"


def test_an_owners_studies_pass_to_a_colleague_or_are_deleted_only_on_request(
    client, researcher, django_user_model
):
    shared, alone = make_study(owner=researcher), make_study(owner=researcher)
    shared.colleagues.add(
        colleague := django_user_model.objects.create_user("colleague", is_researcher=True)
    )
    Person(link(alone)).go_to("rating")
    client.force_login(researcher)
    assert "will be deleted" in client.post("/my-data/", {"sure": "on", "password": PASSWORD}).text
    assert Study.objects.count() == 2
    client.post("/my-data/", {"sure": "on", "password": PASSWORD, "studies": "on"})
    assert Study.objects.get().owner == colleague == django_user_model.objects.get()
