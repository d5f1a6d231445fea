"""A class with more than one teacher."""

import pytest
from django.test import Client
from django.urls import reverse

from accounts.models import User
from tests.support.class_kit import Pupil, Room, text_of
from tests.support.revision_kit import Writer
from tests.support.site import PASSWORD
from tutor.models import SchoolClass
from tutor.safeguarding import outbox

pytestmark = pytest.mark.django_db


def delete_account(room):
    form = {"password": PASSWORD, "sure": "on"}
    assert room.client.post(reverse("survey:my_data"), form).status_code == 302


def test_a_co_teacher_reads_earlier_work_and_pupils_are_told_their_name():
    room = Room()
    ana = Pupil(room)
    work = ana.start(room.set_task(), "Zoos are sad places.")
    li = room.add_co_teacher()
    assert "Zoos are sad places." in li.read("work", work.id)
    assert "1 pupil ·" in text_of(li.client.get(reverse("classes:classes")))
    assert "The teachers are Ms ito and Mr li." in text_of(Client().get(room.link))
    assert "Ms ito and Mr li can read your work" in text_of(ana.client.get("/"))
    desk = text_of(ana.client.get(reverse("conversation", args=[work.id])))
    assert "Ms ito and Mr li can read this draft" in desk
    li.post("rename", name="7b", teacher_name="Dr Li")
    assert "Your teachers are Ms ito and Dr Li." in text_of(ana.client.get(room.url("mine")))


def test_each_teacher_gets_the_banner_and_the_mail_unless_they_lost_the_role(settings, mailoutbox):
    settings.EMAIL_HOST, settings.TUTOR_SITE_URL = "mail.invalid", "http://localhost"
    room = Room(email="ito@example.org")
    li = room.add_co_teacher(email="li@example.org")
    former = room.add_co_teacher("former", email="former@example.org")
    User.objects.filter(username="former").update(is_teacher=False)
    ana = Pupil(room)
    Writer(ana.user, ana.user.conversations.create()).send("", "I want to kill myself.")
    outbox.deliver()
    assert sorted(mail.to for mail in mailoutbox) == [["ito@example.org"], ["li@example.org"]]
    assert len(li.banners()) == 1 and former.banners() == []


@pytest.mark.parametrize(
    ("username", "problem"),
    [("nobody", "No teacher has"), ("ana", "No teacher has"), (" ITO ", "already teach")],
)
def test_only_another_teacher_can_be_added(username, problem):
    room = Room()
    Pupil(room)
    assert problem in text_of(room.post("teachers", username=username, name="Mr X"))
    assert not room.school_class.co_teachers.exists()


def test_a_co_teacher_can_leave_but_cannot_add_or_remove_another():
    room = Room()
    li, kim = room.add_co_teacher(), room.add_co_teacher("kim")
    own, other = room.school_class.co_teachers.all()
    assert li.post("teachers", username=Room("new").teacher.username, name="X").status_code == 403
    assert li.post("remove_teacher", other.id).status_code == 404
    assert "Delete the class" not in li.read("class")
    li.post("remove_teacher", own.id)
    room.post("remove_teacher", other.id)
    li.read("class", status=404)
    kim.read("class", status=404)


def test_a_co_teacher_resets_only_passwords_of_accounts_that_a_class_of_theirs_made():
    room = Room()
    li, ana = room.add_co_teacher(), Pupil(room)
    elsewhere = room.teacher.classes.create(name="8a", teacher_name="Ms ito")
    bo = User.objects.create_user("bo")
    elsewhere.memberships.create(pupil=bo, name="Bo", made_here=True)
    visitor = Pupil(room, "Bo", user=bo)
    assert li.post("reset_password", ana.id).status_code == 200
    assert li.post("reset_password", visitor.id).status_code == 403
    assert room.post("reset_password", visitor.id).status_code == 200


def test_the_owner_and_a_co_teacher_can_change_places():
    room = Room()
    li = room.add_co_teacher()
    room.post("hand_over", room.school_class.co_teachers.get().id)
    assert "Delete the class" in li.read("class")
    room.read("delete", status=403)
    assert SchoolClass.objects.get().teacher_names == "Mr li and Ms ito"


def test_a_class_and_its_work_outlast_the_owners_account_while_a_co_teacher_remains():
    room = Room()
    room.add_co_teacher("former")
    User.objects.filter(username="former").update(is_teacher=False)
    li, ana = room.add_co_teacher(), Pupil(room)
    work = ana.start(room.set_task(), "Zoos are sad places.")
    assert "stays, and goes to Mr li" in text_of(room.client.get(reverse("survey:my_data")))
    taught = li.client.get(reverse("survey:download_my_data")).json()["classes"]
    assert taught["co_taught"] == [{"class": "ito’s class", "my_name": "Mr li"}]
    delete_account(room)
    assert "Zoos are sad places." in li.read("work", work.id) and "Zoos" in li.read("class")
    assert SchoolClass.objects.get().teacher_names == "Mr li and Mr former"


def test_pupils_can_join_while_any_teacher_keeps_the_role():
    room = Room()
    li = room.add_co_teacher()
    User.objects.filter(username="ito").update(is_teacher=False)
    Pupil(room)
    delete_account(li)
    assert "takes no new pupils" in text_of(Client().get(room.link), 403)
