"""A class at work on a deployment while something breaks, and a count of what became
of their work.
"""

import re
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import httpx2
import psutil

from tests.support.fake_endpoint import REPLY
from tests.support.learner import DRAFT, QUESTION, Learner, has_ended
from tests.support.participant_kit import RemotePerson
from tests.support.site import wait_for

PATIENCE_SECONDS = 240


def kill_a_worker(site, seconds):
    """The others must take its turns, so it comes back only afterwards."""
    site.workers[0].kill()
    time.sleep(seconds)


def kill_a_web_process(site, seconds):
    """The one with most connections. `serve` replaces it."""
    serving = [
        child
        for child in psutil.Process(site.web.pid).children()
        if "spawn_main" in " ".join(child.cmdline())
    ]
    max(serving, key=lambda child: len(child.net_connections())).kill()
    time.sleep(seconds)


def restart_redis(site, seconds):
    site.redis.kill()
    time.sleep(seconds)
    site.redis.start()


def restart_postgres(site, seconds):
    site.postgres.stop()
    time.sleep(seconds)
    site.postgres.start()


def stop_the_endpoint(site, seconds):
    site.fake.__exit__()
    time.sleep(seconds)
    site.fake.__enter__()


def upgrade(site, seconds):
    site.stop()
    assert not site.rows("SELECT id FROM tutor_turn WHERE status = 'running'")
    time.sleep(seconds)
    site.start()


@dataclass
class Tally:
    accepted: int
    answered: int  # with one whole reply
    failed: int  # visibly, with Retry
    lost: int
    resumed: int  # needed a second attempt
    incomplete: int  # answered, but a step had failed
    paid_twice: int  # finished steps that were called again
    answers: int
    answers_lost: int
    longest_wait: float


def retry_while_down(request):
    """As a page does. Any other error than 503 is a fault of the site."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if (response := request()).status_code != 503:
                return response.raise_for_status()
        time.sleep(0.5)
    raise AssertionError("The site did not come back.")


class Lesson:
    def __init__(self, site, link, learners, participants):
        self.site = site
        with ThreadPoolExecutor(4) as pool:
            self.learners = list(pool.map(lambda _: Learner(site), range(learners)))
            self.people = list(
                pool.map(
                    lambda _: RemotePerson(site, link).go_to("background"), range(participants)
                )
            )

    def go_through(self, fault, seconds):
        """Half of the class is reading replies when the fault comes.

        The other half starts during it.
        """
        self._over, self._broken = threading.Event(), threading.Event()
        self._seen, self._waits, self._answers = {}, [], []
        with ThreadPoolExecutor(len(self.learners) + len(self.people)) as pool:
            work = [
                pool.submit(self._chat, each, late=number % 2)
                for number, each in enumerate(self.learners)
            ]
            work += [pool.submit(self._answer, person) for person in self.people]
            try:
                wait_for(self._is_streaming, seconds=90)
                threading.Timer(0.3, self._broken.set).start()
                fault(self.site, seconds)
                time.sleep(1)
            finally:
                self._broken.set()
                self._over.set()
            for each in work:
                each.result()
        return self._tally()

    def _is_streaming(self):
        running = [turn for turn in list(self._seen.values()) if turn["status"] == "running"]
        return len(running) >= len(self.learners) // 2 and any(
            0 < len(turn["reply"]) < len(REPLY) for turn in running
        )

    def _chat(self, learner, late):
        if late:
            self._broken.wait()
        self._one_turn(learner)
        while not self._over.is_set():
            self._one_turn(learner)

    def _one_turn(self, learner):
        path, body = (
            f"conversations/{learner.conversation}",
            {"key": uuid.uuid4().hex, "message": QUESTION},
        )
        began = time.monotonic()
        turn = self._seen[body["key"]] = retry_while_down(
            lambda: learner.post(f"{path}/turns", draft=DRAFT, **body)
        ).json()
        while not has_ended(turn) and time.monotonic() - began < PATIENCE_SECONDS:
            time.sleep(0.5)
            turn = self._seen[body["key"]] = retry_while_down(
                lambda: learner.http.get(f"/api/{path}/")
            ).json()["turns"][-1]
        self._waits.append(time.monotonic() - began)

    def _answer(self, person):
        """Keeps changing an answer, and looks whether the last one that was confirmed is still
        there.
        """
        choice = 0
        while not self._over.is_set():
            choice = choice % 4 + 1
            fields = {"step": person.token, "answer1": choice}
            retry_while_down(lambda fields=fields: person.request("post", "/study/save/", fields))
            time.sleep(1)
            page = retry_while_down(lambda: person.request("get", "/study/")).text
            self._answers.append(
                re.findall(r'name="answer1" value="(\d)"[^>]* checked', page) == [str(choice)]
            )

    def _tally(self):
        stored = [
            row for row in self.site.rows("SELECT * FROM tutor_turn") if row["key"] in self._seen
        ]
        assert len({row["key"] for row in stored}) == len(stored), "A message made two turns."
        whole = {
            row["id"] for row in stored if row["reply"] == self._seen[row["key"]]["reply"] == REPLY
        }
        answered = [row for row in stored if row["status"] == "done" and row["id"] in whole]
        failed = [
            row for row in stored if row["status"] == "failed" and self._seen[row["key"]]["error"]
        ]
        columns = "turn_id, name, error, md5(prompt::text) AS prompt"
        steps = self.site.rows(
            f"SELECT {columns} FROM tutor_steprecord WHERE NOT cancelled AND prompt <> '[]'"
        )
        steps = [step for step in steps if step["turn_id"] in whole]
        calls = Counter(
            (step["turn_id"], step["name"], step["prompt"]) for step in steps if not step["error"]
        )
        assert whole == {turn for turn, name, _ in calls if name == "reply"}, (
            "A reply has no record."
        )
        return Tally(
            accepted=len(self._seen),
            answered=len(answered),
            failed=len(failed),
            lost=len(self._seen) - len(answered) - len(failed),
            resumed=sum(row["attempt"] > 1 for row in stored),
            incomplete=len({step["turn_id"] for step in steps if step["error"]}),
            paid_twice=sum(calls.values()) - len(calls),
            answers=len(self._answers),
            answers_lost=self._answers.count(False),
            longest_wait=max(self._waits),
        )
