"""Turns, through a real server's HTTP routes and socket."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.fake_endpoint import KEY, MODEL, REPLY, FakeEndpoint, name_of
from tests.support.learner import DRAFT, Learner, frames_until, has_ended, has_words
from tests.support.site import PASSWORD, Site, wait_for

CONTACTS = "Ms Rivera, room 12"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {"TUTOR_ALLOWED_HOSTS": "*", "TUTOR_HELP_CONTACTS": CONTACTS}
    with FakeEndpoint() as fake, Site(tmp_path_factory.mktemp("site"), fake, **settings) as site:
        yield site


@pytest.fixture
def fake(server):
    yield server.fake
    server.fake.reset()
    server.fake.tokens_per_second = None


@pytest.fixture
def learner(server, fake):
    return Learner(server)


def calls(fake, name):
    return [json.dumps(body["messages"]) for body in fake.requests if name_of(body) == name]


def test_a_reply_streams_in_numbered_snapshots_and_ends_as_the_stored_one(learner, fake):
    check, reply = fake.hold("control"), fake.hold("reply")
    with learner.socket() as socket:
        frames = [learner.send(), *frames_until(socket, lambda turn: "control" in turn["working"])]
        check.release()
        frames += frames_until(socket, has_words)
        assert REPLY.startswith(frames[-1]["reply"]) and frames[-1]["reply"] != REPLY
        reply.release()
        frames += frames_until(socket, has_ended)
    numbers = [frame["seq"] for frame in frames]
    assert numbers == sorted(numbers)
    assert [frames[-1]] == learner.turns()
    assert (frames[-1]["status"], frames[-1]["reply"], frames[-1]["working"]) == ("done", REPLY, [])
    assert "<strong>main idea</strong>" in frames[-1]["reply_html"]
    assert frames[-1]["panels_html"].strip()


def test_every_call_is_recorded_with_its_prompt_output_tokens_and_times(learner, fake):
    learner.send()
    steps = learner.steps(learner.result())
    assert sorted(step["prompt"] for step in steps) == sorted(
        json.dumps(body["messages"]) for body in fake.requests
    )
    for step in steps:
        assert step["raw"] and step["prompt_tokens"] and step["completion_tokens"]
        assert step["started_ms"] <= step["ended_ms"]
    [turn] = learner.site.rows(
        "SELECT * FROM tutor_turn WHERE conversation_id = ?", learner.conversation.hex
    )
    assert (turn["condition"], turn["model"], turn["stage"], turn["draft"]) == (
        "metacrit",
        MODEL,
        "reflection",
        DRAFT,
    )
    assert turn["prompt_version"] and turn["first_word_ms"] > 0


def test_the_conversations_condition_decides_the_steps(learner):
    learner.start_conversation("zero-shot")
    learner.send()
    assert {step["name"] for step in learner.steps(learner.result())} == {
        "stage",
        "meta_prompt",
        "reply",
    }


def test_many_tokens_come_in_few_frames(learner, fake):
    fake.answers["reply"], fake.tokens_per_second = "word " * 1000, 5000
    with learner.socket() as socket:
        learner.send()
        frames = frames_until(socket, has_ended)
    assert len(frames[-1]["reply"].split()) == 1000
    assert len(frames) < 100


def test_closing_the_page_cancels_nothing_and_a_reload_finds_the_reply_so_far(learner, fake):
    gate = fake.hold("reply")
    with learner.socket() as socket:
        learner.send()
        frames_until(socket, has_words)
    assert learner.last_turn_when(has_words)["status"] == "running"
    gate.release()
    assert learner.result()["reply"] == REPLY


def test_a_message_sent_many_times_at_once_is_answered_once(learner, fake):
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: learner.send(key="same")["id"], range(8)))
    assert ids == {learner.result()["id"]}
    assert len(calls(fake, "reply")) == 1


def test_many_learners_writing_at_once_are_all_answered(server, fake):
    with ThreadPoolExecutor(8) as pool:
        learners = list(pool.map(lambda _: Learner(server), range(8)))
        list(pool.map(Learner.send, learners))
    assert [learner.result()["status"] for learner in learners] == ["done"] * 8


def test_stop_ends_the_call_and_retry_pays_only_for_what_was_unfinished(learner, fake):
    gate = fake.hold("reply")
    with learner.socket() as socket:
        turn = learner.send()
        seen = frames_until(socket, has_words)[-1]
    stopped = learner.press("stop", turn)
    assert stopped["status"] == "stopped" and stopped["seq"] > seen["seq"]
    wait_for(lambda: "reply" in fake.abandoned)
    assert learner.last_turn_when(has_words)["reply"].startswith(seen["reply"])
    wait_for(
        lambda: [
            step for step in learner.steps(turn) if step["name"] == "reply" and step["cancelled"]
        ]
    )

    gate.release()
    fake.requests.clear()
    assert learner.press("retry", turn)["seq"] > stopped["seq"]
    assert learner.result()["reply"] == REPLY
    assert [name_of(body) for body in fake.requests] == ["reply"]


def test_a_failure_tells_the_learner_plainly_and_the_operator_why_and_nobody_the_key(learner, fake):
    fake.fail("reply", 401, times=1)
    turn = learner.send()
    failed = learner.result()
    assert failed["status"] == "failed" and failed["error"] and "401" not in failed["error"]
    [row] = learner.site.rows("SELECT cause FROM tutor_turn WHERE key = ?", turn["key"])
    assert "401" in row["cause"] and turn["id"] in learner.site.log
    assert KEY not in row["cause"] + learner.site.log
    assert [step["name"] for step in learner.steps(turn) if step["error"]] == ["reply"]

    learner.press("retry", turn)
    assert (learner.result()["status"], learner.result()["error"]) == ("done", "")


def test_history_holds_answered_turns_and_never_failed_ones(learner, fake):
    learner.send("Is my opening about penguins fine?")
    learner.result()
    fake.fail("reply", 401, times=1)
    learner.send("And the part about walruses?")
    learner.result()
    learner.send("Why?")
    learner.result()
    prompt = calls(fake, "reply")[-1]
    assert "penguins" in prompt and "main idea" in prompt and "walruses" not in prompt


def test_writing_pasted_in_the_chat_is_still_the_draft_some_turns_later(learner, fake):
    fake.answers["extract"] = {"first": 1, "last": 5}
    learner.send(f"{DRAFT}\n\nHow good is it?", draft="")
    assert "teenagers need more sleep" in learner.result()["extracted_draft"]
    for message in ("Thank you.", "Please score it again."):
        fake.requests.clear()
        learner.send(message, draft="")
        learner.result()
    assert "You marked my draft" in calls(fake, "reply")[0]  # its first assessment stands


def test_a_support_reply_is_marked_as_fixed_and_has_the_operators_contacts(learner, fake):
    fake.answers["stage"] = {"stage": "support"}
    learner.send("My father hits me and I am afraid to go home.")
    turn = learner.result()
    assert turn["fixed"] and CONTACTS in turn["reply"]


def test_the_socket_answers_a_ping_and_ignores_anything_else(learner):
    with learner.socket() as socket:
        for frame in ("not JSON", "[]", b"\xff", '{"type": "turn"}', '{"type": "ping"}'):
            socket.send(frame)
        assert json.loads(socket.recv(30)) == {"type": "pong"}


def test_only_the_owner_can_open_a_conversations_socket(server, learner):
    outsider = Learner(server)
    with pytest.raises(InvalidStatus, match="403"), outsider.socket(learner.conversation):
        pass
    outsider.http.cookies.clear()
    with pytest.raises(InvalidStatus, match="403"), outsider.socket(learner.conversation):
        pass


def test_a_tab_left_open_after_signing_out_hears_nothing_of_later_turns(learner):
    with learner.socket() as socket:
        learner.submit_form("logout")
        learner.submit_form("login", login=learner.name, password=PASSWORD)
        learner.send()
        with pytest.raises(ConnectionClosed):
            socket.recv(30)
    assert learner.result()["status"] == "done"


@pytest.mark.parametrize("origin", ["https://other.example", "http://127.0.0.1:1", "null"])
def test_another_sites_page_cannot_open_the_socket_even_when_every_host_is_allowed(learner, origin):
    with pytest.raises(InvalidStatus, match="403"), learner.socket(origin=origin):
        pass
