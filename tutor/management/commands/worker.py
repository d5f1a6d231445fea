import signal
import sys
import warnings
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from tutor.management import base
from tutor.operating.workers import QUEUES, present
from tutor.project.lifespan import shared_endpoint, turns_in_background

ALIVE_SECONDS = 2


class Command(base.Command):
    help = "Run turns and background jobs for a site that has REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--only", choices=QUEUES, help="Take one kind of work. By default, both."
        )
        parser.add_argument(
            "--alive-file", type=Path, help="Touched every few seconds, for a health check."
        )

    def handle(self, *args: Any, only: str | None, alive_file: Path | None, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError(
                "A worker needs REDIS_URL. Without it, `serve` does all the work itself."
            )
        endpoint = shared_endpoint()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until Celery takes the signal over
        if alive_file:
            alive_file.touch()
        base.migrate()
        connection.close()
        queues = [only] if only else list(QUEUES)
        with nullcontext() if only == "jobs" else turns_in_background(), present(queues):
            self._consume(queues, endpoint.model, alive_file)

    def _consume(self, queues: list[str], model: str, alive_file: Path | None) -> None:
        """Returns at SIGTERM or Ctrl+C."""
        from tutor.backends.celery import app

        # About pickled messages, which it refuses.
        warnings.filterwarnings("ignore", "(?s).*superuser privileges")
        ready = f"The worker is ready for {' and '.join(queues)}"
        if alive_file:
            app.steps["consumer"].add(_show_life(alive_file))
        app.Worker(
            queues=queues,
            pool="threads",
            concurrency=1,  # a task only hands its work over
            prefetch_multiplier=0,  # no limit
            ready_callback=lambda _: self.emit({"queues": queues, "model": model}, ready),
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
            quiet=True,
        ).start()


def _show_life(file: Path) -> type:
    from celery.bootsteps import StartStopStep

    class ShowLife(StartStopStep):
        """Runs on the loop that takes messages, for as long as that has a connection to Redis."""

        beat: Any = None

        def start(self, consumer: Any) -> None:
            file.touch()
            self.beat = consumer.timer.call_repeatedly(ALIVE_SECONDS, file.touch)

        def stop(self, consumer: Any) -> None:
            if self.beat:
                self.beat.cancel()

    return ShowLife
