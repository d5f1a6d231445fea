"""Studies to take part in, and someone who takes part over HTTP, as the pages do."""

import html
import re
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2

from survey.design import UnaidedTask
from survey.editing.template import paper_design
from tests.support.learner import DRAFT, Learner

_OPEN = """
from survey.design import Design
from survey.studies.versions import create_study, freeze
study = create_study(Design.model_validate_json({design!r}), None)
freeze(study)
study.status = "open"
study.save()
"""


def short_design(layout="within", locked=False, **changes):
    """One task, and five questions: three scored, the attention check and the comment."""
    design = paper_design(layout=layout)
    task = design.tasks[0].model_copy(update={"lock_first_draft": locked})
    questions = [
        question
        for question in design.questions
        if question.id in ("Q3", "Q6", "Q11", "Q23", "Q26")
    ]
    unaided = UnaidedTask(prompt="Should homework be optional?") if locked else None
    return design.model_copy(
        update={"tasks": [task], "questions": questions, "unaided": unaided, **changes}
    )


def make_study(design=None, status="open", owner=None):
    from survey.studies.versions import create_study, freeze

    study = create_study(design or short_design(), owner)
    freeze(study)
    study.status = status
    study.save()
    return study


def open_on(site, design):
    """Returns the link to join."""
    site.manage("shell", "-c", _OPEN.format(design=design.model_dump_json()))
    return f"/join/{site.rows('SELECT code FROM survey_study ORDER BY id')[-1]['code']}/"


def join_at_once(site, link, count):
    """Each must get a slot of their own, and the whole blocks of six must be balanced."""
    with ThreadPoolExecutor(count) as pool:
        list(
            pool.map(
                lambda _: RemotePerson(site, link).go_to("background").http.close(), range(count)
            )
        )
    rows, blocks = site.rows("SELECT slot, arm FROM survey_participant ORDER BY slot"), count // 6
    assert [row["slot"] for row in rows] == list(range(count))
    assert list(Counter(row["arm"] for row in rows[: 6 * blocks]).values()) == [blocks] * 6


def found(pattern, page):
    return html.unescape(re.search(pattern, page)[1])


class Person:
    """Works with Django's test client. `RemotePerson` uses a running site."""

    def __init__(self, link):
        self.seen = []  # every page that came
        self.connect()
        self.get(link)
        self.submit(link)

    def connect(self):
        from django.test import Client

        self.http = Client()

    def request(self, method, path, data=None):
        return getattr(self.http, method)(path, data, follow=True)

    def get(self, path="/study/"):
        return self._see(self.request("get", path))

    def submit(self, path, **data):
        return self._see(self.request("post", path, data))

    def _see(self, response):
        self.page = response.content.decode()
        self.seen.append(self.page)
        return self.page

    @property
    def token(self):
        return found(r'name="step" value="(.*?)"', self.page)

    @property
    def step(self):
        return self.token.partition(":")[2]

    @property
    def conversation(self):
        return found(r'data-conversation="(.*?)"', self.page)

    def go_on(self, **data):
        return self.submit("/study/", **{"step": self.token, **data})

    def autosave(self, **data):
        return self.request("post", "/study/save/", {"step": self.token, **data}).json()

    def post(self, path, **body):
        return self.http.post(f"/api/{path}/", body, content_type="application/json")

    def write(self, draft=DRAFT, **body):
        revision = int(found(r'data-revision="(\d+)"', self.page))
        return self.post(
            f"conversations/{self.conversation}/draft", draft=draft, revision=revision, **body
        )

    def talk(self):
        """With no server the turn never runs, so its reply is put in by hand."""
        from tutor.models import Turn

        turn = self.post(
            f"conversations/{self.conversation}/turns", key=uuid.uuid4().hex, message="My secret"
        ).json()
        Turn.objects.filter(id=turn["id"]).update(status="done", reply="A reply to look back at.")

    def do_step(self):
        if self.step.startswith("tutor:"):
            self.write()
            self.talk()
        radios = dict.fromkeys(re.findall(r'type="radio" name="(\w+)"', self.page), "2")
        self.go_on(
            age=30,
            consent="yes",
            introduction="I am a nurse from Peru.",
            text="My own words.",
            **radios,
        )

    def go_to(self, kind):
        while not self.step.startswith(kind):
            before = self.step
            self.do_step()
            assert self.step != before, self.page
        return self


class RemotePerson(Person, Learner):
    post = Learner.post

    def __init__(self, site, link):
        self.site = site
        super().__init__(link)

    def connect(self):
        self.http = httpx2.Client(
            base_url=self.site.url, trust_env=False, timeout=180, follow_redirects=True
        )

    def request(self, method, path, data=None):
        return self.http.request(
            method, path, data=data, headers=self._csrf() if method == "post" else {}
        )

    def talk(self):
        self.send()
        self.result()

    @property
    def condition(self):
        rows = self.site.rows(
            "SELECT condition FROM tutor_conversation WHERE id = ?",
            uuid.UUID(self.conversation).hex,
        )
        return rows[0]["condition"]
