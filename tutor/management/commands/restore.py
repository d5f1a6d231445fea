from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError, connection

from tutor.management import base
from tutor.operating import backup


class Command(base.Command):
    help = "Put a backup in place of this site's data. If that fails, the data stays as it was."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--overwrite", action="store_true", help="Replace the data that the site has."
        )

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        try:
            manifest = backup.restore(file, overwrite)
        except backup.Refused as refusal:
            raise CommandError(f"{refusal} Nothing was changed.") from None
        except DatabaseError as error:
            name = connection.settings_dict["NAME"]
            problem = f"The restore into {name} failed: {error}. Nothing was changed."
            if connection.vendor == "sqlite":
                problem += (
                    " If that file is damaged, stop the site, move it and its -wal file away, and "
                    "restore again."
                )
            raise CommandError(problem) from None
        rows = sum(table.rows for table in manifest.tables.values())
        self.emit(
            {"file": str(file), "made_at": manifest.made_at, "rows": rows},
            f"Restored {rows:,} rows, as they were on {manifest.made_at[:16].replace('T', ' at ')} "
            "UTC.",
        )
