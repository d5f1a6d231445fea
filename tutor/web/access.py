"""The only way to fetch a conversation or a turn for somebody.

Another person's looks like one that does not exist.
"""

from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.http import Http404
from django.shortcuts import get_object_or_404

from accounts.models import User
from tutor.models import Conversation, Turn


def conversation_for(user: User | AnonymousUser, id: UUID | str) -> Conversation:
    return get_object_or_404(Conversation, id=_uuid(id), owner=_signed_in(user))


def turn_for(user: User | AnonymousUser, id: UUID | str) -> Turn:
    turns = Turn.objects.select_related("conversation")
    return get_object_or_404(turns, id=_uuid(id), conversation__owner=_signed_in(user))


def _signed_in(user: User | AnonymousUser) -> int:
    if not user.is_authenticated:
        raise Http404
    return user.pk


def _uuid(id: UUID | str) -> UUID:
    try:
        return UUID(str(id))
    except ValueError:
        raise Http404 from None
