import signal
import sys
import warnings
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from tutor.management import base
from tutor.project.lifespan import shared_endpoint, turns_in_background

QUEUES = ["turns", "jobs"]


class Command(base.Command):
    help = "Run turns and background jobs for a site that has REDIS_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--only", choices=QUEUES, help="Take one kind of work. By default, both.")

    def handle(self, *args: Any, only: str | None, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("A worker needs REDIS_URL. Without it, `serve` does all the work itself.")
        endpoint = shared_endpoint()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # until Celery takes the signal over
        base.migrate()
        connection.close()
        with nullcontext() if only == "jobs" else turns_in_background():
            self._consume([only] if only else QUEUES, endpoint.model)

    def _consume(self, queues: list[str], model: str) -> None:
        """Returns at SIGTERM or Ctrl+C."""
        from tutor.project.celery import app

        warnings.filterwarnings("ignore", "(?s).*superuser privileges")  # about pickled messages, which it refuses
        ready = f"The worker is ready for {' and '.join(queues)}"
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
