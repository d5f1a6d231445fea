"""Accounts that are made for somebody, who did not choose a username."""

import re
from copy import copy
from itertools import count

from anyascii import anyascii
from django.contrib.auth.hashers import get_hasher, make_password
from django.db import IntegrityError, transaction

from accounts.models import User

MAX_USERNAME_CHARS = 24  # before a number is added
# Slow hashing guards passwords that people choose. These are 59 random bits, and at the full cost
# a year group's would take a minute. Django stores the full hash at the first sign-in.
FIRST_ITERATIONS = 2000


def quick_hash(random_password: str) -> str:
    hasher = copy(get_hasher())
    hasher.iterations = FIRST_ITERATIONS  # type: ignore[attr-defined]
    return make_password(random_password, hasher=hasher)


def create_account(name: str, password_hash: str = "") -> User:
    """With a username like `ana.garcia`, which any keyboard can type."""
    words = re.sub(r"[^a-z0-9 ]", "", anyascii(name).lower()).split() or ["pupil"]
    stem = ".".join(words[:1] + words[1:][-1:])[:MAX_USERNAME_CHARS].rstrip(".")
    taken = set(User.objects.filter(username__startswith=stem).values_list("username", flat=True))
    numbers, username = count(2), stem
    while True:
        while username in taken:
            username = f"{stem}{next(numbers)}"
        try:
            with transaction.atomic():
                return User.objects.create(
                    username=username, password=password_hash or make_password(None)
                )
        except IntegrityError:  # somebody has just signed up with it
            taken.add(username)
