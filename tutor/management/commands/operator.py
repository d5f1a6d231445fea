from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.urls import reverse

from accounts.adapter import reset_path
from accounts.models import User
from tutor.management import base
from tutor.management.roles import create_account
from tutor.project.address import site_url


class Command(base.Command):
    help = (
        "Let an account see the status page. If it is new, print a link for choosing its password."
    )
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--remove", action="store_true", help="Take that right away.")

    def handle(self, *args: Any, username: str, remove: bool, **options: Any) -> None:
        known = User.objects.filter(username=username.lower()).first()
        if known is None and remove:
            raise CommandError(f"There is no account called {username}.")
        user = known or create_account(username.lower())
        user.is_staff = not remove
        user.save(update_fields=["is_staff"])
        link = None if known else site_url() + reset_path(user)
        text = (
            f"The account {user.username} can {'no longer' if remove else 'now'} see "
            f"{site_url()}{reverse('status')}"
        )
        if link:
            text += f"\nIt is new. With the site running, choose its password at:\n{link}"
        self.emit({"username": user.username, "is_operator": user.is_staff, "link": link}, text)
