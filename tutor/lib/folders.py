"""Where state lives: always outside the installed package."""

import os
from pathlib import Path

import platformdirs

APP = "metacrit-tutor"


def data_dir() -> Path:
    """One site's database and keys."""
    return _folder(os.environ.get("TUTOR_DATA_DIR") or platformdirs.user_data_dir(APP))


def cache_dir() -> Path:
    """Converted models and WordNet, shared by a user's sites. All of it can be made again."""
    return _folder(os.environ.get("TUTOR_CACHE_DIR") or platformdirs.user_cache_dir(APP))


def _folder(name: str) -> Path:
    path = Path(name).expanduser().resolve()
    path.mkdir(parents=True, exist_ok=True, mode=0o700)
    return path
