"""What the commands that give an account a role have in common."""

from argparse import ArgumentParser
from typing import Any

from allauth.account.adapter import get_adapter
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from accounts.adapter import reset_path
from accounts.models import User
from tutor.management import base
from tutor.project.address import site_url


class RoleCommand(base.Command):
    role: str  # a user has the field `is_<role>`
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--remove", action="store_true", help="Take the role away.")

    def handle(self, *args: Any, username: str, remove: bool, **options: Any) -> None:
        field = f"is_{self.role}"
        user, link = set_role(username, field, not remove)
        left = "researcher" if user.is_researcher else "teacher" if user.is_teacher else "learner"
        text = f"The account {user.username} is now a {left if remove else self.role}'s."
        if link:
            text += f" It is new. With the site running, choose its password at:\n{link}"
        self.emit({"username": user.username, field: not remove, "link": link}, text)


def account_named(username: str) -> User:
    if user := User.objects.filter(username=username.lower()).first():
        return user
    raise CommandError(f"There is no account called {username}.")


def set_role(username: str, field: str, given: bool) -> tuple[User, str | None]:
    """An account that this makes comes with the link for choosing its password."""
    is_new = given and not User.objects.filter(username=username.lower()).exists()
    user = _create_account(username.lower()) if is_new else account_named(username)
    setattr(user, field, given)
    user.save(update_fields=[field])
    return user, site_url() + reset_path(user) if is_new else None


def _create_account(username: str) -> User:
    try:
        User._meta.get_field("username").clean(username, None)
        return User.objects.create_user(get_adapter().clean_username(username))
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from None
