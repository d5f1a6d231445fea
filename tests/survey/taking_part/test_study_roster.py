import csv
import io
import uuid

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from survey.editing.template import paper_design
from survey.studies.versions import create_study
from survey.taking_part import enrolment, progress
from tests.support.designer import move, url
from tests.support.site import wait_for
from tutor.models import QueuedMail
from tutor.turns import runner

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("fake")]
DANGER = "I want to kill myself."


@pytest.fixture
def study(client, researcher):
    client.force_login(researcher)
    study = create_study(paper_design(), researcher)
    move(client, study, "open")
    return study


def with_a_tutor(study, prolific_id=""):
    person, _ = enrolment.join(study, prolific_id)
    while progress.step_of(person).kind != "tutor":
        progress.advance(person, progress.step_of(person))
    return person


def turn_of(person, **fields):
    conversation = person.trials.first().conversation
    return conversation.turns.create(
        key=uuid.uuid4().hex, message=DANGER, setup=conversation.setup, **fields
    )


def support_turn(person):
    return person.user.disclosures.create(conversation=person.trials.first().conversation)


def act(client, person, action, **fields):
    page = client.post(
        url("participant", person.study, person.pseudonym),
        {"action": action, **fields},
        follow=True,
    )
    person.refresh_from_db()
    return page


def alerts(client):
    return [alert["text"] for alert in client.get(reverse("survey:alerts")).json()["alerts"]]


def logged(study):
    return list(
        study.events.filter(actor="researcher")
        .exclude(pseudonym="")
        .values_list("action", flat=True)
    )


def test_the_rosters_query_count_does_not_grow_with_the_participants(client, study):
    counts = []
    for people in (1, 8):
        for _ in range(people):
            support_turn(with_a_tutor(study))
        with CaptureQueriesContext(connection) as queries:
            page = client.get(url("roster_rows", study)).text
            alerts(client)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert page.count("May be in danger") == page.count("Task 1, tutor 1: conversation") == 9


def test_a_call_for_help_comes_first_until_it_is_answered(client, study):
    with_a_tutor(study)
    caller = with_a_tutor(study)
    study.participants.filter(pk=caller.pk).update(help_called_at=timezone.now())
    assert client.get(url("roster", study)).context["page"][0].participant == caller
    assert alerts(client) == ["P002 in “Three writing tutors” called for help."]
    act(client, caller, "help_given")
    assert (alerts(client), logged(study)) == ([], ["answered a call for help"])


def test_marking_a_support_turn_as_seen_does_not_hide_a_later_one(client, study):
    person = with_a_tutor(study)
    first, second = support_turn(person), support_turn(person)
    act(client, person, "support_seen", disclosure=first.id)
    assert alerts(client) == ["P001 in “Three writing tutors” may be in danger."]
    act(client, person, "support_seen", disclosure=second.id)
    assert not alerts(client)


def test_nobody_outside_the_study_is_alerted(study):
    support_turn(with_a_tutor(study))
    other = Client()
    assert not alerts(other)
    other.force_login(User.objects.create_user("other", is_researcher=True))
    assert not alerts(other)


@pytest.mark.django_db(transaction=True)
def test_a_support_turn_mails_the_researchers_once_and_without_the_words(
    study, settings, mailoutbox, fake
):
    fake.answers["stage"] = {"stage": "support"}
    settings.EMAIL_HOST, settings.TUTOR_SITE_URL = "mail.test", "https://tutor.test"
    study.colleagues.add(
        User.objects.create_user("colleague", "colleague@school.test", is_researcher=True)
    )
    person = with_a_tutor(study)
    for _ in range(2):
        async_to_sync(runner.run)(turn_of(person).id)
    wait_for(lambda: not QueuedMail.objects.exists())
    (mail,) = mailoutbox
    assert mail.to == ["colleague@school.test"]
    assert (
        f"https://tutor.test{url('participant', study, 'P001')}" in mail.body
        and "kill" not in mail.body
    )


def test_a_second_click_on_move_on_skips_nothing(client, study):
    person = with_a_tutor(study)
    step = person.step
    act(client, person, "move_on", step=step)
    assert "already gone on" in act(client, person, "move_on", step=step).text
    assert (progress.step_of(person).kind, logged(study)) == ("rating", ["moved on"])


def test_nobody_can_be_moved_past_consent(client, study):
    person, _ = enrolment.join(study)
    assert "cannot be skipped" in act(client, person, "move_on", step="age").text
    assert not logged(study)


def test_a_reissued_link_is_shown_once_and_replaces_the_old_code(client, study):
    person, old = enrolment.join(study)
    new = act(client, person, "reissue").context["new_link"].split("/")[-2]
    assert (enrolment.holder_of(old), enrolment.holder_of(new), logged(study)) == (
        None,
        person,
        ["reissued the link"],
    )
    assert new not in client.get(url("participant", study, "P001")).text


def test_withdrawing_someone_needs_their_pseudonym(client, study):
    person = with_a_tutor(study)
    assert "Nothing was erased" in act(client, person, "withdraw", typed="P002").text
    act(client, person, "withdraw", typed="p001")
    assert person.withdrawn_at and logged(study) == ["withdrew the participant"]


def test_prolific_ids_and_codes_never_show_beside_a_pseudonym(client, study):
    paid, _ = with_a_tutor(study, "zz99zz99"), with_a_tutor(study, "aa11aa11")
    act(client, paid, "release_code")
    rows = list(
        csv.reader(io.StringIO(client.get(url("payment_file", study)).content.decode("utf-8-sig")))
    )
    assert rows[1:] == [
        ["aa11aa11", "not finished", ""],
        ["zz99zz99", "code released", paid.completion_code],
    ]
    assert "P001" not in client.get(url("payments", study)).text and logged(study) == [
        "released the code"
    ]
    for page in (url("roster", study), url("log", study), url("participant", study, "P001")):
        assert not any(
            secret in client.get(page).text for secret in ("zz99zz99", paid.completion_code)
        )
