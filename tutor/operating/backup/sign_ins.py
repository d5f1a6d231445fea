"""Sessions are signed with the secret key, which stays out of the file.

So they travel open, and are signed anew.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core import signing
from django.utils import timezone

from accounts.models import User
from tutor.operating.backup.tables import BATCH, Tables

COLUMNS = ["session_key", "data"]


def valid(tables: Tables) -> Iterator[tuple[str, dict[str, Any]]]:
    """Not one that a change of password has ended."""
    sessions = tables["django_session"]._base_manager.filter(expire_date__gt=timezone.now())
    for key, signed in sessions.values_list("session_key", "session_data").iterator(BATCH):
        try:
            data = signing.loads(signed, salt=SessionStore().key_salt)
        except signing.BadSignature:
            continue
        if data.get(HASH_SESSION_KEY) == _proof(tables, data):
            yield key, data


def sign_again(tables: Tables, sessions: Iterable[list[Any]]) -> None:
    for key, data in sessions:
        if proof := _proof(tables, data):
            data[HASH_SESSION_KEY] = proof
        tables["django_session"]._base_manager.filter(pk=key).update(
            session_data=SessionStore().encode(data)
        )


def _proof(tables: Tables, data: dict[str, Any]) -> str | None:
    users = tables["accounts_user"]._base_manager.filter(pk=data.get(SESSION_KEY))
    password = users.values_list("password", flat=True).first()
    return None if password is None else User(password=password).get_session_auth_hash()
