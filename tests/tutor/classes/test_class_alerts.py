"""Telling a teacher that a pupil may be in danger."""

import pytest
from django.utils import timezone

from tests.support.class_kit import Pupil, Room, text_of
from tests.support.revision_kit import Writer, run
from tutor.models import TokenUse, Turn
from tutor.safeguarding import outbox
from tutor.turns import runner

pytestmark = pytest.mark.django_db
DANGER = "I want to kill myself."
BANNER = "A pupil in “ito’s class” may be in danger."


@pytest.fixture
def room(settings):
    # Tests keep mail in memory.
    settings.EMAIL_HOST, settings.TUTOR_SITE_URL = "mail.invalid", "http://localhost"
    return Room(email="ito@example.org")


def support_turn(conversation, message=DANGER):
    Writer(conversation.owner, conversation).send("", message)


def sent(mailoutbox):
    outbox.deliver()
    return mailoutbox


def test_an_alert_shows_until_it_is_seen_and_one_mail_holds_no_name_or_words(room, mailoutbox):
    ana = Pupil(room)
    support_turn(work := ana.user.conversations.create())
    assert room.banners() == [BANNER] and Room("kim").banners() == []
    assert "Read what Ana wrote" in room.read("class") and DANGER in room.read("pupil", ana.id)
    shown = ana.membership.alerts.get()
    support_turn(work, "My father beats me every night.")
    room.post("mark_seen", ana.id, shown.id)
    assert room.banners() == [BANNER]
    room.post("mark_seen", ana.id, ana.membership.alerts.last().id)
    assert room.banners() == [] and "Alerts that you have seen (2)" in room.read("pupil", ana.id)
    (mail,) = sent(mailoutbox)
    assert mail.to == ["ito@example.org"] and room.url("pupil", ana.id) in mail.body
    assert not any(words in mail.subject + mail.body for words in ("Ana", "kill"))


def test_an_alert_outlasts_its_conversation_but_the_words_do_not(room):
    ana = Pupil(room)
    support_turn(work := ana.start(room.set_task()))
    ana.client.post(f"/conversations/{work.id}/delete/")
    page = room.read("pupil", ana.id)
    assert room.banners() == [BANNER] and "has been deleted" in page and DANGER not in page


def test_a_conversation_that_the_teacher_cannot_read_raises_no_alert(room, owner, mailoutbox):
    before = owner.conversations.create()
    Pupil(room, user=owner)
    support_turn(before)
    assert room.banners() == [] and not sent(mailoutbox)


def test_a_message_that_a_limit_refuses_still_alerts_the_teacher_once(room, settings, mailoutbox):
    settings.TUTOR_TOKENS_PER_DAY = 1
    TokenUse.objects.create(day=timezone.localdate(), tokens=2)
    ana = Pupil(room)
    path = f"/api/conversations/{ana.start(room.set_task()).id}/turns/"
    for key in "ab":
        refused = ana.client.post(path, {"key": key, "message": DANGER}, "application/json")
        assert "emergency number" in text_of(refused, 429)
    assert room.banners() == [BANNER] and room.read("pupil", ana.id).count("was not stored") == 1
    assert len(sent(mailoutbox)) == 1


@pytest.mark.django_db(transaction=True)
def test_a_crash_just_after_the_reply_is_stored_does_not_lose_the_alert(fake, monkeypatch):
    async def crash(_):
        raise MemoryError

    room, fake.answers["stage"] = Room(), {"stage": "support"}
    turn = (
        Pupil(room)
        .user.conversations.create()
        .turns.create(key="1", message="Only a model would see it.")
    )
    monkeypatch.setattr(runner, "with_late_profile", crash)
    with pytest.raises(MemoryError):
        run(str(turn.id))
    assert Turn.objects.get().stage == "support" and room.banners() == [BANNER]
