from argparse import ArgumentParser
from typing import Any

from accounts.adapter import reset_path
from tutor.management import base
from tutor.management.roles import account_named
from tutor.project.address import site_url


class Command(base.Command):
    help = "Print a link with which someone can choose a new password."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = account_named(username)
        link = site_url() + reset_path(user)
        text = f"Give this link only to {user.username}. It works once, for three days:\n{link}"
        self.emit({"username": user.username, "link": link}, text)
