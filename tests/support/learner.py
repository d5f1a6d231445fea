"""Someone who uses a running site over HTTP and the socket, as the page does."""

import json
import uuid
from contextlib import contextmanager

import httpx2
from websockets.sync.client import connect

from tests.support.site import PASSWORD, wait_for

DRAFT = (
    "Many students think that school should start later. I agree, because teenagers need more "
    "sleep. When I sleep only six hours, I cannot listen in class. Everyone who wakes up early "
    "gets bad marks. Some parents say that a late start is hard for their work, but the health of "
    "children is more important."
)
QUESTION = "How good is my essay?"


class Learner:
    def __init__(self, site):
        self.site, self.name = site, f"learner-{uuid.uuid4().hex[:8]}"
        self.http = httpx2.Client(base_url=site.url, trust_env=False, timeout=180)
        self.http.get("/accounts/signup/")
        self.submit_form("signup", username=self.name, password1=PASSWORD)
        self.start_conversation()

    def submit_form(self, page, **form):
        assert (
            self.http.post(f"/accounts/{page}/", data=form, headers=self._csrf()).status_code == 302
        )

    def start_conversation(self, condition="metacrit"):
        self.conversation = uuid.uuid4()
        self.site.rows(
            "INSERT INTO tutor_conversation (id, owner_id, title, condition, task, rubric, draft, "
            "draft_revision, created_at, updated_at) SELECT ?, id, '', ?, '', 'analytical', '', 0, "
            "datetime(), datetime() FROM accounts_user WHERE username = ?",
            *(self.conversation.hex, condition, self.name),
        )

    def _csrf(self):
        return {"X-CSRFToken": self.http.cookies["csrftoken"]}

    def post(self, path, **body):
        return self.http.post(f"/api/{path}/", json=body, headers=self._csrf())

    def send(self, message=QUESTION, draft=DRAFT, key=None):
        body = {"key": key or uuid.uuid4().hex, "message": message, "draft": draft}
        return (
            self.post(f"conversations/{self.conversation}/turns", **body).raise_for_status().json()
        )

    def press(self, button, turn):
        return self.post(f"turns/{turn['id']}/{button}").raise_for_status().json()

    def turns(self):
        return (
            self.http.get(f"/api/conversations/{self.conversation}/")
            .raise_for_status()
            .json()["turns"]
        )

    def last_turn_when(self, test):
        return wait_for(lambda: test(turn := self.turns()[-1]) and turn)

    def result(self):
        return self.last_turn_when(has_ended)

    def steps(self, turn):
        return self.site.rows(
            "SELECT * FROM tutor_steprecord WHERE turn_id = ?", uuid.UUID(turn["id"]).hex
        )

    @contextmanager
    def socket(self, conversation=None, origin=None):
        url = (
            f"ws://127.0.0.1:{self.site.port}/ws/conversations/{conversation or self.conversation}/"
        )
        cookie = {"Cookie": f"sessionid={self.http.cookies.get('sessionid')}"}
        with connect(
            url, origin=origin or self.site.url, additional_headers=cookie, proxy=None
        ) as socket:
            assert json.loads(socket.recv(30)) == {"type": "ready"}
            yield socket


def has_ended(turn):
    return turn["status"] not in ("queued", "running")


def has_words(turn):
    return bool(turn["reply"])


def frames_until(socket, test):
    frames = []
    while not frames or not test(frames[-1]):
        frames.append(json.loads(socket.recv(30))["turn"])
    return frames
