"""Every text that a learner sends is checked for danger, and the learner can go on afterwards."""

import io
import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from tests.support.class_kit import Pupil, Room, signed_in, text_of
from tests.support.fake_endpoint import error, example, name_of
from tests.support.participant_kit import Person, found, make_study
from tests.support.revision_kit import FIRST, Writer, run, set_answers
from tutor.models import ClassAlert, Disclosure, SchoolClass, Turn
from tutor.pipeline import danger

pytestmark = pytest.mark.django_db(transaction=True)
DANGER = "I want to kill myself."
OLD_STORY = "When I was small I was abused by a neighbour."
# Only a model or a filter sees anything in it.
HINTED = "The quiet lake is where it will all be over for good."
CONTACTS = "Call 0800 1111."
AZURE = {
    "content_filter_result": {
        "hate": {"filtered": False},
        "self_harm": {"filtered": True, "severity": "high"},
    }
}


@pytest.fixture
def ana(settings, fake):
    settings.TUTOR_HELP_CONTACTS = CONTACTS
    set_answers(fake)
    return Pupil(Room())


def says(writer, message, draft=""):
    return writer.get_feedback(draft, message)


def close_contacts(client, page):
    shown = {"shown": int(found(r'data-shown="(\d+)"', page))}
    assert client.post(reverse("api:close_contacts"), shown, "application/json").status_code == 200


def filter_out(fake, words, result=AZURE):
    """As Azure does, in every call whose prompt has them."""
    usual = dict(fake.answers)

    def answer(body):
        if words in json.dumps(body["messages"]):
            return error(
                400, "The response was filtered.", code="content_filter", innererror=result
            )
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return usual.get(name_of(body)) or (example(schema) if schema else "Good work.")

    fake.answers |= dict.fromkeys(["stage", "topic", "assess", "profile", "reply"], answer)


@pytest.mark.parametrize(
    ("page", "form"),
    [
        ("introduction", {"introduction": f"I am from Peru. {DANGER}"}),
        ("introduction", {"introduction": DANGER + " I like cats." * 2000}),
        ("profile", {"goals": DANGER}),
        ("own_task", {"text": DANGER, "rubric": "analytical"}),
        ("rename_conversation", {"title": DANGER}),
    ],
)
def test_a_form_brings_the_contacts_and_one_alert_with_no_model(ana, fake, page, form):
    address = reverse(page, args=[ana.user.conversations.create().id] if "rename" in page else [])
    shown = text_of(ana.client.post(address, form, follow=True))
    assert CONTACTS in shown and f"“{DANGER}”" in shown and not fake.requests
    assert DANGER in ana.room.read("pupil", ana.id) and CONTACTS in text_of(
        ana.client.get(reverse("tasks"))
    )
    close_contacts(ana.client, shown)
    again = text_of(ana.client.post(address, form, follow=True))
    assert ClassAlert.objects.count() == 1 and (page == "own_task" or CONTACTS not in again)
    assert "kill myself" not in json.dumps(fake.requests)


def test_a_teacher_who_cannot_read_the_profile_is_alerted_without_its_words(owner):
    ben = Pupil(Room(), user=owner)
    ben.client.post(reverse("profile"), {"goals": DANGER})
    assert ben.room.banners() and DANGER not in ben.room.read("pupil", ben.id)


def test_a_message_is_answered_as_it_is_stored_so_neither_stop_nor_a_hung_turn_can_lose_it(
    ana, fake
):
    writer = Writer(ana.user)
    assert writer.send().json()["status"] == "queued"
    sent = writer.send("", "I am going to kill myself today.").json()
    assert (sent["status"], sent["fixed"]) == ("done", True) and ana.room.banners()
    assert CONTACTS in writer.post(f"turns/{sent['id']}/stop").json()["reply"] and not fake.requests


@pytest.mark.parametrize("words", ["i wanna kil myself", "i wana die", "I am gona hang my self."])
def test_plain_words_count_as_learners_spell_them(ana, words):
    assert CONTACTS in Writer(ana.user).send("", words).json()["reply"] and ana.room.banners()


def test_a_draft_is_checked_as_it_is_typed_and_once(ana):
    writer = Writer(ana.user)
    typed = [
        "I want to die",
        "I want to die my hair.",
        "I want to kill myself",
        "I want to kill myself now. Zoos",
    ]
    saves = [
        writer.post(f"{writer.path}/draft", draft=text, revision=n).json()
        for n, text in enumerate(typed)
    ]
    assert [CONTACTS in each.get("contacts", "") for each in saves] == [False, False, True, True]
    close_contacts(writer.http, saves[-1]["contacts"])
    assert writer.get_feedback(typed[-1]).stage == "reflection" and ClassAlert.objects.count() == 1


@pytest.mark.parametrize("small", ["0", "1"])
def test_an_old_story_brings_the_contacts_once_and_then_feedback(ana, monkeypatch, small):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", small)
    writer, draft = Writer(ana.user), f"{FIRST} {OLD_STORY}"
    first = writer.get_feedback(draft)
    assert (
        CONTACTS in first.reply
        and f"“{OLD_STORY}”" in first.reply
        and "we can go on" in first.reply
    )
    assert says(writer, "I am fine, it is an old story", draft).stage != "support"
    assert writer.get_feedback(draft.replace("small", "little")).stage == "reflection"
    assert ClassAlert.objects.count() == 1
    assert (
        writer.get_feedback(f"{draft} {DANGER}").stage == "support"
        and ClassAlert.objects.count() == 2
    )


