"""Real web processes and workers, with a PostgreSQL and a Redis of their own."""

import signal
import subprocess
from contextlib import ExitStack

from tests.support.services import Postgres, Redis, kill_with_children
from tests.support.site import MANAGE, Site, free_port, wait_for

SECRET_KEY = "only-for-tests-" + "0123456789abcdef" * 3


class Process:
    def __init__(self, command, env, log_file, ready, port=None):
        self.command, self.env, self.log_file, self.ready = command, env, log_file, ready
        self.port, self.url, self.process = port, f"http://127.0.0.1:{port}", None

    @property
    def pid(self):
        return self.process.pid

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def launch(self):
        self._old_log = len(self.log)
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)

    def wait_until_ready(self):
        wait_for(
            lambda: self.process.poll() is not None or self.ready in self.log[self._old_log :],
            seconds=180,
        )
        assert self.process.poll() is None, self.log

    def start(self):
        self.launch()
        self.wait_until_ready()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        if self.process and self.process.poll() is None:
            kill_with_children(self.process)


class Deployment(Site):
    """Has `postgres`, `redis`, `web` (one `serve --workers N`) and `workers` (a list).

    With `jobs=False` none runs.
    """

    def __init__(self, folder, fake, web=1, workers=1, jobs=True, **env):
        super().__init__(folder, fake)
        self.postgres, self.redis = Postgres(), Redis()
        services = {
            "DATABASE_URL": self.postgres.url,
            "REDIS_URL": self.redis.url,
            "TUTOR_SECRET_KEY": SECRET_KEY,
        }
        self.env |= services | env
        self.processes, self.workers, self._jobs = [], [], jobs
        self.web = self.add_web(web, self.port)
        for _ in range(workers):
            self.add_worker()

    def add_web(self, processes=1, port=None):
        """Not started yet."""
        port = port or free_port()
        return self._add(
            ["serve", "--port", str(port), "--workers", str(processes)], "is ready at", port
        )

    def add_worker(self):
        """Not started yet."""
        self.workers.append(
            self._add(
                ["worker", *([] if self._jobs else ["--only", "turns"])], "is ready for turns"
            )
        )
        return self.workers[-1]

    def _add(self, args, ready, port=None):
        log_file = self.folder / f"{args[0]}-{len(self.processes)}.log"
        self.processes.append(Process([*MANAGE, *args], self.env, log_file, ready, port))
        return self.processes[-1]

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            stack.enter_context(self.postgres)
            stack.enter_context(self.redis)
            stack.callback(self._close)
            self.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _close(self):
        for process in self.processes:
            process.close()
        print(self.log)  # pytest shows it when the test failed

    @property
    def log(self):
        return "".join(f"--- {process.log_file.name}\n{process.log}" for process in self.processes)

    def start(self):
        """All at once, as a service manager does."""
        for process in self.processes:
            process.launch()
        for process in self.processes:
            process.wait_until_ready()
        self.process = self.web.process

    def stop(self, how=signal.SIGTERM):
        for process in self.processes:
            process.process.send_signal(how)
        for process in self.processes:
            process.process.wait(60)
