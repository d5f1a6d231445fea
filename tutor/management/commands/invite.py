from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.template.defaultfilters import pluralize
from django.utils import timezone

from accounts import invitations
from tutor.management import base
from tutor.project.address import site_url

MOST = {"links": 10_000, "uses": 1_000_000, "days": 3650}


class Command(base.Command):
    help = "Print links that let people sign up when TUTOR_SIGN_UP is `invitation`."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--links", type=int, default=1, help="How many links. The default is 1."
        )
        parser.add_argument(
            "--uses",
            type=int,
            default=1,
            help="Accounts that each link can make. The default is 1.",
        )
        parser.add_argument(
            "--days", type=int, default=14, help="How long they work. The default is 14."
        )
        parser.add_argument(
            "--cancel", metavar="LINK", help="Make a link stop working. Its accounts stay."
        )

    def handle(self, *args: Any, cancel: str | None, **options: Any) -> None:
        if cancel is not None:
            return self._cancel(cancel)
        for name, most in MOST.items():
            if not 1 <= options[name] <= most:
                raise CommandError(f"--{name} must be from 1 to {most:,}.")
        uses, expires_at = options["uses"], timezone.now() + timedelta(days=options["days"])
        links = [site_url() + invitations.invite(uses, expires_at) for _ in range(options["links"])]
        until = f"{expires_at:%Y-%m-%d %H:%M} UTC"
        self.progress(f"Each link makes {uses:,} account{pluralize(uses)}, until {until}.")
        if settings.TUTOR_SIGN_UP != "invitation":
            self.progress(
                f"TUTOR_SIGN_UP is `{settings.TUTOR_SIGN_UP}` here. The server needs it to be "
                "`invitation`."
            )
        self.emit(
            {"links": links, "uses": uses, "expires_at": expires_at.isoformat()}, "\n".join(links)
        )

    def _cancel(self, link: str) -> None:
        deleted, _ = invitations.with_code(link.strip().rstrip("/").rpartition("/")[2]).delete()
        if not deleted:
            raise CommandError("There is no invitation with this link.")
        self.emit({"cancelled": link}, "The link no longer works.")
