"""Every route and socket, as every kind of visitor.

A new route fails here until it is in the table.
"""
# ruff: noqa: F811

from http.cookies import SimpleCookie

import pytest
from asgiref.sync import async_to_sync
from channels.testing import WebsocketCommunicator
from django.db import connection, reset_queries, transaction
from django.test.utils import CaptureQueriesContext

from tests.support.routes_kit import (  # noqa: F401
    CLASS_TEAM,
    EVERYONE,
    OWNER,
    OWNERS_TEXT,
    STUDYS_TEXT,
    TEAM,
    address,
    routes,
    table,
    world,
)

SOCKETS = {"ws/conversations/<uuid:id>/": OWNER, "": set()}
SLOW_POSTS = {"survey:planning", "survey:export"}  # posted only by those who must be refused


def visit(client, world, role, method, path):
    """Whether it was refused. A POST carries what would change something if it were let through."""
    client.cookies = SimpleCookie(world.cookies[role])
    data = {
        "title": "New",
        "condition": "zero-shot",
        "username": "second-colleague",
        "name": world.study.name,
    }
    data |= {
        "action": "withdraw",
        "typed": "P001",
        "tokens": "5",
        "key": "b",
        "message": "Hi",
        "revision": 0,
    }
    as_json = {"content_type": "application/json"} if path.startswith("/api/") else {}
    reset_queries()  # once the log is full, nothing more is captured
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.post(path, data, **as_json) if method == "POST" else client.get(path)
        transaction.set_rollback(True)
    shown, where = (
        response.getvalue().decode(errors="replace") + str(response.headers),
        (role, method, path),
    )
    assert response.status_code < 500, where
    readers = CLASS_TEAM if "/classes/" in path else OWNER
    assert role in readers or OWNERS_TEXT not in shown, where
    assert role in TEAM or STUDYS_TEXT not in shown, where
    if refused := is_refusal(response, role, path):
        writes = [
            query["sql"]
            for query in queries
            if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))
        ]
        assert not [sql for sql in writes if "django_session" not in sql], where
    return refused


def is_refusal(response, role, path):
    goes_to = response.get("Location", "").partition("?")[0]
    kept_to_the_study = (
        role == "participant"
        and goes_to == "/study/"
        and not path.startswith(("/study/", "/join/"))
    )
    return (
        response.status_code in (401, 403, 404, 405)
        or goes_to in ("/accounts/login/", "/join/")
        or kept_to_the_study
    )


def who_gets_in(client, world, route, path):
    def gets_in(role):
        slow = route in SLOW_POSTS and role in table()[route]
        return not all(
            [  # noqa: C419
                visit(client, world, role, method, path)
                for method in ["GET", "POST"][: 1 if slow else 2]
            ]
        )

    return set(filter(gets_in, EVERYONE))


def test_every_route_and_socket_is_in_the_table():
    from tutor.project.asgi import sockets

    assert {route for route, _ in routes()} == set(table())
    assert {str(socket.pattern) for socket in sockets} == set(SOCKETS)


@pytest.mark.django_db
def test_each_route_lets_in_only_those_in_the_table_and_a_refusal_shows_and_changes_nothing(
    client, world
):
    wrong = {}
    for route, needs in routes():
        let_in = who_gets_in(client, world, route, address(world, route, needs, world.own_turn))
        if let_in != table().get(route):
            wrong[route] = sorted(let_in)
    assert not wrong


@pytest.mark.django_db
def test_nobody_else_can_act_in_a_participants_conversation_not_even_the_studys_owner(
    client, world
):
    for route, needs in routes():
        if needs == ["id"] and table()[route] == OWNER and route != "survey:uploaded":
            assert not who_gets_in(
                client, world, route, address(world, route, needs, world.study_turn)
            ), route


@pytest.mark.django_db(transaction=True)
def test_each_socket_opens_only_for_those_in_the_table(world):
    from tutor.project.asgi import application

    @async_to_sync
    async def opens(role, path):
        headers = {"host": "localhost", "origin": "http://localhost", "cookie": world.cookies[role]}
        socket = WebsocketCommunicator(
            application, path, [(k.encode(), v.encode()) for k, v in headers.items()]
        )
        opened, _ = await socket.connect(timeout=20)
        await socket.disconnect(timeout=20)
        return opened

    for pattern, who in SOCKETS.items():
        for turn, allowed in [(world.own_turn, who), (world.study_turn, set())]:
            path = "/" + pattern.replace("<uuid:id>", str(turn.conversation_id))
            assert {role for role in EVERYONE if opens(role, path)} == allowed, path
