import errno
import os
import shlex
import signal
import socket
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from uvicorn.supervisors import Multiprocess

from accounts.models import User
from tutor.lib.folders import data_dir
from tutor.llm.embedded import open_endpoint
from tutor.llm.endpoint import Endpoint
from tutor.management import base
from tutor.project import address
from tutor.project.lifespan import only_server, shared_endpoint
from tutor.turns.model import frozen_embedded_models, use_endpoint

EVERY_ADDRESS = ("0.0.0.0", "::")
START_SECONDS = 120
MAX_FRAME_BYTES = 4096  # a page only sends pings


class Command(base.Command):
    help = "Make or upgrade the database, get the model ready, and serve the tutor."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", default=address.DEFAULT_HOST, help="0.0.0.0 lets other computers in."
        )
        parser.add_argument(
            "--port", type=int, default=address.DEFAULT_PORT, help="0 takes any free port."
        )
        parser.add_argument(
            "--workers", type=int, default=1, help="Web processes. More than 1 needs REDIS_URL."
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        _check_workers(workers)
        # Leave through the blocks below, and stop the model.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        # First, as the model can take minutes.
        with closing(_listen(host, port)) as listener, ExitStack() as stack:
            if not settings.REDIS_URL:
                stack.callback(only_server().release)
            base.migrate()
            self._needs_researcher = not User.objects.filter(is_researcher=True).exists()
            frozen = frozen_embedded_models()
            connection.close()
            url = _allow(host, listener.getsockname()[1])
            endpoint = (
                shared_endpoint()
                if settings.REDIS_URL
                else stack.enter_context(open_endpoint(frozen))
            )
            use_endpoint(endpoint)
            _serve(listener, workers, on_ready=lambda: self._welcome(url, endpoint))

    def _welcome(self, url: str, endpoint: Endpoint) -> None:
        self.progress(
            f"Model: {endpoint.model}{' (embedded: small and slow)' if endpoint.embedded else ''}"
        )
        self.progress(f"Data: {data_dir()}")
        if settings.REDIS_URL:
            self.progress(f"Replies come from workers. To start one, run: {_program()} worker")
        if self._needs_researcher:
            self.progress(
                f"There is no researcher's account yet. To get one, run: {_program()} researcher "
                "YOUR_NAME"
            )
        self.emit(
            {"url": url, "model": endpoint.model}, f"The tutor is ready at {url} (Ctrl+C stops it)"
        )


def _check_workers(workers: int) -> None:
    if workers < 1:
        raise CommandError(f"--workers must be 1 or more, not {workers}.")
    if workers > 1 and not settings.REDIS_URL:
        raise CommandError(
            "Several web processes need REDIS_URL and DATABASE_URL. Set both, or leave --workers "
            "out."
        )


def _serve(listener: socket.socket, workers: int, on_ready: Callable[[], None]) -> None:
    config = uvicorn.Config(
        "tutor.project.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,  # a path can be a reset link
        ws_max_size=MAX_FRAME_BYTES,
        timeout_graceful_shutdown=5,
        forwarded_allow_ips=settings.TUTOR_PROXY or None,
        workers=workers,
        timeout_worker_healthcheck=30,
    )
    if workers == 1:
        _Server(config, on_ready).run([listener])
    else:
        _Servers(config, listener, on_ready).run()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, on_ready: Callable[[], None]) -> None:
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()


class _Servers(Multiprocess):
    """A process that dies is replaced."""

    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, on_ready: Callable[[], None]
    ) -> None:
        super().__init__(config, [listener])
        self._on_ready = on_ready

    def init_processes(self) -> None:
        super().init_processes()
        if not all(process.wait_until_ready(START_SECONDS) for process in self.processes):
            self.terminate_all()
            raise CommandError("A web process could not start. The lines above say why.")
        self._on_ready()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise CommandError(f"The port must be between 0 and 65535, not {port}.")
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is in use. Choose another: --port N, or make run PORT=N."
            ) from None
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error.strerror or error}"
        ) from None


def _allow(host: str, port: int) -> str:
    """Let the site answer under the name that it listens on, and return its address."""
    name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    names_are_set = settings.TUTOR_SITE_URL or settings.TUTOR_ALLOWED_HOSTS
    settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS and not names_are_set else name)
    # For the processes of --workers.
    os.environ["TUTOR_ALLOWED_HOSTS"] = ",".join(settings.ALLOWED_HOSTS)
    url = settings.TUTOR_SITE_URL or f"http://{name}:{port}"
    address.remember(url)
    return url


def _program() -> str:
    """As it was started: after `make run` the command is not on the PATH."""
    return shlex.join(
        [sys.executable, sys.argv[0]] if sys.argv[0].endswith(".py") else [sys.argv[0]]
    )
