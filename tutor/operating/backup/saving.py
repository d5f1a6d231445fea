from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from tutor.lib.atomic import replacing
from tutor.operating.backup import sign_ins
from tutor.operating.backup.archive import MANIFEST, Manifest, Refused, write
from tutor.operating.backup.tables import are_known, fields_of, rows_of, tables_at


def save(path: Path) -> Manifest:
    """Upgrades nothing: a backup is wanted most just before an upgrade."""
    _check_path(path)
    with (
        _whole_or_not_at_all(path) as file,
        ZipFile(file, "w", ZIP_DEFLATED) as archive,
        _one_moment(),
    ):
        made_at, migrations = timezone.now().isoformat(), _applied()
        tables = tables_at(migrations)
        manifest = Manifest(
            made_at=made_at,
            migrations=migrations,
            tables={
                name: write(archive, name, list(fields_of(each)), rows_of(each))
                for name, each in tables.items()
            },
            sign_ins=write(archive, "sign-ins", sign_ins.COLUMNS, sign_ins.valid(tables)),
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _check_path(path: Path) -> None:
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_backup(path))):
        raise Refused(f"{path} exists and is not a backup. Choose another name.")


def _is_backup(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return "sign-ins.jsonl" in archive.namelist()


def _applied() -> list[tuple[str, str]]:
    migrations = sorted(MigrationRecorder(connection).applied_migrations())
    if not migrations:
        raise Refused(
            f"{connection.settings_dict['NAME']} holds no site. Check TUTOR_DATA_DIR and "
            "DATABASE_URL."
        )
    if not are_known(migrations):
        raise Refused(
            "The database was written by a newer version of the tutor. Back it up with that "
            "version."
        )
    return migrations


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[Path]:
    with replacing(path) as part:
        part.touch(mode=0o600)  # only its owner may read a backup
        yield part


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every read sees the same moment, and no writer waits."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            connection.rollback()
    else:
        with transaction.atomic():
            connection.cursor().execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
            )
            take_any_time()
            yield


def take_any_time() -> None:
    """The limits that suit a request do not hold for this PostgreSQL transaction."""
    for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
        connection.cursor().execute(f"SET LOCAL {limit} = 0")
