"""A learner who types, and makes the requests that the page makes: static/tutor/pace.js and
desk/check.js.
"""

import asyncio
import random
import time
import uuid
from collections import defaultdict
from itertools import count, cycle

from tests.benchmarks.bench_load_kit import Visitor, new_draft
from tutor.pipeline.terms import GET_FEEDBACK

KEYS_A_MINUTE = 100
SAVE_PAUSE, SAVE_EVERY, SAVES_IN_A_ROW = 0.7, 10, 4
CHECK_PAUSE, CHECK_GAP, FIRST_WAIT, LONGEST_WAIT = 1.2, 4, 0.2, 10
NEVER = float("inf")
now = time.perf_counter


class Typist(Visitor):
    def __init__(self, *where):
        super().__init__(*where)
        self.draft, self.saved = new_draft(), ""
        # That each save, check, first notes and language profile took.
        self.seconds = defaultdict(list)
        self.detectors = []  # for each check, whether it was the detector's and not the basic one
        self._page, self._numbers, self._revision = uuid.uuid4().hex, count(1), 0
        self._saving, self._checking = asyncio.Lock(), asyncio.Lock()
        self._typed_at, self._unsaved_since, self._unchecked = -NEVER, NEVER, False
        self._rested_at = self._checked_at = -NEVER

    async def type(self, until):
        """The gaps between keys are random, so there are bursts and pauses."""
        chance, letters = random.Random(self.draft), cycle(f" {new_draft()}")
        async with asyncio.TaskGroup() as requests:
            key_at = now()
            while not until.is_set():
                await asyncio.sleep(min(key_at, self._save_at(), self._check_at()) - now())
                if self._save_at() <= now():
                    self._rested_at, self._unsaved_since = (
                        max(self._rested_at, now()) + SAVE_EVERY,
                        NEVER,
                    )
                    requests.create_task(self.save())
                if self._check_at() <= now():
                    self._checked_at, self._unchecked = now(), False
                    requests.create_task(self._check_again())
                if key_at <= now():
                    self.draft += next(letters)
                    self._typed_at, self._unsaved_since = now(), min(self._unsaved_since, now())
                    # Notes follow the draft once there are some.
                    self._unchecked = bool(self.detectors)
                    key_at += chance.expovariate(KEYS_A_MINUTE / 60)
        await self.save()

    def _save_at(self):
        allowed = max(
            self._typed_at + SAVE_PAUSE, self._rested_at - (SAVES_IN_A_ROW - 1) * SAVE_EVERY
        )
        return (
            NEVER
            if self._unsaved_since == NEVER
            else min(allowed, self._unsaved_since + SAVE_EVERY)
        )

    def _check_at(self):
        return (
            max(self._typed_at + CHECK_PAUSE, self._checked_at + CHECK_GAP)
            if self._unchecked
            else NEVER
        )

    async def save(self):
        async with self._saving:
            if (draft := self.draft) != self.saved:
                began, order = (
                    now(),
                    {"revision": self._revision, "page": self._page, "number": next(self._numbers)},
                )
                self._revision = (await self.request("draft/", {"draft": draft, **order}))[
                    "revision"
                ]
                self.saved = draft
                self.seconds["save"].append(now() - began)

    async def check(self):
        async with self._checking:
            began, body, wait = now(), {"draft": self.draft}, FIRST_WAIT
            while (answer := await self.request("check/", body)).get("pending"):
                await asyncio.sleep(wait)
                wait = min(1.5 * wait, LONGEST_WAIT)
            self.detectors.append(not answer["language"]["basic"])
            return now() - began

    async def _check_again(self):
        if not self._checking.locked():
            self.seconds["check"].append(await self.check())

    async def get_feedback(self):
        """The click leaves the editor, which saves it.

        It ends once the reply, the notes and the profile are in.
        """
        self._unsaved_since, began = NEVER, now()
        _, notes, answer = await asyncio.gather(self.save(), self.check(), self._reply(began))
        self.seconds["notes"].append(notes)
        return answer

    async def _reply(self, began):
        waited, frames = await self.ask(GET_FEEDBACK, self.draft)
        await asyncio.gather(self.request("notes/"), self.request("versions/"))
        turn = frames[-1]
        while turn["language_due"]:
            _, turn = await self.frames.get()
        self.seconds["late profile" if frames[-1]["language_due"] else "profile in time"].append(
            now() - began
        )
        return waited, frames
