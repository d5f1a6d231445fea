"""The limit on calls in flight and the line for it, with real processes."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest

from tests.support.blind_kit import one_in_each_arm, stored
from tests.support.deployment import Deployment
from tests.support.fake_endpoint import REPLY, FakeEndpoint, name_of
from tests.support.learner import DRAFT, Learner, frames_until, has_ended
from tests.support.site import Site, wait_for
from tutor.turns.waits import SPARE_ROUNDS, Pace


@pytest.fixture(scope="module")
def _one_slot(tmp_path_factory):
    with (
        FakeEndpoint() as fake,
        Site(tmp_path_factory.mktemp("site"), fake, TUTOR_MAX_IN_FLIGHT="1") as site,
    ):
        yield site


@pytest.fixture
def one_slot(_one_slot):
    yield _one_slot
    _one_slot.fake.reset()
    _one_slot.fake.delay = 0


def send_marked(learner, mark):
    return learner.send(draft=f"{DRAFT} I am writer number {mark}.")


def writers(fake):
    """Whose calls came, in order, with each run of calls as one."""
    marks = (re.search(r"writer number (\d+)", json.dumps(body)) for body in fake.requests)
    return [int(mark) for mark, _ in groupby(found[1] for found in marks if found)]


def until_position(learner, position):
    return learner.last_turn_when(lambda turn: turn["place"] == position)


def occupy(site):
    gate, learner = site.fake.hold("reply"), Learner(site)
    send_marked(learner, 0)
    assert gate.reached.wait(30)
    return gate, learner


def test_turns_run_whole_in_the_order_they_came_and_each_learner_sees_the_line_move(one_slot):
    gate, _ = occupy(one_slot)
    first, leaver, second, third = learners = [Learner(one_slot) for _ in range(4)]
    second.start_conversation("zero-shot")  # a short turn gets no advantage
    with third.socket() as socket:
        turns = [send_marked(learner, mark) for mark, learner in enumerate(learners, 1)]
        frames_until(socket, lambda turn: turn["place"] == 4)
        until_position(first, 1)
        assert leaver.press("stop", turns[1])["place"] == 0
        frames_until(socket, lambda turn: turn["place"] == 3)
        gate.release()
        assert frames_until(socket, has_ended)[-1]["place"] == 0
    assert writers(one_slot.fake) == [0, 1, 3, 4]


def test_a_learner_in_danger_does_not_wait_behind_the_line(one_slot):
    gate, _ = occupy(one_slot)
    waiting, in_danger = Learner(one_slot), Learner(one_slot)
    send_marked(waiting, 1)
    until_position(waiting, 1)
    in_danger.send("My father beats me every night.", draft="I am writer number 2.")
    assert in_danger.result()["fixed"]
    gate.release()
    assert waiting.result()["status"] == "done" and writers(one_slot.fake) == [0, 1]


def test_in_a_study_the_line_looks_the_same_in_every_arm_and_does_not_lengthen_later_waits(
    one_slot,
):
    people = one_in_each_arm(one_slot)
    gate, _ = occupy(one_slot)
    turns, shown = [], []
    for position, person in enumerate(people.values(), 1):
        turns.append(person.send(key="one"))
        shown.append(until_position(person, position) | {"id": "", "place": 0})
    assert shown[0] == shown[1] == shown[2]
    one_slot.fake.delay = 0.1
    gate.release()
    assert [person.result()["reply"] for person in people.values()] == [REPLY] * 3
    for row in (stored(one_slot, turn) for turn in turns):
        assert row["queue_ms"] > 300
        # Held back after the line too.
        assert row["shown_wait_ms"] - row["queue_ms"] >= (Pace.rounds + SPARE_ROUNDS) * 100

    long_line = (
        "queue_ms = queue_ms + 60000, first_word_ms = first_word_ms + 60000, shown_wait_ms = "
        "queue_ms + 60000"
    )
    one_slot.rows(f"UPDATE tutor_turn SET {long_line} WHERE setup_id IS NOT NULL")
    one_slot.fake.delay = 0.5
    turn = people["zero-shot"].send()
    people["zero-shot"].result()
    row = stored(one_slot, turn)
    # With the line counted it would be 3 times.
    assert row["shown_wait_ms"] - row["queue_ms"] < 2 * (Pace.rounds + SPARE_ROUNDS) * 500


def test_a_waiting_turn_keeps_its_heartbeat_and_a_crash_is_not_held_against_it(one_slot):
    gate, _ = occupy(one_slot)
    learner = Learner(one_slot)
    turn = send_marked(learner, 1)
    until_position(learner, 1)
    beat = stored(one_slot, turn)["heartbeat_at"]
    wait_for(lambda: stored(one_slot, turn)["heartbeat_at"] > beat)
    one_slot.kill()
    gate.release()
    one_slot.start()
    assert learner.result()["reply"] == REPLY
    assert stored(one_slot, turn)["tries"] == 1


class CountingEndpoint(FakeEndpoint):
    most = 0

    def _response(self, body):
        self.most = max(self.most, self.in_flight)
        return super()._response(body)


@pytest.fixture(scope="module")
def _school(tmp_path_factory):
    settings = {"workers": 2, "jobs": False, "TUTOR_MAX_IN_FLIGHT": "3", "TUTOR_SILENCE": "6"}
    with (
        CountingEndpoint(delay=0.02) as fake,
        Deployment(tmp_path_factory.mktemp("school"), fake, **settings) as site,
    ):
        yield site, [Learner(site) for _ in range(6)]


@pytest.fixture
def school(_school):
    """Three replies are held, which takes every slot, and three learners wait."""
    site, learners = _school
    site.fake.reset()
    site.fake.most, gate = 0, site.fake.hold("reply")
    # One at a time: after a restart of Redis, a worker that is still connecting would let later
    # turns pass.
    for mark, learner in enumerate(learners):
        learner.start_conversation()
        send_marked(learner, mark)
        if mark < 3:
            wait_for(
                lambda held=mark + 1: (
                    [name_of(body) for body in site.fake.requests].count("reply") == held
                )
            )
        else:
            until_position(learner, mark - 2)
    yield site, learners, gate
    gate.release()
    assert [learner.result()["reply"] for learner in learners] == [REPLY] * 6
    assert site.fake.most == 3


def test_workers_and_the_profile_step_share_one_limit_and_one_line(school):
    site, _, gate = school
    assert set(writers(site.fake)) == {0, 1, 2}
    newcomer = Learner(site)
    with site.redis.client() as redis, ThreadPoolExecutor(1) as pool:
        form = {"data": {"introduction": "I am writer number 9."}, "headers": newcomer._csrf()}
        introducing = pool.submit(newcomer.http.post, "/introduction/", **form)
        wait_for(lambda: sum(len(json.loads(line)) for line in redis.hvals("{places}:lines")) == 4)
        gate.release()
        assert introducing.result().status_code == 302
    assert list(dict.fromkeys(writers(site.fake)))[-1] == 9


def test_the_limit_and_the_line_outlast_a_restart_of_redis(school):
    site, learners, _ = school
    site.redis.restart()
    with site.redis.client() as redis:
        wait_for(
            lambda: (
                sum(json.loads(entry)["held"] for entry in redis.hvals("{places}:processes")) >= 3
            )
        )
    until_position(learners[-1], 3)
    assert set(writers(site.fake)) == {0, 1, 2}


def test_the_slots_of_killed_workers_come_back(school):
    site, *_ = school
    for worker in site.workers:
        worker.kill()
    site.workers[0].start()
