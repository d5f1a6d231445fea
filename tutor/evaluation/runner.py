"""Working through a run's items, many at a time, and saving each as it finishes."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from tutor.evaluation.attempt import Attempt, Bench
from tutor.evaluation.folder import Folder
from tutor.evaluation.items import Item
from tutor.evaluation.methods import Method
from tutor.evaluation.records import Record
from tutor.llm.calls import Model, ModelError
from tutor.llm.endpoint import BadSetting
from tutor.llm.faults import OutOfCredit

FAILURES_IN_A_ROW = 50


@dataclass(frozen=True, slots=True)
class Job:
    model: str
    method: Method
    item: Item
    failed_at: int | None  # where the last try's record is


class Backlog:
    """What is left to do.

    An item's methods follow each other, so a stopped run has pairs to compare.
    """

    def __init__(
        self, folder: Folder, models: list[str], methods: list[Method], items: list[Item]
    ) -> None:
        self.models, self.methods, self.items = models, methods, items
        self._finished: dict[tuple[str, str], set[str]] = {}
        self._failed: dict[tuple[str, str, str], int] = {}
        for offset, record in folder.lines():
            if record.status == "failed":
                self._failed[record.model, record.method, record.item] = offset
            else:
                self._finished.setdefault((record.model, record.method), set()).add(record.item)

    def __iter__(self) -> Iterator[Job]:
        """Failed items come last, so that those which always fail cannot hold up the rest."""
        yield from (job for job in self._jobs() if job.failed_at is None)
        yield from (job for job in self._jobs() if job.failed_at is not None)

    def _jobs(self) -> Iterator[Job]:
        return (
            Job(model, method, item, self._failed.get((model, method.name, item.id)))
            for model in self.models
            for item in self.items
            for method in self.methods
            if item.id not in self._finished.get((model, method.name), ())
        )


class Runner:
    def __init__(
        self,
        folder: Folder,
        models: Mapping[str, Model],
        bench: Bench,
        on_record: Callable[[Record], object],
    ) -> None:
        self.folder, self.models, self.bench, self.on_record = folder, models, bench, on_record
        self.gave_up: ModelError | None = None
        self._failures = 0

    async def run(self, backlog: Backlog, at_once: int) -> None:
        """There are more workers than seats, so that no slot stays empty while an item's distances
        are measured.
        """
        jobs, seats = iter(backlog), asyncio.Semaphore(at_once)
        await asyncio.gather(*(self._work(jobs, seats) for _ in range(2 * at_once)))

    async def _work(self, jobs: Iterator[Job], seats: asyncio.Semaphore) -> None:
        while True:
            attempt = None
            try:
                async with seats:
                    if self.gave_up or not (job := next(jobs, None)):
                        return
                    attempt = self._attempt(job)
                    self._count(await attempt.run())
                await attempt.finish()
            except asyncio.CancelledError:
                if attempt and attempt.record.steps:  # they were paid for
                    self.folder.add(attempt.record)
                raise
            self.folder.add(attempt.record)
            self.on_record(attempt.record)

    def _attempt(self, job: Job) -> Attempt:
        earlier = None if job.failed_at is None else self.folder.record_at(job.failed_at)
        return Attempt(self.bench, self.models[job.model], job.method, job.item, earlier)

    def _count(self, fault: ModelError | None) -> None:
        self._failures = self._failures + 1 if fault else 0
        if isinstance(fault, BadSetting | OutOfCredit) or self._failures >= FAILURES_IN_A_ROW:
            self.gave_up = self.gave_up or fault
