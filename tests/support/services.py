"""PostgreSQL and Redis of a test's own, on free loopback ports."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import pytest
import redis
from psycopg.rows import dict_row

from tests.support.site import free_port, wait_for


def program(name):
    """Debian keeps PostgreSQL's programs off the PATH."""
    found = shutil.which(name) or max(
        Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"This test needs {name}, which is not installed."
        )
    return str(found)


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        family = [
            psutil.Process(process.pid),
            *psutil.Process(process.pid).children(recursive=True),
        ]
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


class Service:
    user = None
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port, self.process = free_port(), None

    def __enter__(self):
        # Pytest's folders are closed to other users.
        self.folder = Path(tempfile.mkdtemp(prefix="tutor-service-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), user=self.user, cwd=self.folder, stdout=log, stderr=log
            )
        wait_for(lambda: self.process.poll() is not None or self.answers(), seconds=60)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)

    def kill(self):
        kill_with_children(self.process)

    def restart(self):
        self.stop()
        self.start()


class Redis(Service):
    """It saves nothing, so a restart loses the queue."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [
            program("redis-server"),
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
            "--save",
            "",
        ]

    def client(self):
        return redis.Redis.from_url(self.url)

    def answers(self):
        with suppress(redis.RedisError), self.client() as client:
            return client.ping()


class Postgres(Service):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGINT  # breaks off its clients, as a service manager's restart does

    @property
    def url(self):
        return self.url_of("postgres")

    def url_of(self, name):
        return f"postgres://tutor@127.0.0.1:{self.port}/{name}"

    def prepare(self):
        options = [
            "-D",
            "data",
            "-U",
            "tutor",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale",
            "C.UTF-8",
            "--no-sync",
        ]
        if self.user:
            shutil.chown(self.folder, self.user)
        subprocess.run(
            [program("initdb"), *options],
            user=self.user,
            cwd=self.folder,
            check=True,
            capture_output=True,
        )

    def command(self):
        return [
            program("postgres"),
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            "-F",
        ]

    def answers(self):
        with suppress(psycopg.OperationalError):
            return rows(self.url, "SELECT 1")

    def new_database(self, template="template1"):
        """Its URL."""
        name = f"site_{uuid.uuid4().hex}"
        rows(self.url, f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url_of(name)


def rows(url, sql, *values):
    """Takes and gives what SQLite does: `?` for a value, `datetime()`, JSON as text and a UUID as
    32 digits.
    """
    sql = sql.replace("%", "%%").replace("?", "%s").replace("datetime()", "now()")
    with psycopg.connect(
        url, autocommit=True, row_factory=dict_row, cursor_factory=psycopg.ClientCursor
    ) as database:
        database.adapters.register_loader("jsonb", psycopg.types.string.TextLoader)
        cursor = database.execute(sql, values)
        found = cursor.fetchall() if cursor.description else []
    return [
        {name: each.hex if isinstance(each, uuid.UUID) else each for name, each in row.items()}
        for row in found
    ]
