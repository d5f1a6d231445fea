"""Reading settings from the environment, with a plain message for a bad one."""

import ipaddress
import os
import re
import secrets
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from tutor.lib.folders import data_dir


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int, least: int = 0) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    if int(value) < least:
        raise ImproperlyConfigured(f"{name} must be {least} or more, not {value}.")
    return int(value)


def names(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def origin(name: str) -> str:
    value = text(name).rstrip("/").lower()
    parts = urlsplit(value)
    if value and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(
            f"{name} must look like https://tutor.example.org, with no path. It is {value!r}."
        )
    return value


def networks(name: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(each)) for each in names(name)]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"{name} must list addresses, such as 127.0.0.1 or 10.0.0.0/8: {error}."
        ) from None


def postgres(url: str) -> dict[str, Any]:
    import dj_database_url

    try:
        database: dict[str, Any] = dict(dj_database_url.parse(url))
    except ValueError:
        database = {}
    if not url.startswith(("postgres://", "postgresql://")) or not database.get("NAME"):
        raise ImproperlyConfigured(  # without the value, which holds a password
            "DATABASE_URL must look like postgres://user:password@host:5432/name. "
            "Write special characters in the password as %XX. For SQLite, leave it unset."
        )
    # The pool gives up reconnecting early, as its pauses double. The next request makes it start
    # again.
    size = number("TUTOR_DATABASE_CONNECTIONS", 10, least=4)
    pool = {"min_size": 1, "max_size": size, "timeout": 2, "reconnect_timeout": 2}
    options = {
        "connect_timeout": 3,
        "tcp_user_timeout": 15_000,
        **database.get("OPTIONS", {}),
        "pool": pool,
    }
    return database | {"ENGINE": "tutor.backends.postgres", "OPTIONS": options}


def redis_url() -> str:
    url = text("REDIS_URL")
    if url and not re.fullmatch(
        r"rediss?://([^/]*@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/\d*)?(\?.*)?", url
    ):
        raise ImproperlyConfigured(
            "REDIS_URL must look like redis://host:6379/0 or redis://:password@host:6379/0."
        )
    if url and not text("DATABASE_URL"):
        raise ImproperlyConfigured(
            "REDIS_URL needs DATABASE_URL: several processes share PostgreSQL, not SQLite."
        )
    return url


def given_secret_key() -> str:
    key = text("TUTOR_SECRET_KEY")
    if key and (len(key) < 50 or len(set(key)) < 5):
        raise ImproperlyConfigured(
            "TUTOR_SECRET_KEY needs 50 random characters or more. Try: openssl rand -hex 32"
        )
    return key


def data_folder() -> Path:
    try:
        return data_dir()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {error.filename} cannot be used: {error.strerror}. Set "
            "TUTOR_DATA_DIR to another folder."
        ) from error


@cache
def secret_key() -> str:
    """Made once for each site, and readable only by its owner."""
    path = data_folder() / "secret-key"
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
