"""A pupil at work on an assignment."""

import uuid
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from tests.support.class_kit import text_of
from tests.support.revision_kit import FIRST, Writer


def typed(**from_now):
    """A time as a teacher of a class in UTC types it."""
    return (timezone.now() + timedelta(**from_now)).strftime("%Y-%m-%dT%H:%M")


class AtWork(Writer):
    def __init__(self, pupil, task, conversation=None):
        super().__init__(pupil.user, conversation or pupil.start(task))
        self.pupil, self.task = pupil, task

    def hand_in(self, draft=FIRST, key=None):
        return self.post(f"{self.path}/hand-in", draft=draft, key=key or uuid.uuid4().hex)

    def save(self, draft, **more):
        self.conversation.refresh_from_db()
        revision = self.conversation.draft_revision
        return self.post(f"{self.path}/draft", draft=draft, revision=revision, **more)

    def submissions(self, *fields):
        submissions = self.conversation.class_work.submissions
        return list(submissions.values_list(*fields, flat=len(fields) == 1))

    def read(self, page="conversation"):
        return text_of(self.http.get(reverse(page, args=[self.conversation.id])))

    def home(self):
        return text_of(self.http.get("/"))
