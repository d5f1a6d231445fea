"""A class whose pupils have handed in, and a teacher's marking screen as its script uses it."""

import asyncio
import uuid

from django.urls import reverse

from tests.support.class_kit import Pupil, Room, text_of
from tests.support.revision_kit import FIRST
from tutor.classes.assignments import handing_in
from tutor.classes.marking import reading, reading_queue
from tutor.language.rubric_table import RubricTable
from tutor.models.rubric import store_rubric

LEVELS = [{"score": score, "descriptor": f"Worth {score}"} for score in (1, 2, 3, 4)]
RUBRIC = RubricTable(
    name="Essay",
    criteria=[
        {"name": "Ideas", "weight": 2, "levels": LEVELS},
        {"name": "Style", "levels": LEVELS},
    ],
)


def room_with_task(rubric=RUBRIC, **fields):
    room = Room()
    key = rubric if isinstance(rubric, str) else store_rubric(room.teacher, rubric).key
    about = {"title": "Sleep", "text": "Should schools start later?", "rubric": key}
    room.task = room.school_class.tasks.create(**about | fields)
    return room


def at_work(room, name="Ana", text=FIRST):
    pupil = Pupil(room, name)
    pupil.conversation = pupil.start(room.task, text)
    return pupil


def hand_in(pupil, text=FIRST):
    pupil.submission = handing_in.hand_in(pupil.conversation.class_work, text)
    return pupil


def let_the_tutor_read():
    while due := reading_queue.claim():
        asyncio.run(reading.read(due))


def post(client, route, *args, **body):
    path = reverse(f"marking:{route}", args=args)
    return client.post(path, body, content_type="application/json")


def reply(pupil, text, **more):
    body = {"key": uuid.uuid4().hex, "text": text, "receipt": pupil.submission.receipt}
    return post(pupil.client, "reply", pupil.conversation.id, **body | more)


def pile(room):
    return text_of(room.client.get(pile_url(room)))


def pile_url(room, route="pile"):
    return reverse(f"marking:{route}", args=[room.school_class.id, room.task.id])


class Screen:
    """One open page. It knows the mark as it was when it last heard from the server."""

    def __init__(self, room, submission):
        self.client, self.submission = room.client, submission
        self.page = self.client.get(reverse("marking:screen", args=[submission.id]))
        self.state = self.page.context["start"]["state"]

    def post(self, route, **body):
        response = post(self.client, route, self.submission.id, **body)
        if response.status_code == 200:
            self.state = response.json()
        return response

    def save(self, values):
        changes = [
            {"field": field, "value": value, "seen": [self.state["fields"].get(field)]}
            for field, value in values.items()
        ]
        return self.post("save", changes=changes)

    def set_levels(self, **levels):
        return self.save({f"level:{name}": score for name, score in levels.items()})

    def comment(self, words, text):
        start, key = self.submission.text.index(words), uuid.uuid4().hex
        value = {"start": start, "end": start + len(words), "status": "own", "text": text}
        assert self.save({f"comment:{key}": value}).status_code == 200
        return key

    @property
    def notes(self):
        """By their words."""
        text = self.submission.text
        return {text[note["start"] : note["end"]]: note for note in self.state["notes"]}

    def decide(self, words, status, text=None):
        note = self.notes[words]
        value = {"start": note["start"], "end": note["end"], "status": status}
        return self.save({f"comment:{note['key']}": value | {"text": text or note["text"]}})

    def give_back(self):
        return self.post("return", revision=self.state["revision"])
