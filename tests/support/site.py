"""A real `serve` process, for tests and benchmarks."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

MANAGE = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]
PASSWORD = "plum-river-42"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(find, seconds=30):
    """Ask until there is an answer, and return it."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, f"Nothing came in {seconds} s"
        time.sleep(0.02)
    return found


class Site:
    def __init__(self, folder, fake, **env):
        self.folder, self.fake = Path(folder), fake
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            **os.environ,
            **(fake.env if fake else {}),
            "TUTOR_DATA_DIR": str(folder),
            **env,
        }
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        print(self.log)  # pytest shows it when the test failed

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / "serve.log").open("w") as log:
            command = [*MANAGE, "serve", "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        try:
            wait_for(
                lambda: self.process.poll() is not None or f"ready at {self.url}" in self.log,
                seconds=120,
            )
            assert self.process.poll() is None, self.log
        except BaseException:
            self.kill()
            raise

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def manage(self, *args, check=True):
        done = subprocess.run(
            [*MANAGE, *args], env=self.env, capture_output=True, text=True, timeout=120
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def rows(self, sql, *values):
        if self.env.get("DATABASE_URL"):
            from tests.support.services import rows

            return rows(self.env["DATABASE_URL"], sql, *values)
        with (
            closing(sqlite3.connect(self.folder / "tutor.sqlite3", timeout=30)) as database,
            database,
        ):
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(sql, values)]
