"""The Compose file, the settings of a deployment, and HTTPS."""

import asyncio
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
import yaml
from websockets.sync.client import connect

from tests.support import services
from tests.support.deployment import SECRET_KEY, Process
from tests.support.fake_endpoint import REPLY
from tests.support.learner import Learner, frames_until, has_ended
from tests.support.site import PASSWORD, Site, free_port, wait_for

CHECKOUT = Path(__file__).parents[2]
SECRETS = {"TUTOR_SECRET_KEY": SECRET_KEY, "POSTGRES_PASSWORD": "only0for0tests"}
NOWHERE = f"127.0.0.1:{free_port()}"
SERVICES = {
    "DATABASE_URL": f"postgres://tutor:hush-hush@{NOWHERE}/tutor",
    "REDIS_URL": f"redis://{NOWHERE}",
}


def compose_config(folder, settings):
    for name in ("docker-compose.yml", "Dockerfile"):
        shutil.copy(CHECKOUT / name, folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    command = [services.program("docker-compose"), "config"]
    return subprocess.run(
        command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
    )


@pytest.mark.parametrize("secret", SECRETS)
def test_compose_has_no_default_secret(tmp_path, secret):
    done = compose_config(
        tmp_path, {name: value for name, value in SECRETS.items() if name != secret}
    )
    assert done.returncode != 0 and "openssl rand" in done.stderr


def test_the_commands_of_the_compose_file_serve_a_turn_behind_https_and_pass_their_health_checks(
    tmp_path, fake
):
    port, tls_port = free_port(), free_port()
    url = f"https://127.0.0.1:{tls_port}"
    done = compose_config(
        tmp_path, SECRETS | fake.env | {"TUTOR_SITE_URL": url, "TUTOR_PROXY": "127.0.0.1"}
    )
    assert done.returncode == 0, done.stderr
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(services.Postgres()), services.Redis()
        services.rows(postgres.url, "CREATE DATABASE tutor")
        here = {
            "postgres:5432": f"127.0.0.1:{postgres.port}",
            "redis:6379": f"127.0.0.1:{redis.port}",
        }
        here |= {"5432": postgres.port, "6379": redis.port, "8000": port, "0.0.0.0": "127.0.0.1"}
        config = on_this_machine(done.stdout, here | {"/tmp/alive": tmp_path / "alive"})
        redis.command = lambda: [*config["redis"]["command"], "--bind", "127.0.0.1"]
        stack.enter_context(redis)
        processes = [start(stack, tmp_path / name, config[name]) for name in ("web", "worker")]
        for process in processes:
            process.wait_until_ready()
        assert [name for name, service in config.items() if not is_healthy(service)] == []

        site = Site(tmp_path / "web", fake, **config["web"]["environment"])
        assert (
            site.manage("check", "--deploy").stdout
            == "System check identified no issues (0 silenced).\n"
        )
        plain = httpx2.get(f"http://127.0.0.1:{port}/accounts/login/", trust_env=False)
        assert plain.headers["location"] == f"{url}/accounts/login/"
        learner = SecureLearner(
            site, url, stack.enter_context(https_proxy(tmp_path, tls_port, port))
        )
        assert learner.reply() == REPLY

        touched = (tmp_path / "alive").stat().st_mtime
        wait_for(lambda: (tmp_path / "alive").stat().st_mtime > touched)
        redis.stop()
        assert not is_healthy(config["web"]) and not is_healthy(config["redis"])
        assert [process.stop() for process in processes] == [0, 0]


def on_this_machine(config, places):
    """Only hosts, ports and paths differ from the file's."""
    pattern = "|".join(rf"(?<![\w.]){re.escape(place)}(?![\w.])" for place in places)
    return yaml.safe_load(re.sub(pattern, lambda found: str(places[found[0]]), config))["services"]


def located(command):
    ours = Path(sys.executable).parent / command[0]
    return [str(ours) if ours.exists() else services.program(command[0]), *command[1:]]


def start(stack, folder, service):
    folder.mkdir()
    env = os.environ | service["environment"] | {"TUTOR_DATA_DIR": str(folder)}
    process = Process(located(service["command"]), env, folder / "log", "is ready")
    stack.callback(lambda: (process.close(), print(process.log)))
    process.launch()
    return process


def is_healthy(service):
    return (
        subprocess.run(located(service["healthcheck"]["test"][1:]), capture_output=True).returncode
        == 0
    )


class SecureLearner(Learner):
    def __init__(self, site, url, trust):
        self.site, self.url, self.trust, self.name = site, url, trust, "ada"
        self.http = httpx2.Client(
            base_url=url, verify=trust, trust_env=False, timeout=60, headers={"Origin": url}
        )
        assert "max-age" in self.http.get("/accounts/signup/").headers["strict-transport-security"]
        self.submit_form("signup", username=self.name, password1=PASSWORD)
        assert all(cookie.secure for cookie in self.http.cookies.jar)
        self.start_conversation()

    def reply(self):
        address = f"{self.url.replace('https', 'wss')}/ws/conversations/{self.conversation}/"
        cookie = {"Cookie": f"sessionid={self.http.cookies['sessionid']}"}
        with connect(
            address, ssl=self.trust, origin=self.url, additional_headers=cookie, proxy=None
        ) as socket:
            assert json.loads(socket.recv(30)) == {"type": "ready"}
            self.send()
            return frames_until(socket, has_ended)[-1]["reply"]


@contextmanager
def https_proxy(folder, port, to_port):
    """Gives what a client needs to trust it."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    make = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=test"]
    make += ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [services.program("openssl"), *make, "-out", certificate, "-keyout", key],
        capture_output=True,
    )
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    listening, finished = threading.Event(), threading.Event()

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def forward(reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n"))[:-2] + b"X-Forwarded-Proto: https\r\n"
        # One request to a connection.
        head = head if b"Upgrade" in head else head.replace(b"keep-alive", b"close")
        from_site, to_site = await asyncio.open_connection("127.0.0.1", to_port)
        to_site.write(head + b"\r\n")
        await asyncio.gather(copy(reader, to_site), copy(from_site, writer))

    async def serve():
        server = await asyncio.start_server(forward, "127.0.0.1", port, ssl=tls)
        listening.set()
        await asyncio.to_thread(finished.wait)
        server.close()

    threading.Thread(target=lambda: asyncio.run(serve()), daemon=True).start()
    try:
        assert listening.wait(30)
        yield ssl.create_default_context(cafile=certificate)
    finally:
        finished.set()


def test_postgres_alone_serves_a_site_and_stores_any_text(tmp_path, fake):
    fake.answers["reply"] = "A NUL\0 in a reply."
    with services.Postgres() as postgres, Site(tmp_path, fake, DATABASE_URL=postgres.url) as site:
        learner = Learner(site)
        learner.send()
        assert learner.result()["reply"] == "A NUL in a reply."
        assert learner.http.get("/join/%00/").status_code == 404
    assert not (tmp_path / "tutor.sqlite3").exists()


@pytest.mark.parametrize(
    ("command", "settings", "message"),
    [
        ("serve --port 0 --workers 2", {}, "Several web processes need REDIS_URL"),
        ("worker", {}, "A worker needs REDIS_URL"),
        ("worker", SERVICES | {"DATABASE_URL": ""}, "REDIS_URL needs DATABASE_URL"),
        ("worker", SERVICES | {"REDIS_URL": NOWHERE}, "REDIS_URL must look like"),
        (
            "worker",
            {"DATABASE_URL": f"mysql://tutor:hush-hush@{NOWHERE}/tutor"},
            "DATABASE_URL must look like",
        ),
        ("worker", {"TUTOR_SECRET_KEY": "hush-hush"}, "TUTOR_SECRET_KEY needs 50"),
        ("worker", {"TUTOR_PROXY": "nginx"}, "TUTOR_PROXY must list addresses"),
        (
            "worker",
            SERVICES | {"OPENAI_BASE_URL": "", "OPENAI_API_KEY": ""},
            "The embedded model serves one process",
        ),
        ("worker", SERVICES, "The database tutor cannot be used: connection failed"),
    ],
)
def test_what_cannot_work_is_refused_plainly(tmp_path, fake, command, settings, message):
    done = Site(tmp_path, fake, **settings).manage(*command.split(), check=False)
    assert done.returncode == 1 and done.stderr.startswith(message)
    assert "hush-hush" not in done.stderr
