"""People who come to a study a second time: after leaving it, after its pilot, or on another
device.
"""

import pytest
from django.core import serializers
from django.test import Client
from django.urls import reverse

from survey.models import Departure, Participant
from tests.support.designer import edit, move, url
from tests.support.participant_kit import Person, found
from tests.support.study_kit import finisher, link, signed_in, start  # noqa: F401

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("signed_in")]
ID = "5f0c1a2b3c4d5e6f7a8b9c0d"


def act(client, study, action):
    return client.post(
        url("participant", study, "P001"), {"action": action, "typed": "P001"}, follow=True
    )


def private_code(person):
    return found(r'id="private-code"[^>]*>(.*?)<', person.page)


@pytest.mark.parametrize(
    ("step", "leave", "told"),
    [
        (
            "background",
            lambda person: person.submit("/my-data/", sure="on"),
            "cannot join it again",
        ),
        ("consent", lambda person: person.submit("/my-data/", sure="on"), "cannot join it again"),
        ("age", lambda person: person.go_on(age=15), "only for adults"),
    ],
)
def test_a_prolific_id_that_has_left_is_refused_and_is_not_kept(
    client, researcher, step, leave, told
):
    study, other = start(client, researcher), start(client, researcher)
    leave(Person(link(study, ID)).go_to(step))
    for again in (ID, ID.upper()):
        assert told in Person(link(study, again)).page
    assert not study.participants.exclude(user=None).exists()
    assert ID not in serializers.serialize(
        "json", [*Departure.objects.all(), *Participant.objects.all()]
    )
    assert Person(link(study, "another")).step == Person(link(other, ID)).step == "age"


def test_a_pilot_can_take_part_and_is_marked_on_the_payment_list(client, researcher):
    study = start(client, researcher, "pilot")
    person = Person(link(study, ID)).go_to("background")
    Person(link(study, "left")).submit("/my-data/", sure="on")
    move(client, study, "open")
    person.submit(link(study, ID))  # in the same browser
    assert person.step == Person(link(study, "left")).step == "age"
    assert Person(link(study, ID)).token == person.token
    rows = client.get(url("payment_file", study)).content.decode("utf-8-sig").lower().splitlines()
    assert rows[1:3] == [f"{ID},not finished,", f"{ID},pilot: not finished,"]
    assert client.get(url("payments", study)).text.count("Pilot: not finished") == 1


def test_a_completion_code_that_is_added_later_reaches_everybody(client, researcher):
    study = start(client, researcher)
    done, under_way = finisher(study, ID), Person(link(study, "second")).go_to("background")
    made_up = found(r'id="completion-code"[^>]*>(.*?)<', done.page)
    assert not edit(client, study, "basics", {"completion_code": "C1A2B3"})
    move(client, study, "close")
    assert "C1A2B3" not in under_way.get() + under_way.get("/my-data/download/")
    under_way.get()
    assert "cc=C1A2B3" in under_way.go_to("debrief").page and "cc=C1A2B3" in done.get()
    assert (
        f'C1A2B3 <span class="hint">(first shown {made_up})'
        in client.get(url("payments", study)).text
    )


def test_a_reissued_link_signs_the_old_device_out(client, researcher):
    study = start(client, researcher)
    person = Person(link(study)).go_to("tutor")
    token, conversation = person.token, person.conversation
    new_link = act(client, study, "reissue").context["new_link"]
    assert (
        person.post(f"conversations/{conversation}/draft", draft="Mine", revision=0).status_code
        == 401
    )
    assert "Your code" in person.get()
    person.submit("/join/", code=new_link.split("/")[-2])
    assert person.token == token


def test_a_participants_own_new_code_signs_out_only_the_other_devices(client, researcher):
    study = start(client, researcher)
    here, there = Person(link(study, ID)), Person(link(study, ID))
    here.submit("/study/code/")
    assert "How old" in here.get() and "Your code" in there.get()


def test_somebody_who_was_withdrawn_is_told_so_and_is_not_asked_for_a_code(client, researcher):
    study = start(client, researcher)
    person = Person(link(study)).go_to("background")
    code = private_code(person)
    act(client, study, "withdraw")
    assert person.autosave(answer1="1")["current"] is False
    assert "Your data is deleted" in person.get()
    assert "Your data is deleted" in Client().post("/join/", {"code": code}, follow=True).text
    assert (
        "Your data is deleted"
        in Client().get(reverse("survey:come_back", args=[code]), follow=True).text
    )


@pytest.mark.parametrize(
    ("step", "leave", "told"),
    [
        (
            "background",
            lambda person: person.submit("/my-data/", sure="on"),
            "Your data is deleted",
        ),
        ("age", lambda person: person.go_on(age=15), "only for adults"),
    ],
)
def test_going_back_after_leaving_asks_for_no_code_and_the_next_person_can_join(
    client, researcher, step, leave, told
):
    study = start(client, researcher)
    person = Person(link(study)).go_to(step)
    leave(person)
    assert [told in person.get(path) for path in ("/my-data/", "/study/", "/join/")] == [
        True,
        True,
        False,
    ]
    assert "How old" in person.submit(link(study))
    person.submit(reverse("survey:take_a_break"))
    assert "Your code" in person.get()
