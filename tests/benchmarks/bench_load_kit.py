"""A crowd of learners and an endpoint for the load benchmarks.

They share the site's cores, so they are kept light.
"""

import asyncio
import gc
import json
import random
import subprocess
import sys
import time
import uuid
from collections import Counter
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

from tests.support.fake_endpoint import KEY, MODEL, FakeEndpoint, name_of
from tests.support.learner import QUESTION, has_ended

CSRF = "a" * 32
PING_SECONDS = 15  # as the page does
SUBJECTS = (
    "Many students",
    "My classmates",
    "Some parents",
    "Young people",
    "Our teachers",
    "Most families",
    "I",
)
VERBS = (
    "think that",
    "often say that",
    "do not believe that",
    "have noticed that",
    "worry that",
    "agree that",
)
THINGS = (
    "homework",
    "a long journey",
    "group work",
    "a part-time job",
    "technology",
    "an early start",
    "music",
)
EFFECTS = (
    "helps them to learn",
    "make life harder",
    "costs too much",
    "is realy important",
    "builds confidence",
)
REASONS = (
    "because time is short",
    "although it depends on age",
    "when exams are near",
    "in a small town",
    "at home",
)
# Sessions are made directly, as hashing 2,000 passwords would take longer than the benchmark.
ENROL = """
import json, uuid
from django.contrib.sessions.backends.db import SessionStore
from django.conf import settings
from django.db import transaction
from accounts.models import User
with transaction.atomic():
    for _ in range({count}):
        user, session = User.objects.create(username=uuid.uuid4().hex, password="x"), SessionStore()
        session["_auth_user_id"] = str(user.pk)
        session["_auth_user_hash"] = user.get_session_auth_hash()
        session["_auth_user_backend"] = settings.AUTHENTICATION_BACKENDS[0]
        session.create()
        print(json.dumps([session.session_key, str(user.conversations.create().id)]))
"""


def new_draft():
    """400 words, in sentences that no cache has seen."""
    words = []
    while len(words) < 400:
        sentence = " ".join(map(random.choice, (SUBJECTS, VERBS, THINGS, EFFECTS, REASONS)))
        words += f"{sentence}, for {random.randrange(2, 999)} days.".split()
    return "\n\n".join(" ".join(words[start : start + 100]) for start in range(0, 400, 100))


class Visitor:
    def __init__(self, port, session, conversation):
        self.port, self.conversation = port, conversation
        self.cookie = f"sessionid={session}; csrftoken={CSRF}"
        self.frames = asyncio.Queue()

    async def open(self):
        address = f"127.0.0.1:{self.port}"
        self._socket = await connect(
            f"ws://{address}/ws/conversations/{self.conversation}/",
            origin=f"http://{address}",
            additional_headers={"Cookie": self.cookie},
            **{"proxy": None, "ping_interval": None, "open_timeout": 60},
        )
        assert json.loads(await self._socket.recv()) == {"type": "ready"}
        self._tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._ping())]

    async def close(self):
        for task in self._tasks:
            task.cancel()
        await self._socket.close()

    async def ask(self, message=QUESTION, draft=None):
        """Seconds until the first word, and every frame of the turn."""
        key, sent, waited, frames = uuid.uuid4().hex, time.perf_counter(), None, []
        await self.request(
            "turns/", {"key": key, "message": message, "draft": draft or new_draft()}
        )
        async with asyncio.timeout(120):
            while not frames or not has_ended(frames[-1]):
                came, turn = await self.frames.get()
                if turn["key"] == key:
                    frames.append(turn)
                    waited = waited or (came - sent if turn["reply"] else None)
        return waited, frames

    async def request(self, path, body=None):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        method, content = ("POST", json.dumps(body)) if body else ("GET", "")
        writer.write(
            f"{method} /api/conversations/{self.conversation}/{path} HTTP/1.1\r\nHost: "
            f"127.0.0.1:{self.port}\r\nCookie: {self.cookie}\r\nX-CSRFToken: "
            f"{CSRF}\r\nContent-Type: application/json\r\nContent-Length: "
            f"{len(content)}\r\nConnection: close\r\n\r\n{content}".encode()
        )
        response = await reader.read()
        writer.close()
        assert response.startswith(b"HTTP/1.1 200"), response
        return json.loads(response.partition(b"\r\n\r\n")[2])

    async def _listen(self):
        async for text in self._socket:
            if turn := json.loads(text).get("turn"):
                self.frames.put_nowait((time.perf_counter(), turn))

    async def _ping(self):
        await asyncio.sleep(random.uniform(0, PING_SECONDS))
        while True:
            await self._socket.send('{"type": "ping"}')
            await asyncio.sleep(PING_SECONDS)


def enrol(site, count, kind=Visitor):
    lines = site.manage("shell", "-v", "0", "-c", ENROL.format(count=count)).stdout.splitlines()
    return [kind(site.port, *json.loads(line)) for line in lines]


async def each(visitors, act, at_once):
    some = asyncio.Semaphore(at_once)

    async def one(visitor):
        async with some:
            return await act(visitor)

    return await asyncio.gather(*map(one, visitors))


class EndpointProcess:
    def __enter__(self):
        command = [sys.executable, "-m", "tests.benchmarks.bench_load_kit"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes)
        self.url = self.process.stdout.readline().strip()
        self.env = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "TUTOR_MODEL": MODEL}
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def calls(self, **settings):
        """The calls since it was last asked, by name. It also takes new settings."""
        print(json.dumps(settings), file=self.process.stdin, flush=True)
        return Counter(json.loads(self.process.stdout.readline()))


def processes_by_role():
    """All that this benchmark has started."""
    roles = {"load": [psutil.Process()]}
    marks = {
        "postgres": "postgres",
        "redis-server": "redis",
        "bench_load_kit": "endpoint",
        " worker": "worker",
    }
    marks["scorer.process"] = "scorer"
    for child in psutil.Process().children(recursive=True):
        try:
            command = " ".join(child.cmdline()[:4])
        except psutil.NoSuchProcess:
            continue
        roles.setdefault(
            next((role for mark, role in marks.items() if mark in command), "web"), []
        ).append(child)
    return roles


def cpu_seconds():
    """With children that have ended, such as PostgreSQL's for closed connections."""
    used = {
        role: [each.cpu_times() for each in processes]
        for role, processes in processes_by_role().items()
    }
    return Counter(
        {role: sum(sum(each[: 2 if role == "load" else 4]) for each in used[role]) for role in used}
    )


def megabytes():
    roles = processes_by_role()
    return {
        role: sum(each.memory_info().rss for each in roles[role]) / 1e6
        for role in ("web", "worker")
        if role in roles
    }


def _serve():
    gc.disable()
    with FakeEndpoint() as fake:
        print(fake.url, flush=True)
        for line in sys.stdin:
            vars(fake).update(json.loads(line))
            print(json.dumps(Counter(map(name_of, fake.requests))), flush=True)
            fake.requests.clear()


if __name__ == "__main__":
    _serve()
