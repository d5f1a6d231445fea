from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from tutor.management import base
from tutor.operating import backup


class Command(base.Command):
    help = "Write the whole site to one file. The site can stay running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            manifest = backup.save(file)
        except backup.Refused as refusal:
            raise CommandError(str(refusal)) from None
        rows = sum(table.rows for table in manifest.tables.values())
        self.emit(
            {"file": str(file), "made_at": manifest.made_at, "rows": rows},
            f"Saved {rows:,} rows to {file}. It holds everybody's writing, so keep it private.",
        )
