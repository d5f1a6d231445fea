from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from accounts.models import User
from tutor.classes.demo.filling import PUPIL, TEACHER, demo_class, remove_demo_class
from tutor.classes.pupils import reset_password
from tutor.management import base
from tutor.project.address import site_url

MADE = "Made a simulated class. Its pupils, texts and marks are made up."
KEPT = "The simulated class is there already. Its lesson starts again, and the passwords are new."


class Command(base.Command):
    help = "Fill a simulated class with assignments and marks, and print how to sign in."
    needs_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--remove", action="store_true", help="Delete the class and its simulated accounts."
        )

    def handle(self, *args: Any, remove: bool, **options: Any) -> None:
        if remove:
            removed = remove_demo_class()
            text = "The simulated class is removed." if removed else "There is no simulated class."
            self.emit({"removed": removed}, text)
            return
        school_class, is_new = demo_class()
        link = site_url() + reverse("classes:class", args=[school_class.id])
        accounts = User.objects.filter(username__in=[TEACHER, f"{PUPIL} 1"]).order_by("-is_teacher")
        passwords = {user.username: reset_password(user) for user in accounts}
        lines = [MADE if is_new else KEPT, f"With the site running, open {link}", "and sign in:"]
        for username, password in passwords.items():
            lines += ["", f"  Username: {username}", f"  Password: {password}"]
        self.emit({"link": link, "is_new": is_new, "passwords": passwords}, "\n".join(lines))
