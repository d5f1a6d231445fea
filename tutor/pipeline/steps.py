"""Running steps: each is timed, recorded, and skipped if an earlier attempt finished it."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from pydantic_core import to_jsonable_python

from tutor.llm.calls import Call, Completion, Model, ModelError
from tutor.llm.choices import Choice, Complete, Probabilities, weigh
from tutor.llm.quoting import paragraphs
from tutor.pipeline.journal import Journal, Step

T = TypeVar("T")

# WordNet and the router must stall neither the event loop nor the thread that serves the sockets.
_executor = ThreadPoolExecutor(max_workers=2, thread_name_prefix="language")


def off_loop(work: Callable[..., T], *args: Any) -> "asyncio.Future[T]":
    return asyncio.get_running_loop().run_in_executor(_executor, work, *args)


@asynccontextmanager
async def side_by_side() -> AsyncIterator[
    Callable[[Coroutine[Any, Any, Any]], "asyncio.Task[Any]"]
]:
    """Gives a function that starts a step.

    Steps still running at the end of the block are cancelled.
    """
    tasks: list[asyncio.Task[Any]] = []

    def start(step: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        tasks.append(asyncio.create_task(step))
        return tasks[-1]

    try:
        yield start
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def optional(step: Awaitable[T]) -> T | None:
    """A reply without one step is better than none.

    The step's error is in its record, and never in a prompt.
    """
    try:
        return await step
    except ModelError:
        return None


async def within(seconds: float | None, coming: Awaitable[T]) -> T | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await coming
    return None


class SwitchedOff(ModelError):
    """In the place of a step that a study's arm does without. It leaves no record."""


class Steps:
    def __init__(self, model: Model, journal: Journal, off: Collection[str] = ()) -> None:
        self.model = model
        self.journal = journal
        self.off = off
        self.failures: dict[str, Exception] = {}
        self._began = time.monotonic()
        self._wanted: dict[str, asyncio.Event] = {}

    @property
    def seconds(self) -> float:
        """Since the turn began."""
        return time.monotonic() - self._began

    def speculate(self, name: str) -> asyncio.Event:
        """The step counts as finished only once the event says that it is wanted, however early its
        call ends.
        """
        return self._wanted.setdefault(name, asyncio.Event())

    async def ask(self, call: Call, tidy: Callable[[Any], Any] = lambda answer: answer) -> Any:
        """A step that is one call with a schema."""
        if call.schema and (saved := self._saved(call)):
            return call.schema.model_validate(saved.output)
        async with self._recorded(call.name) as step:
            step.prompt = call.messages
            answer = tidy(self._count(step, await self.model.complete(call)).parsed)
            step.output = answer.model_dump(mode="json")
            if wanted := self._wanted.get(call.name):
                await wanted.wait()
        return answer

    async def stream(
        self, call: Call, opening: str = "", checked: Callable[[str], str] = str
    ) -> Completion:
        """A step whose text the learner sees as it comes, as far as it is `checked`, under the
        program's `opening`.
        """

        async def show(text: str) -> None:
            await self.journal.reply_so_far(paragraphs(opening, checked(text)))

        if saved := self._saved(call):
            return Completion(saved.output)
        async with self._recorded(call.name) as step:
            step.prompt = call.messages
            if opening:
                await self.journal.reply_opens(opening)
            completion = self._count(step, await self.model.complete(call, show))
            step.output = completion.text
        return completion

    async def choose(self, name: str, *choices: Choice) -> list[Probabilities]:
        """A step of one or more multiple-choice questions."""
        prompt = [message for choice in choices for message in choice.call(name).messages]
        if saved := self._saved(Call(name, prompt, 0)):
            return saved.output
        async with self._recorded(name) as step:
            step.prompt = prompt

            async def complete(call: Call) -> Completion:
                return self._count(step, await self.model.complete(call))

            step.output = [await weigh(name, choice, complete) for choice in choices]
        return step.output

    async def inquire(self, name: str, work: Callable[[Complete], Awaitable[T]]) -> T:
        """A step of a few short calls, each of which depends on the last.

        A later attempt does it again.
        """
        async with self._recorded(name) as step:

            async def complete(call: Call) -> Completion:
                step.prompt = [*step.prompt, *call.messages]
                return self._count(step, await self.model.complete(call))

            result = await work(complete)
            step.output = to_jsonable_python(result)
        return result

    async def compute(self, name: str, work: Callable[[], T]) -> T:
        """A step with no model call. It is cheap, so a later attempt does it again."""
        async with self._recorded(name) as step:
            result = await off_loop(work)
            step.output = to_jsonable_python(result)
        return result

    async def wait_for(self, name: str, work: Callable[[], Awaitable[T]]) -> T:
        """The same, for work that is done elsewhere."""
        async with self._recorded(name) as step:
            result = await work()
            step.output = to_jsonable_python(result)
        return result

    def _saved(self, call: Call) -> Step | None:
        # The prompt differs when a step that failed last time has now given this one something new
        # to go on.
        saved = self.journal.saved(call.name)
        return saved if saved and saved.prompt == call.messages else None

    @asynccontextmanager
    async def _recorded(self, name: str) -> AsyncIterator[Step]:
        if name in self.off:
            raise SwitchedOff(f"The step {name} is switched off.")
        step = Step(name, self._now())
        try:
            await self.journal.step_started(name)
            yield step
        except asyncio.CancelledError:
            step.cancelled = True
            raise
        except Exception as error:
            step.error = str(error) or type(error).__name__
            self.failures[name] = error
            raise
        finally:
            step.ended_ms = step.ended_ms or self._now()
            await self.journal.step_ended(step)

    def _count(self, step: Step, completion: Completion) -> Completion:
        step.ended_ms = self._now()
        step.raw = "\n\n".join(filter(None, [step.raw, *completion.discarded, completion.text]))
        for name in ("prompt_tokens", "cached_tokens", "completion_tokens"):
            if (count := getattr(completion, name)) is not None:
                setattr(step, name, (getattr(step, name) or 0) + count)
        step.loosened = completion.loosened
        return completion

    def _now(self) -> int:
        return round(self.seconds * 1000)
