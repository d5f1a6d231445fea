import errno
import shlex
import signal
import socket
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import closing
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError

from accounts.models import User
from tutor.folders import data_dir
from tutor.llm.embedded import open_endpoint
from tutor.llm.endpoint import Endpoint
from tutor.management import base
from tutor.project import address
from tutor.project.lifespan import only_server
from tutor.turns.model import use_endpoint

EVERY_ADDRESS = ("0.0.0.0", "::")
MAX_FRAME_BYTES = 4096  # a page only sends pings


class Command(base.Command):
    help = "Make or upgrade the database, get the model ready, and serve the tutor."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default=address.DEFAULT_HOST, help="0.0.0.0 lets other computers in.")
        parser.add_argument("--port", type=int, default=address.DEFAULT_PORT, help="0 takes any free port.")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # leave through the blocks below, and stop the model
        with closing(_listen(host, port)) as listener:  # first, as the model can take minutes
            lock = only_server()
            base.migrate()
            self._needs_researcher = not User.objects.filter(is_researcher=True).exists()
            url = _allow(host, listener.getsockname()[1])
            with open_endpoint() as endpoint:
                use_endpoint(endpoint)
                _Server(on_ready=lambda: self._welcome(url, endpoint)).run([listener])
            lock.release()

    def _welcome(self, url: str, endpoint: Endpoint) -> None:
        self.progress(f"Model: {endpoint.model}{' (embedded: small and slow)' if endpoint.embedded else ''}")
        self.progress(f"Data: {data_dir()}")
        if self._needs_researcher:
            self.progress(f"There is no researcher's account yet. To get one, run: {_program()} researcher YOUR_NAME")
        self.emit({"url": url, "model": endpoint.model}, f"The tutor is ready at {url} (Ctrl+C stops it)")


class _Server(uvicorn.Server):
    def __init__(self, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            "tutor.project.asgi:application",
            lifespan="on",
            log_config=None,
            access_log=False,  # a path can be a reset link
            ws_max_size=MAX_FRAME_BYTES,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise CommandError(f"The port must be between 0 and 65535, not {port}.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is in use. Choose another: --port N, or make run PORT=N.") from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror or error}") from None


def _allow(host: str, port: int) -> str:
    """Let the site answer under the name that it listens on, and return its address."""
    name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    names_are_set = settings.TUTOR_SITE_URL or settings.TUTOR_ALLOWED_HOSTS
    settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS and not names_are_set else name)
    url = settings.TUTOR_SITE_URL or f"http://{name}:{port}"
    address.remember(url)
    return url


def _program() -> str:
    """As it was started: after `make run` the command is not on the PATH."""
    return shlex.join([sys.executable, sys.argv[0]] if sys.argv[0].endswith(".py") else [sys.argv[0]])
