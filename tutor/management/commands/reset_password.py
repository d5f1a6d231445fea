from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from accounts.adapter import reset_path
from accounts.models import User
from tutor.management import base
from tutor.project.address import site_url


class Command(base.Command):
    help = "Print a link with which someone can choose a new password."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username.lower()).first()
        if user is None:
            raise CommandError(f"There is no account called {username}.")
        link = site_url() + reset_path(user)
        text = f"Give this link only to {user.username}. It works once, for three days:\n{link}"
        self.emit({"username": user.username, "link": link}, text)
