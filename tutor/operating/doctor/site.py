"""Checks of what a site keeps on its own machine, and of its mail."""

import shutil
import tempfile
from collections.abc import Iterator

from django.conf import settings
from django.core.mail import get_connection
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from tutor.lib.folders import cache_dir, data_dir
from tutor.operating.disk import NO_SPACE_MB
from tutor.operating.doctor.finding import Finding

LOW_SPACE_MB = 500


def data_folder() -> Iterator[Finding]:
    folder = data_dir()
    with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
        probe.write(b"probe")
    yield Finding("ok", f"{folder} is writable.")


def disk_space() -> Iterator[Finding]:
    """A restore needs room for a second copy of the database."""
    database_mb = sum(file.stat().st_size for file in data_dir().glob("*.sqlite3*")) // 10**6
    needs = {cache_dir(): LOW_SPACE_MB, data_dir(): LOW_SPACE_MB + database_mb}
    for folder, needed_mb in needs.items():
        free_mb = shutil.disk_usage(folder).free // 10**6
        if free_mb < needed_mb:
            mend = "Free some space on that disk, or set TUTOR_RETENTION_DAYS."
            yield Finding(
                "fault" if free_mb < NO_SPACE_MB else "warning",
                f"{folder} has only {free_mb} MB free.",
                mend,
            )
        else:
            yield Finding("ok", f"{folder} has {free_mb / 1000:.1f} GB free.")


def database() -> Iterator[Finding]:
    """Upgrades nothing: an older server may be running on it."""
    name = connection.settings_dict["NAME"]
    try:
        _check_integrity()
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        raise DatabaseError(f"{name} cannot be used: {error}") from error
    applied, known = executor.loader.applied_migrations, executor.loader.disk_migrations
    if set(applied) - set(known):
        yield Finding(
            "fault", f"{name} was written by a newer version of the tutor.", "Install that version."
        )
    elif not applied:
        yield Finding("ok", f"{name} is new. The first `serve` makes its tables.")
    elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield Finding(
            "warning",
            f"{name} has migrations to apply.",
            "Start `serve` again, which applies them.",
        )
    else:
        yield Finding("ok", f"{name} is sound and up to date.")


def _check_integrity() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise DatabaseError(verdict)


def wordnet() -> Iterator[Finding]:
    from tutor.language.wordnet import define

    if not define("essay").senses:
        raise LookupError('WordNet has no entry for "essay", so its files are damaged.')
    yield Finding("ok", "WordNet answers.")


def mail() -> Iterator[Finding]:
    if not settings.EMAIL_HOST:
        mend = (
            "Reset a forgotten password with the `reset_password` command, or set TUTOR_EMAIL_HOST."
        )
        yield Finding(
            "warning", "No mail server is set, so reset links are not sent by e-mail.", mend
        )
        return
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with get_connection():
            yield Finding("ok", f"{server} accepts the connection. No message was sent.")
    except OSError as error:
        raise OSError(f"{server} cannot be used: {error}") from error
