"""A study in a class, as its researcher, its teacher and the pupils use the pages."""

import re
from datetime import timedelta

from django.db.models import F
from django.urls import reverse

from survey.design import Assignment, Wave, Window
from survey.models import StudyClass
from survey.studies.versions import create_study
from tests.support.arms_kit import arm, design_with
from tests.support.assignment_kit import AtWork
from tests.support.class_kit import Pupil, text_of
from tests.support.designer import move, url
from tests.support.participant_kit import found

ARMS = [arm("Control group", "none"), arm("Whole tutor")]
TUTORS = [arm("Plain tutor", "multi-agent"), arm("Whole tutor")]
WAVES = [
    Wave(key="pre", title="Pre-test", window=Window(open_days=7), tutor=False, minutes=20),
    Wave(key="practice", title="Practice", window=Window(open_days=7)),
    Wave(key="post", title="Post-test", window=Window(after_days=2, open_days=7), tutor=False),
]


def class_design(arms=ARMS, layout="between", waves=(), unit="person", strata=(), **changes):
    assignment = Assignment(in_classes=True, unit=unit, strata=list(strata))
    design = design_with(arms, layout, assignment=assignment, minors_allowed=True, **changes)
    design.waves = [wave.model_copy(update={"tasks": [design.tasks[0].key]}) for wave in waves]
    return design


def open_for_classes(client, researcher, design):
    """The study, with the link for teachers as its `link`."""
    study = create_study(design, researcher)
    page = move(client, study, "open")
    assert study.status == "open", page
    page = client.post(url("classes", study), {"action": "make"}, follow=True).text
    study.link = found(r'id="class-link">http://testserver(.*?)<', page)
    return study


def bring(room, study, **more):
    """The class's assignments from the study, in their order."""
    form = {"school_class": room.school_class.id, "understood": "on"} | more
    response = room.client.post(study.link, form)
    assert response.status_code == 302, response.text
    room.in_study = study.classes.get(school_class=room.school_class)
    return [each.class_task for each in room.in_study.assignments.all()]


def let_days_pass(room, days):
    earlier = timedelta(days=days)
    room.school_class.tasks.update(opens_at=F("opens_at") - earlier, due_at=F("due_at") - earlier)
    StudyClass.objects.filter(id=room.in_study.id).update(starts_at=F("starts_at") - earlier)


class Invited(Pupil):
    def url(self, page="my_study"):
        return reverse(f"survey:{page}", args=[self.room.in_study.id])

    def reply(self, consent, **form):
        return text_of(self.client.post(self.url(), {"consent": consent, **form}, follow=True))

    def agree(self, option="2"):
        self.reply("yes", age=30)
        self.answer_all(option)
        return self

    def decline(self):
        self.reply("no")
        return self

    def withdraw(self):
        return text_of(self.client.post(self.url("leave_class_study"), follow=True))

    def answer_all(self, option="2", **texts):
        """The kinds of the steps that were due."""
        kinds = []
        while (page := self.client.get(self.url("pupil_questions"))).status_code == 200:
            token = found(r'name="step" value="(.*?)"', page.text)
            radios = dict.fromkeys(re.findall(r'type="radio" name="(\w+)"', page.text), option)
            boxes = dict.fromkeys(
                re.findall(r'<textarea name="(\w+)"', page.text), texts.get("say", "")
            )
            sent = self.client.post(self.url("pupil_questions"), {"step": token} | radios | boxes)
            assert sent.status_code == 302, sent.text
            kinds.append(token.split(":")[1])
        return kinds

    def at_work(self, task):
        address = self.client.post(self.room.url("start", task.id))["Location"]
        return AtWork(self, task, self.user.conversations.get(id=address.split("/")[-2]))

    def hand_in(self, task, text):
        work = self.at_work(task)
        if task.exam_minutes:
            work.save(text)
            work.http.post(
                reverse("api:finish_exam", args=[work.conversation.id]), {}, "application/json"
            )
        else:
            work.hand_in(text)
        assert work.submissions("text") == [text]
        return work

    def home(self):
        return text_of(self.client.get("/"))

    @property
    def participant(self):
        return self.user.study_invitations.get().participant
