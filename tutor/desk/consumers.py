"""The socket of a conversation. It only reports: whatever changes something comes over HTTP."""

import json
from importlib import import_module
from typing import Any

from channels.auth import get_user
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import Http404

from tutor.turns.snapshot import group_of
from tutor.web.access import conversation_for


class ConversationConsumer(AsyncWebsocketConsumer):
    _last_turn = ""

    async def connect(self) -> None:
        scope: Any = self.scope
        try:
            conversation = await database_sync_to_async(conversation_for)(
                scope["user"], scope["url_route"]["kwargs"]["id"]
            )
        except Http404:
            await self.close()
            return
        self.groups = [group_of(conversation.id)]  # Channels leaves them when the socket closes
        await self._subscribe()
        await self.accept()
        await self._send({"type": "ready"})

    async def dispatch(self, message: Any) -> None:
        """Channels' own visits the one thread that all sockets share, for each frame.

        Frames need no database.
        """
        if message["type"] == "turn":
            await self._report(message)
        elif message["type"] == "websocket.receive":
            await self.websocket_receive(message)
        else:
            await super().dispatch(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if _is_ping(text_data):
            await self._subscribe()  # a layer drops members that are old or were slow
            await self._send({"type": "pong"})

    async def _report(self, frame: dict[str, Any]) -> None:
        """Checks the login once a turn: a tab left open on a shared computer must not follow what
        is written later.
        """
        if frame["turn"]["id"] != self._last_turn and not await self._is_signed_in():
            await self.close()
            # Leaves the group, and ends the consumer.
            await self.websocket_disconnect({"code": 1000})
        self._last_turn = frame["turn"]["id"]
        await self._send(frame)

    async def _is_signed_in(self) -> bool:
        session: Any = self.scope["session"]
        read_again = import_module(settings.SESSION_ENGINE).SessionStore(session.session_key)
        return (await get_user({"session": read_again})).is_authenticated

    async def _subscribe(self) -> None:
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)

    async def _send(self, frame: dict[str, Any]) -> None:
        await self.send(json.dumps(frame))


def _is_ping(text: str | None) -> bool:
    try:
        return json.loads(text or "")["type"] == "ping"
    except (ValueError, TypeError, KeyError, RecursionError):
        return False
