"""Checks of the settings that keep learners and their accounts safe."""

import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings

from tutor.backends.environment import given_secret_key
from tutor.lib.folders import data_dir
from tutor.operating.doctor.finding import Finding

THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
SHORTEST_KEY = 50


def secret_key() -> Iterator[Finding]:
    file = data_dir() / "secret-key"
    if given_secret_key():
        yield Finding("ok", "TUTOR_SECRET_KEY is set.")
    elif len(str(settings.SECRET_KEY)) < SHORTEST_KEY:
        yield Finding(
            "fault",
            f"The key in {file} is too short.",
            "Delete the file. Everybody must then sign in again.",
        )
    elif os.name == "posix" and file.exists() and file.stat().st_mode & 0o077:
        yield Finding("warning", f"Other users can read {file}.", f"Run: chmod 600 {file}")
    elif settings.REDIS_URL:
        mend = "Give every process the same TUTOR_SECRET_KEY, from: openssl rand -hex 32"
        yield Finding("warning", f"The key is in {file}, which other machines do not share.", mend)
    else:
        yield Finding("ok", f"The key is in {file}, and is private.")


def https() -> Iterator[Finding]:
    url = urlsplit(settings.TUTOR_SITE_URL)
    public = (
        settings.TUTOR_ALLOWED_HOSTS
        or settings.REDIS_URL
        or (url.hostname or "localhost") not in THIS_COMPUTER
    )
    if url.scheme == "https" and not settings.TUTOR_PROXY:
        mend = "Set TUTOR_PROXY to the address of the HTTPS proxy."
        yield Finding(
            "warning",
            "No proxy is believed, so HTTPS is not enforced and all visitors share one address.",
            mend,
        )
    elif url.scheme == "https":
        yield Finding(
            "ok", f"Visitors are sent to {settings.TUTOR_SITE_URL}, and cookies need HTTPS."
        )
    elif public:
        mend = (
            "Put an HTTPS proxy in front, and set TUTOR_SITE_URL to its https address and "
            "TUTOR_PROXY."
        )
        yield Finding(
            "warning", "Passwords and writing would cross the network as plain HTTP.", mend
        )
    else:
        yield Finding(
            "ok",
            "No public address is set. Plain HTTP is enough while only this computer is served.",
        )
    if "*" in settings.TUTOR_ALLOWED_HOSTS:
        yield Finding(
            "warning",
            "The site answers to any host name.",
            "List its names in TUTOR_ALLOWED_HOSTS.",
        )


def help_contacts() -> Iterator[Finding]:
    if settings.TUTOR_HELP_CONTACTS:
        yield Finding("ok", "A learner who tells of danger is shown TUTOR_HELP_CONTACTS.")
    else:
        mend = "Set TUTOR_HELP_CONTACTS to people and phone numbers that your learners can reach."
        yield Finding("warning", "A learner who tells of danger gets only general advice.", mend)
