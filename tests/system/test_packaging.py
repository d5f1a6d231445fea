"""The wheel, installed far from the checkout. Only its libraries come from this environment."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.fake_endpoint import REPLY
from tests.support.site import Site

CHECKOUT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    dist, target = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("installed")
    run(
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        dist,
        CHECKOUT,
        cwd=dist,
    )
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        target,
        *dist.glob("*.whl"),
    )
    return target


@pytest.fixture
def outside(installed, fake, tmp_path, monkeypatch):
    # -S skips the .pth file by which an editable install would lend the checkout's files.
    monkeypatch.setattr(
        "tests.support.site.MANAGE",
        [sys.executable, "-S", str(installed / "bin" / "metacrit-tutor")],
    )
    monkeypatch.chdir(tmp_path)
    path = os.pathsep.join(
        [str(installed), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    )
    return Site(tmp_path / "data", fake, PYTHONPATH=path)


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return response.headers.get_content_type(), response.read().decode()


def test_the_installed_wheel_serves_the_sign_in_page_with_its_stylesheet(outside):
    with outside:
        _, page = get(f"{outside.url}/accounts/login/")
        kind, style = get(outside.url + re.search(r'href="(/static/[^"]+\.css)"', page)[1])
    assert 'type="password"' in page
    assert kind == "text/css" and "{" in style


def test_the_installed_wheel_runs_a_turn(outside):
    Path("draft.txt").write_text(
        "I think that schools should start later. Students need more sleep. " * 8
    )
    done = outside.manage(
        "ask", "How good is my essay?", "--condition", "metacrit", "--draft", "draft.txt", "--json"
    )
    turn = json.loads(done.stdout)
    assert turn["reply"] == REPLY and turn["score"] is not None


def test_the_wheel_holds_every_file_of_the_product(installed):
    places = {"tutor": "", "accounts": "", "templates": "tutor/project", "static": "tutor/project"}
    wanted = [
        installed / place / file.relative_to(CHECKOUT)
        for folder, place in places.items()
        for file in (CHECKOUT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
    ]
    assert wanted and [file for file in wanted if not file.exists()] == []