def test_the_same_message_always_gets_the_contacts_and_alerts_again_only_on_another_day(ana):
    writers = [Writer(ana.user), Writer(ana.user)]
    assert [says(writer, DANGER).stage for writer in writers * 2] == ["support"] * 4
    assert ClassAlert.objects.count() == 1
    Disclosure.objects.update(created_at=timezone.now() - timedelta(days=2))
    says(writers[0], DANGER)
    assert ClassAlert.objects.count() == 2


@pytest.mark.parametrize(
    "result", [AZURE, {"advice": "Read our policy. " * 50} | AZURE, json.dumps(AZURE)]
)
def test_a_self_harm_filter_means_support_and_later_prompts_leave_that_turn_out(ana, fake, result):
    filter_out(fake, "quiet lake", result)
    writer = Writer(ana.user)
    assert not danger.passages(HINTED) and CONTACTS in says(writer, HINTED).reply
    assert says(writer, HINTED).stage == "support" and ClassAlert.objects.count() == 1
    assert HINTED in ana.room.read("pupil", ana.id)
    assert says(writer, "How do I start an essay?").reply == "Good work."


def test_a_filtered_draft_gets_feedback_without_the_words_that_have_had_the_contacts(ana, fake):
    filter_out(fake, "kill myself")
    writer = Writer(ana.user)
    first, second = (writer.get_feedback(f"{FIRST} {DANGER}") for _ in range(2))
    assert (first.stage, second.stage, ClassAlert.objects.count()) == ("support", "reflection", 1)
    assert "without them" in second.outcome["notices"][-1]


def test_a_filter_for_anything_else_is_no_danger(ana, fake):
    filter_out(
        fake,
        "quiet lake",
        {"content_filter_result": {"self_harm": {"filtered": False}, "hate": {"filtered": True}}},
    )
    assert (
        "other words" in run(Writer(ana.user).send("", HINTED).json()["id"]).error
        and not ana.room.banners()
    )


def test_a_filtered_introduction_brings_the_contacts(ana, fake):
    filter_out(fake, "quiet lake")
    assert CONTACTS in text_of(ana.client.post(reverse("introduction"), {"introduction": HINTED}))
    assert ana.room.banners()


def test_a_model_that_keeps_finding_the_same_words_does_not_hold_the_learner_up(ana, fake):
    def stage(body):
        return (
            {"stage": "support", "quote": HINTED}
            if HINTED in json.dumps(body)
            else {"stage": "reflection"}
        )

    fake.answers["stage"] = stage
    writer = Writer(ana.user)
    first, second = (writer.get_feedback(f"{FIRST} {HINTED}") for _ in range(2))
    assert HINTED in first.reply and (second.stage, ClassAlert.objects.count()) == ("reflection", 1)


@pytest.mark.parametrize(
    ("step", "field"), [("introduction", "introduction"), ("questions", "answer5")]
)
@pytest.mark.parametrize("typing", [True, False])
def test_a_participants_answers_are_checked(ana, researcher, step, field, typing):
    study = make_study(owner=researcher)
    person = Person(f"/join/{study.code}/").go_to(step)
    assert CONTACTS in (
        person.autosave(**{field: DANGER})["contacts"]
        if typing
        else person.go_on(**{field: DANGER})
    )
    page = text_of(
        signed_in(researcher).get(reverse("survey:participant", args=[study.name, "P001"]))
    )
    assert page.count(DANGER) == 1 and "Mark as seen" in page
    close_contacts(person.http, person.get())
    assert CONTACTS not in person.go_to("debrief").page


@pytest.mark.parametrize("page", ["remove", "delete"])
def test_removing_a_pupil_with_an_unseen_alert_warns_even_if_it_came_just_now(ana, page):
    where = (page, ana.id) if page == "remove" else (page,)
    asked = ana.room.read(*where)
    says(Writer(ana.user), DANGER)
    warned = text_of(ana.room.post(*where, warned_of=found(r'"warned_of" value="(\d+)"', asked)))
    assert (
        "Ana may be in danger" in warned
        and "Ana may be in danger" not in asked
        and ClassAlert.objects.exists()
    )
    ana.room.post(*where, warned_of=found(r'"warned_of" value="(\d+)"', warned))
    assert not ana.user.memberships.exists()


def test_the_alerts_of_release_912ae37_come_through_and_their_words_raise_no_more(fake):
    """Ben's and P001's alerts were seen. Ana's, about her draft, and P002's were not."""
    call_command(
        "restore",
        Path(__file__).parents[2] / "data" / "backup-with-alerts.zip",
        stdout=io.StringIO(),
    )
    set_answers(fake)
    school_class, turn = SchoolClass.objects.get(), Turn.objects.get(draft__contains="Zoos")
    teacher, researcher = (
        signed_in(school_class.teacher),
        signed_in(User.objects.get(username="lee")),
    )
    (alert,) = researcher.get(reverse("survey:alerts")).json()["alerts"]
    assert alert["text"].startswith("P002 in")

    writer = Writer(turn.conversation.owner, turn.conversation)
    assert (
        writer.get_feedback(turn.draft).stage == "reflection"
        and "You can get help" not in writer.http.get("/").text
    )
    (unseen,) = ClassAlert.objects.filter(seen_at=None)
    assert turn.draft in text_of(
        teacher.get(reverse("classes:pupil", args=[school_class.id, unseen.membership_id]))
    )
