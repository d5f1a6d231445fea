"""Who may use the JSON routes, and what they refuse. No turn runs here."""

import pytest
from django.test import Client

from tutor.models import LearnerProfile, Turn
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_MESSAGE_CHARS


@pytest.fixture
def post(client, owner, conversation):
    client.force_login(owner)

    def post(route, **body):
        return client.post(
            f"/api/conversations/{conversation.id}/{route}/", body, content_type="application/json"
        )

    return post


def try_every_route(client, turn):
    body = {"key": "new", "message": "Hello", "draft": "Changed", "revision": 0}
    conversation = f"/api/conversations/{turn.conversation_id}/"
    paths = [
        f"{conversation}turns/",
        f"{conversation}draft/",
        f"/api/turns/{turn.id}/stop/",
        f"/api/turns/{turn.id}/retry/",
    ]
    responses = [
        client.get(conversation),
        *(client.post(path, body, content_type="application/json") for path in paths),
    ]
    return [(response.status_code, list(response.json()) == ["error"]) for response in responses]


@pytest.mark.parametrize(
    ("visitor", "status"), [("outsider", 404), ("researcher", 404), (None, 401)]
)
def test_only_the_owner_can_read_or_change_a_conversation(
    request, client, conversation, visitor, status
):
    turn = conversation.turns.create(key="k", message="Private")
    if visitor:
        client.force_login(request.getfixturevalue(visitor))
    assert try_every_route(client, turn) == [(status, True)] * 5
    conversation.refresh_from_db()
    assert (conversation.draft, conversation.turns.get().status) == ("", "queued")


def test_a_post_needs_the_csrf_token_and_an_expired_login_still_says_so(owner, conversation):
    turn, client = (
        conversation.turns.create(key="k", message="Hello"),
        Client(enforce_csrf_checks=True),
    )
    assert try_every_route(client, turn) == [(401, True)] * 5
    client.force_login(owner)
    assert try_every_route(client, turn)[1:] == [(403, True)] * 4


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"message": " \n\u3000"}, "write a message"),
        ({"message": "a" * (MAX_MESSAGE_CHARS + 1)}, "20,000"),
        ({"message": "a" * 3_000_000}, "too long"),
        ({"draft": "a" * (MAX_DRAFT_CHARS + 1)}, "draft is too long"),
        ({"message": ["Hello"]}, "must be text"),
        ({"rubric": "kindness"}, "analytical"),
        ({"rubric": {}}, "analytical"),
        ({"key": ""}, "key"),
    ],
)
def test_a_bad_message_is_refused_with_its_cause(post, body, cause):
    response = post("turns", **{"key": "k", "message": "Hello"} | body)
    assert response.status_code == 400 and cause in response.json()["error"]
    assert not Turn.objects.exists()


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff\xfe{", b"[" * 100_000], ids=range(4))
def test_a_body_that_is_no_json_object_is_refused(client, post, conversation, body):
    response = client.post(
        f"/api/conversations/{conversation.id}/turns/", body, content_type="application/json"
    )
    assert response.status_code == 400 and "JSON" in response.json()["error"]


def test_half_an_emoji_does_not_lose_the_message(post):
    assert (
        post("turns", key="k", message="你好 😀 \ud83d\0!").json()["message"] == "你好 😀 \ufffd!"
    )


def test_a_turn_keeps_what_it_was_sent_with_and_leaves_the_saved_draft_alone(
    post, owner, conversation
):
    LearnerProfile.objects.create(user=owner, data={"level": "B2"})
    post("draft", draft="Saved", revision=0)
    post("turns", key="k", message="Is it\ngood?", draft="Sent", task="Describe a town.")
    conversation.refresh_from_db()
    assert (conversation.draft, conversation.title) == ("Saved", "Is it good?")
    turn = conversation.turns.get()
    assert (turn.draft, turn.task, turn.profile) == ("Sent", "Describe a town.", {"level": "B2"})


def test_a_message_with_no_spaces_still_gives_a_title(post, conversation):
    post("turns", key="k", message="好" * 300)
    conversation.refresh_from_db()
    assert conversation.title == "好" * 59 + "…"


def test_a_conversation_has_one_active_turn(client, post):
    first = post("turns", key="1", message="One").json()
    assert post("turns", key="2", message="Two").status_code == 409
    client.post(f"/api/turns/{first['id']}/stop/")
    assert post("turns", key="2", message="Two").status_code == 200
    assert client.post(f"/api/turns/{first['id']}/retry/").status_code == 409


@pytest.mark.parametrize("button", ["stop", "retry"])
def test_stop_and_retry_leave_a_finished_reply_alone(client, post, conversation, button):
    turn = conversation.turns.create(key="k", message="Hello", status="done", reply="Hi")
    answer = client.post(f"/api/turns/{turn.id}/{button}/").json()
    assert (answer["status"], answer["reply"]) == ("done", "Hi")


def test_a_second_tab_cannot_overwrite_a_draft_unseen(post):
    assert post("draft", draft="First tab", revision=0).json() == {"revision": 1}
    late = post("draft", draft="Second tab", revision=0)
    assert (late.status_code, late.json()["draft"], late.json()["revision"]) == (
        409,
        "First tab",
        1,
    )
    assert post("draft", draft="Second tab", revision=1).json() == {"revision": 2}


def test_a_pages_later_save_follows_its_own_unanswered_one_and_no_other(post, conversation):
    def save(page, number):
        return post(
            "draft", draft=f"{page} {number}", revision=0, page=page, number=number
        ).status_code

    assert [save("a", 9), save("a", 11), save("a", 10), save("b", 12), save("a", "13")] == [
        200,
        200,
        409,
        409,
        400,
    ]
    assert post("draft", draft="Another tab", revision=2).json() == {"revision": 3}
    assert save("a", 14) == 409


def test_saving_the_same_draft_again_is_no_conflict(post):
    assert [post("draft", draft="Mine", revision=0).json() for _ in range(2)] == [
        {"revision": 1}
    ] * 2
