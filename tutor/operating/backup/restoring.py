"""Both databases can undo changes to tables, so all of a restore is one transaction."""

import time
from pathlib import Path
from zipfile import ZipFile

from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DataError, IntegrityError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from tutor.backends.schema import create_tables
from tutor.operating.backup import sign_ins
from tutor.operating.backup.archive import NEWER, Manifest, Refused, opened, read
from tutor.operating.backup.saving import take_any_time
from tutor.operating.backup.tables import are_known, fill, tables_at

PEOPLES_DATA = ("accounts_user", "survey_study")  # all that people write belongs to one of these
LOCK_TRIES = 100


def restore(path: Path, overwrite: bool = False) -> Manifest:
    """Turns and jobs that were running have an old heartbeat, so the next sweep resumes them."""
    with opened(path) as (archive, manifest):
        if not are_known(manifest.migrations):
            raise Refused(NEWER)
        _check_free(overwrite)
        # SQLite changes tables inside a transaction only if its checks were switched off before.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _lock()
            _check_free(overwrite)  # somebody may have signed up meanwhile
            _drop_tables()
            create_tables(manifest.migrations)
            _load(archive, manifest)
            _upgrade()
            emit_post_migrate_signal(0, False, connection.alias)
    return manifest


def _own_tables() -> list[str]:
    """Also those of a later release, so that an upgrade can be undone."""
    prefixes = ("django_", *(f"{app}_" for app in MigrationLoader(None).migrated_apps))
    names = connection.introspection.table_names()
    return [connection.ops.quote_name(name) for name in names if name.startswith(prefixes)]


def _check_free(overwrite: bool) -> None:
    with connection.cursor() as cursor:
        for name in set(PEOPLES_DATA) & set(connection.introspection.table_names()):
            if not overwrite and cursor.execute(f"SELECT 1 FROM {name} LIMIT 1").fetchone():
                raise Refused(
                    "This site already has data. To replace all of it with the backup, add "
                    "--overwrite."
                )


def _lock() -> None:
    """All tables or none: to hold some and wait for others could deadlock with a live site."""
    if connection.vendor == "sqlite":
        return  # the transaction holds the only write lock
    take_any_time()
    if not (tables := _own_tables()):
        return
    for _ in range(LOCK_TRIES):
        try:
            with transaction.atomic():
                connection.cursor().execute("SET LOCAL lock_timeout = '300ms'")
                connection.cursor().execute(f"LOCK TABLE {', '.join(tables)}")
                connection.cursor().execute("SET LOCAL lock_timeout = 0")
            return
        except OperationalError:
            time.sleep(0.1)
    raise Refused(
        "The database is too busy, perhaps with a backup. Try again, or stop the site first."
    )


def _drop_tables() -> None:
    for table in _own_tables():
        connection.cursor().execute(
            f"DROP TABLE {table}{'' if connection.vendor == 'sqlite' else ' CASCADE'}"
        )


def _upgrade() -> None:
    def settle(*_: object) -> None:
        if connection.vendor != "sqlite":
            connection.check_constraints()  # PostgreSQL alters no table while checks are put off

    executor = MigrationExecutor(connection, settle)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _load(archive: ZipFile, manifest: Manifest) -> None:
    tables = tables_at(manifest.migrations)
    if set(tables) != set(manifest.tables):
        raise Refused("The backup is damaged: its tables are not those of its migrations.")
    for name, table in tables.items():
        try:
            fill(table, manifest.tables[name].columns, read(archive, name))
        except (DataError, IntegrityError) as error:
            raise Refused(
                f"A row of {name} does not fit this database: {str(error).splitlines()[0]}."
            ) from error
    connection.check_constraints()
    for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
        connection.cursor().execute(statement)
    sign_ins.sign_again(tables, read(archive, "sign-ins"))
