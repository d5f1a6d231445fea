"""Each platform gets pins that have builds for it, or a plain message before anything is installed
or downloaded.
"""

import os
import platform
import re
import tomllib
from pathlib import Path

import huggingface_hub as hub
import pytest
import yaml
from django.core.management import CommandError, call_command
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.doctor_kit import doctor
from tutor.project.platforms import obstacle

CHECKOUT = Path(__file__).parents[3]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
PINS = [
    line
    for line in (CHECKOUT / "constraints.txt").read_text().splitlines()
    if not line.startswith("#")
]
LINUX = ("Linux", "x86_64", "6.1.0-13-amd64")
INTEL_MAC = ("Darwin", "x86_64", "24.6.0")
MACOS_13 = ("Darwin", "arm64", "22.6.0")
MACOS_14 = ("Darwin", "arm64", "23.1.0")


def holding_on(computer, lines):
    system, machine, release = computer
    markers = {
        "sys_platform": system.lower(),
        "platform_machine": machine,
        "platform_release": release,
    }
    markers["platform_version"] = f"{system} Kernel Version {release}: Mon Apr 22 20:49:37 PDT 2024"
    return [
        each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(markers)
    ]


def pins_on(computer):
    pins = [
        (canonicalize_name(pin.name), str(pin.specifier).removeprefix("=="))
        for pin in holding_on(computer, PINS)
    ]
    assert len(pins) == len(dict(pins))
    return dict(pins)


@pytest.mark.parametrize("computer", [LINUX, INTEL_MAC, MACOS_13, MACOS_14])
def test_every_dependency_is_pinned_once_by_name_and_version(computer):
    assert [line for line in PINS if not re.fullmatch(r"[\w.-]+==[\w.]+(; .+)?", line)] == []
    pins = pins_on(computer)
    for needed in holding_on(
        computer, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]
    ):
        assert needed.specifier.contains(pins[canonicalize_name(needed.name)], prereleases=True), (
            needed
        )


def test_older_macs_get_the_last_onnxruntime_that_was_built_for_them():
    linux, intel, old, new = (
        pins_on(each)["onnxruntime"] for each in (LINUX, INTEL_MAC, MACOS_13, MACOS_14)
    )
    assert intel == old == "1.23.2" != linux == new


@pytest.mark.parametrize(
    ("computer", "python", "said"),
    [
        (LINUX, "3.11.0", "^$"),
        (MACOS_14, "3.14.1", "^$"),
        (INTEL_MAC, "3.13.2", "^$"),
        (LINUX, "3.9.6", "Python 3.11 to 3.14, and this is 3.9.6.*PYTHON="),
        (LINUX, "3.15.0rc1", "Python 3.11 to 3.14, and this is 3.15"),
        (INTEL_MAC, "3.14.1", "3.11 to 3.13 on this Mac"),
        (MACOS_13, "3.14.1", "3.11 to 3.13 on this Mac"),
        (("Darwin", "arm64", "21.6.0"), "3.12.0", "macOS 13 or newer"),
        (("Windows", "AMD64", "11"), "3.12.0", "WSL"),
    ],
)
def test_an_install_that_would_fail_is_stopped_with_a_plain_message(
    monkeypatch, computer, python, said
):
    names = ("system", "machine", "release", "python_version", "python_version_tuple")
    for name, value in zip(names, (*computer, python, python.split(".")), strict=True):
        monkeypatch.setattr(platform, name, lambda value=value: value)
    assert re.search(said, obstacle())


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (
            "raise ImportError('libgomp.so.1: cannot open shared object file')",
            "apt-get install libgomp1",
        ),
        ("import os; os.kill(os.getpid(), 9)", "cannot run on this computer.*OPENAI_API_KEY"),
    ],
)
def test_the_runtime_is_tried_before_any_download(db, monkeypatch, tmp_path, failure, said):
    (tmp_path / "xllamacpp.py").write_text(failure)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", "someone/tiny")
    monkeypatch.setattr(hub, "list_repo_files", lambda name: pytest.fail("A download began."))
    with pytest.raises(CommandError, match=said):
        call_command("ask", "Hello")
    assert re.search(said, doctor("model", "fault"))


def test_the_image_has_openmp_keeps_its_downloads_and_can_name_the_host():
    image = (CHECKOUT / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    assert re.search(r"apt-get install .*libgomp1", image)
    services = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]
    for service in (services["web"], services["worker"]):
        kept = [volume.partition(":")[2] for volume in service["volumes"]]
        assert any(
            Path(re.search(r"HF_HOME=(\S+)", image)[1]).is_relative_to(folder) for folder in kept
        )
        assert "host.docker.internal:host-gateway" in service["extra_hosts"]
