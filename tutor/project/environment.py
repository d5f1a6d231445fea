"""Reading settings from the environment, with a plain message for a bad one."""

import os
import secrets
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from tutor.folders import data_dir


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def names(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def origin(name: str) -> str:
    value = text(name).rstrip("/").lower()
    parts = urlsplit(value)
    if value and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(f"{name} must look like https://tutor.example.org, with no path. It is {value!r}.")
    return value


def data_folder() -> Path:
    try:
        return data_dir()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {error.filename} cannot be used: {error.strerror}. Set TUTOR_DATA_DIR to another folder."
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
