"""The scorer as a child process, so that its memory, its work and its crashes stay out of the web
process.
"""

import asyncio
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from tutor.language.proofreading.terms import Proofreading
from tutor.language.scorer.terms import LanguageProfile, ScorerError

COMMAND = [sys.executable, "-m", "tutor.language.scorer.process"]
WARM_UP_SECONDS = 3600  # the first one ever downloads the encoder
SCORE_SECONDS = 240  # the longest draft, on a machine that has other work


class ScorerProcess:
    """Holds the scorer that TUTOR_SCORER names.

    It starts when it is needed, and again if it has died.
    """

    def __init__(self, waited_for: bool = False) -> None:
        """It takes only spare processor time, unless turns wait for it: beside an embedded model
        there is none.
        """
        self._niceness = 0 if waited_for else 19
        self._child: subprocess.Popen[bytes] | None = None
        self._warm = False
        self._one_at_a_time = asyncio.Lock()

    def __enter__(self) -> "ScorerProcess":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def is_ready(self) -> bool:
        return self._warm and self._child is not None and self._child.poll() is None

    async def warm_up(self) -> None:
        async with self._one_at_a_time:
            await self._start()

    async def score(self, text: str, task: str = "") -> LanguageProfile:
        return LanguageProfile.model_validate(await self._run("score", text=text, task=task))

    async def proofread(self, text: str) -> Proofreading:
        return Proofreading.model_validate(await self._run("proofread", text=text))

    def stop(self) -> None:
        child, self._child, self._warm = self._child, None, False
        if child:
            with suppress(OSError), child:  # leaving the block closes its pipes
                child.kill()  # it holds no state

    async def _run(self, job: str, **arguments: str) -> Any:
        async with self._one_at_a_time:
            await self._start()
            return await self._ask({"job": job, **arguments}, SCORE_SECONDS)

    async def _start(self) -> None:
        if self._child and self._child.poll() is None:
            return
        self.stop()
        self._child = _launch(self._niceness)
        await self._ask({}, WARM_UP_SECONDS)
        self._warm = True

    async def _ask(self, request: dict[str, str], seconds: float) -> Any:
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.to_thread(_exchange, self._child, request)
        except BaseException as error:
            self.stop()  # or its answer would be taken for the next essay's
            if isinstance(error, TimeoutError):
                raise ScorerError(f"The scorer gave no answer in {seconds} s.") from None
            raise


def _launch(niceness: int) -> "subprocess.Popen[bytes]":
    # Its standard error is the server's log.
    env = {**os.environ, "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    try:
        return subprocess.Popen(
            [*COMMAND, str(niceness)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env
        )
    except OSError as error:
        raise ScorerError(f"The scorer's process could not start: {error}") from error


def _exchange(child: Any, request: dict[str, str]) -> Any:
    try:
        child.stdin.write(json.dumps(request).encode() + b"\n")
        child.stdin.flush()
        answer = json.loads(child.stdout.readline())
    except (OSError, ValueError):
        raise ScorerError(
            "The scorer's process ended. The machine may be short of memory."
        ) from None
    if "error" in answer:
        raise ScorerError(answer["error"])
    return answer


def main() -> None:
    from tutor.language import scorer

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl+C the parent finishes its work first
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[1]))
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints is no answer
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    try:
        requests.get()
        loaded = scorer.load()
        loaded.warm_up()
        print("{}", file=answers, flush=True)
        while True:
            request = json.loads(requests.get())
            answer = getattr(loaded, request.pop("job"))(**request)
            print(json.dumps(answer.model_dump()), file=answers, flush=True)
    except Exception as error:  # another kind's message may quote the essay, which no log may hold
        cause = (
            str(error)
            if isinstance(error, ScorerError)
            else f"The scorer failed with {type(error).__name__}."
        )
        print(json.dumps({"error": cause}), file=answers, flush=True)
        os._exit(1)


def _listen(requests: "queue.SimpleQueue[str]") -> None:
    """On a thread of its own, so that even a download ends with the parent.

    The pipe closes if that is killed.
    """
    # Not sys.stdin, whose lock would hold up an exit.
    for line in open(0, encoding="ascii"):  # noqa: SIM115
        requests.put(line)
    os._exit(0)


if __name__ == "__main__":
    main()
