"""One limit and one line for all processes, through Redis.

Redis is never the record. Each process keeps telling it all that it holds and wants, so the entry
of a process that died runs out, and a Redis that lost everything knows it all again within a beat.
"""

import asyncio
import json
import logging
import time
import uuid
from bisect import bisect_left
from contextvars import Context
from itertools import islice
from typing import Any

from tutor.backends.redis import is_cancelled
from tutor.pipeline.steps import within
from tutor.turns.slots import Slots

BEAT_SECONDS = 0.5
POLL_SECONDS = 0.025  # while a call waits for a slot that another process may give back
ANSWER_SECONDS = 1
LEASE_SECONDS = 10
QUIET_SECONDS = 2  # in this time every living process has reported
# Added to a ticket, so that it sorts after those of all turns that have started.
NOT_STARTED = 10**13
# Processes of an older release use the same keys during an upgrade, so their names stay.
KEYS = ("{places}:processes", "{places}:lines", "{places}:since")

# Returns how many more slots the process gets, and how many processes there are.
_REPORT = """
local me, limit, held, wishes = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), cjson.decode(ARGV[4])
local lease, quiet = tonumber(ARGV[5]), tonumber(ARGV[6])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local since = redis.call('GET', KEYS[3]) or string.format('%.0f', now)
redis.call('SET', KEYS[3], since, 'PX', lease)

local free, others, processes = limit - held, {}, 1
local entries = redis.call('HGETALL', KEYS[1])
for i = 1, #entries, 2 do
  local name, entry = entries[i], cjson.decode(entries[i + 1])
  if now - entry.at > lease then
    redis.call('HDEL', KEYS[1], name)
    redis.call('HDEL', KEYS[2], name)
  elseif name ~= me then
    free, processes = free - entry.held, processes + 1
    if now - entry.at < quiet then
      for _, wish in ipairs(entry.wishes) do others[#others + 1] = wish end
    end
  end
end
if math.abs(now - since) < quiet then free = 0 end

table.sort(others)
local mine, theirs = 0, 0
while mine + theirs < free and mine < #wishes do
  if theirs < #others and others[theirs + 1] < wishes[mine + 1]
  then theirs = theirs + 1 else mine = mine + 1 end
end
local left = {}
for i = mine + 1, #wishes do left[#left + 1] = wishes[i] end
redis.call('HSET', KEYS[1], me, cjson.encode({at = now, held = held + mine, wishes = left}))
return {mine, processes}
"""

log = logging.getLogger(__name__)


class SharedSlots(Slots):
    def __init__(self, limit: int, redis: Any, endpoint: str = "") -> None:
        super().__init__(limit)
        self._keys = [f"{key}:{endpoint}" if endpoint else key for key in KEYS]
        self._lines = self._keys[1]
        self._redis, self._script = redis, redis.register_script(_REPORT)
        self._name = uuid.uuid4().hex
        self._elsewhere: list[int] = []  # the tickets of turns that wait in other processes
        self._processes = 1
        self._reported_at = self._lines_at = time.monotonic()
        self._told = 0  # how many slots Redis thinks that this process holds
        self._alone = False
        self._due = asyncio.Event()
        self._reporting = asyncio.create_task(self._keep_reporting(), context=Context())

    def ahead_of(self, ticket: int) -> int:
        return super().ahead_of(ticket) + bisect_left(self._elsewhere, ticket)

    def _changed(self) -> None:
        if self._alone:
            self.hand_out(max(1, self.limit // self._processes) - self.held)
        elif self.started or self.new or self.held != self._told:
            self._due.set()

    async def _keep_reporting(self) -> None:
        while not is_cancelled():
            self._due.clear()
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    await self._report()
                    await self._swap_lines()
            except Exception as error:  # if this task ended, every turn would wait for ever
                self._go_on_without_redis(error)
                await asyncio.sleep(BEAT_SECONDS / 2)
                continue
            pause = POLL_SECONDS if self.started or self.new else BEAT_SECONDS
            await within(pause, self._due.wait())

    async def _report(self) -> None:
        held, times = self.held, (LEASE_SECONDS * 1000, QUIET_SECONDS * 1000)
        granted, self._processes = await self._script(
            self._keys, (self._name, self.limit, held, self._wishes(), *times)
        )
        self._told, self._reported_at = held + granted, time.monotonic()
        # While alone, it may have taken slots meanwhile.
        self.hand_out(self._told - max(held, self.held))
        self._alone = False
        if self.held != self._told:
            self._due.set()

    def _wishes(self) -> str:
        """The front of the line. No more than the limit can be granted at once."""
        wishes = [share.ticket for share in self.started for _ in range(share.missing)]
        wishes += [share.ticket + NOT_STARTED for share in islice(self.new, self.limit)]
        return json.dumps(wishes[: self.limit])

    async def _swap_lines(self) -> None:
        if time.monotonic() - self._lines_at < BEAT_SECONDS:
            return
        self._lines_at = time.monotonic()
        async with self._redis.pipeline() as batch:
            batch.hdel(self._lines, self._name).hvals(self._lines)
            if self.new:
                batch.hset(
                    self._lines, self._name, json.dumps([share.ticket for share in self.new])
                )
            _, lines, *_ = await batch.execute()
        self._elsewhere = sorted(ticket for line in lines for ticket in json.loads(line))

    def _go_on_without_redis(self, error: Exception) -> None:
        """Turns that have started finish on the slots they hold.

        After a lease's time, new ones start too.
        """
        if not self._alone and time.monotonic() - self._reported_at > LEASE_SECONDS:
            log.warning(
                "Redis does not answer, so this process keeps to its part of "
                "TUTOR_MAX_IN_FLIGHT: %r",
                error,
            )
            self._alone, self._elsewhere = True, []
            self._changed()
