import os
import signal
import subprocess
import sys
import threading
import warnings
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from tutor.management import base
from tutor.project.lifespan import shared_endpoint, turns_in_background

JOBS_AT_ONCE = 2
CHILD = "from tutor.project.cli import jobs_beside_parent; jobs_beside_parent()"


class Command(base.Command):
    help = "Run turns and background jobs for a site that has REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--only", choices=["turns", "jobs"], help="Take one kind of work. By default, both.")

    def handle(self, *args: Any, only: str | None, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("A worker needs REDIS_URL. Without it, `serve` does all the work itself.")
        endpoint = shared_endpoint()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until Celery takes the signal over
        base.migrate()
        with ExitStack() as stack:
            if only is None:
                stack.enter_context(_jobs_in_a_child())
            if only != "jobs":
                stack.enter_context(turns_in_background())
            self._consume(only or "turns", endpoint.model)

    def _consume(self, queue: str, model: str) -> None:
        """Returns at SIGTERM or Ctrl+C."""
        from tutor.project.celery import app

        warnings.filterwarnings("ignore", "(?s).*superuser privileges")  # about pickled messages, which it refuses
        app.Worker(
            queues=[queue],
            pool="threads",
            concurrency=JOBS_AT_ONCE if queue == "jobs" else 1,
            prefetch_multiplier=1 if queue == "jobs" else 0,  # 0 is no limit
            ready_callback=lambda _: self.emit({"queue": queue, "model": model}, f"The worker is ready for {queue}"),
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
            quiet=True,
        ).start()


@contextmanager
def _jobs_in_a_child() -> Iterator[None]:
    """Statistics hold Python's lock for seconds, so jobs get a process of their own. It is replaced if it dies."""
    leaving = threading.Event()
    its_end, our_end = os.pipe()

    def keep_running() -> None:
        while not leaving.wait(0.1):
            subprocess.run([sys.executable, "-c", CHILD], stdin=its_end, stdout=subprocess.DEVNULL, check=False)
            leaving.wait(2)

    threading.Thread(target=keep_running, daemon=True).start()
    try:
        yield
    finally:
        leaving.set()
        os.close(our_end)
