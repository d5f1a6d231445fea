"""A class and its pupils, who use the pages as a browser would."""

from copy import copy
from html import unescape

from django.test import Client
from django.urls import reverse

from accounts.models import User
from tests.support.site import PASSWORD
from tutor.models import LearnerProfile

TASK = {"title": "Zoos", "text": "Should zoos close?", "rubric": "analytical", "words": 150}


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def text_of(response, status=200):
    assert response.status_code == status
    return " ".join(unescape(response.text).split())


class Room:
    """A teacher with one class."""

    def __init__(self, username="ito", **fields):
        self.teacher = User.objects.create_user(
            username, password=PASSWORD, is_teacher=True, **fields
        )
        self.client = signed_in(self.teacher)
        self.client.post(
            reverse("classes:classes"),
            {"name": f"{username}’s class", "teacher_name": f"Ms {username}"},
        )
        self.school_class = self.teacher.classes.get()
        self.link = reverse("classes:join", args=[self.school_class.code])

    def url(self, page, *more):
        return reverse(f"classes:{page}", args=[self.school_class.id, *more])

    def read(self, page, *more, status=200):
        return text_of(self.client.get(self.url(page, *more)), status)

    def post(self, page, *more, **data):
        return self.client.post(self.url(page, *more), data)

    def set_task(self, **changes):
        assert self.post("new_task", **TASK | changes).status_code == 302
        return self.school_class.tasks.first()

    def add_co_teacher(self, username="li", **fields):
        """The same room, as that teacher sees it."""
        theirs = copy(self)
        theirs.teacher = User.objects.create_user(
            username, password=PASSWORD, is_teacher=True, **fields
        )
        theirs.client = signed_in(theirs.teacher)
        assert self.post("teachers", username=username, name=f"Mr {username}").status_code == 302
        return theirs

    def banners(self):
        return [
            alert["text"] for alert in self.client.get(reverse("classes:alerts")).json()["alerts"]
        ]


class Pupil:
    """Joins with a new account, or with `user`."""

    def __init__(self, room, name="Ana", user=None):
        self.room, self.client = room, signed_in(user) if user else Client()
        form = {"name": name, "username": name, "password": PASSWORD}
        assert self.client.post(room.link, form).status_code == 302
        self.membership = room.school_class.memberships.get(name=name)
        self.id, self.user = self.membership.id, self.membership.pupil
        LearnerProfile.objects.get_or_create(user=self.user)

    def start(self, task, draft=""):
        address = self.client.post(self.room.url("start", task.id))["Location"]
        conversation = self.user.conversations.get(id=address.split("/")[-2])
        conversation.draft = draft
        conversation.save()
        return conversation


def add_version(conversation, text, score=None, slips=()):
    """`slips` are pairs of a kind and its words."""
    kinds = [kind for kind, _ in slips]
    version = conversation.versions.create(
        number=conversation.versions.count() + 1,
        text=text,
        task=conversation.task,
        rubric=conversation.rubric,
        score=score,
        slips={kind: kinds.count(kind) for kind in kinds},
    )
    for rank, (kind, quote) in enumerate(slips):
        start = text.index(quote)
        place = {"start": start, "end": start + len(quote), "rank": rank}
        version.notes.create(kind="language", title=kind, quote=quote, hint="Look again.", **place)
    return version
