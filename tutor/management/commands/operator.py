from typing import Any

from django.urls import reverse

from tutor.management.roles import RoleCommand, set_role
from tutor.project.address import site_url


class Command(RoleCommand):
    help = (
        "Let an account see the status page. If it is new, print a link for choosing its password."
    )

    def handle(self, *args: Any, username: str, remove: bool, **options: Any) -> None:
        user, link = set_role(username, "is_staff", not remove)
        text = (
            f"The account {user.username} can {'no longer' if remove else 'now'} see "
            f"{site_url()}{reverse('status')}"
        )
        if link:
            text += f"\nIt is new. With the site running, choose its password at:\n{link}"
        self.emit({"username": user.username, "is_operator": user.is_staff, "link": link}, text)
