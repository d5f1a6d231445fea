from argparse import ArgumentParser
from typing import Any

from tutor.management import base
from tutor.operating import retention


class Command(base.Command):
    help = "Delete what has been kept for its time. A running site does this by itself once a day."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="Count it, and delete nothing.")

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        counts = retention.count_due() if dry_run else retention.delete_due()
        lines = [f"{count:>8,} {name}" for name, count in counts.items()]
        self.emit(
            {"dry_run": dry_run, "counts": counts},
            "\n".join(["Due:" if dry_run else "Deleted:", *lines]),
        )
