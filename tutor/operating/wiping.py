"""Making SQLite forget what was deleted.

Deleted text stays in the write-ahead log. And `secure_delete` misses the copies that a row leaves
when it moves between pages, so the file must be rebuilt too.
"""

import logging
import sqlite3
import threading
from contextlib import closing

from django.db import connection, transaction

STEPS = ("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)")
WAIT_SECONDS = 1  # writers wait while the log waits for a reader, and a backup may read for minutes

log = logging.getLogger(__name__)
_asked = threading.Event()
_steps_left: list[str] = []
_lock = threading.Lock()


def wipe(**_: object) -> None:
    """After the transaction. All that it deletes shares one wipe."""
    if connection.vendor == "sqlite":
        _asked.set()
        transaction.on_commit(go_on)


def go_on() -> None:
    """Where the database is busy, the chores try again."""
    with _lock:
        if _asked.is_set():
            _asked.clear()
            _steps_left[:] = STEPS
        while _steps_left and _is_over(_steps_left[0]):
            del _steps_left[0]


def _is_over(step: str) -> bool:
    try:
        with closing(
            sqlite3.connect(connection.settings_dict["NAME"], WAIT_SECONDS, isolation_level=None)
        ) as database:
            return not any(busy for busy, *_ in database.execute(step).fetchall())
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            return False
        log.warning(
            "Deleted text may stay in the database's file until the daily retention: %s", error
        )
        return True
