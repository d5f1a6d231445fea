"""What all of the tutor's commands share."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from tutor.backends.schema import create_tables
from tutor.language.scorer.terms import ScorerError
from tutor.lib.folders import data_dir
from tutor.llm.calls import ModelError


class Command(BaseCommand):
    """Write `handle`, and report through `emit` and `progress`.

    To fail, raise CommandError, ModelError or ScorerError.
    """

    needs_database = False  # if true, the tables are made or upgraded first
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback",
        "--no-color", "--force-color",
    }  # fmt: skip
    as_json = False

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument(
            "--json", action="store_true", help="Print only JSON on standard output."
        )
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        """Django's own puts the class's name before an error message."""
        self._called_from_command_line = True
        options = vars(self.create_parser(argv[0], argv[1]).parse_args(argv[2:]))
        try:
            self.execute(*options.pop("args", ()), **options)
        except CommandError as error:
            if options["traceback"]:
                raise
            self.stderr.write(str(error))
            sys.exit(error.returncode)

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.as_json = options.get("json", False)
        try:
            if self.needs_database:
                migrate()
            return super().execute(*args, **options)
        except (ModelError, ScorerError, OSError) as error:
            raise CommandError(str(error)) from error
        except DatabaseError as error:
            raise CommandError(
                f"The database {connection.settings_dict['NAME']} cannot be used: {error}"
            ) from error

    def emit(self, data: Any, text: str) -> None:
        """The result: `data` with --json, and `text` without."""
        encoding = getattr(self.stdout, "encoding", None) or "utf-8"  # a pipe on Windows has no κ
        self.stdout.write(
            json.dumps(data) if self.as_json else text.encode(encoding, "replace").decode(encoding)
        )
        self.stdout.flush()

    def notify(self, notices: Iterable[str]) -> None:
        """What a reader left out of a file, or may have misread."""
        for notice in notices:
            self.progress(f"Note: {notice}")

    def progress(self, text: str) -> None:
        self.stderr.write(text, style_func=str)


def migrate() -> None:
    with _alone():  # several processes may be the first at once
        executor = MigrationExecutor(connection)
        newest = executor.loader.graph.leaf_nodes()
        if not executor.loader.applied_migrations:
            create_tables(newest)
            emit_post_migrate_signal(0, False, connection.alias)
        elif executor.migration_plan(newest):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(data_dir() / "migrate.lock"):
            yield
        return
    import psycopg

    # Not from the pool, which would hide why a connection failed. Closing it frees the lock.
    with (
        connection.wrap_database_errors,
        psycopg.connect(**connection.get_connection_params()) as own,
    ):
        own.autocommit = True
        own.execute("SELECT pg_advisory_lock(hashtext('tutor.migrate'))")
        yield
