"""Real processes, and things that break under them. tests/benchmarks/bench_faults.py has the long
versions.
"""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from tests.support import faults
from tests.support.deployment import Deployment
from tests.support.fake_endpoint import REPLY, FakeEndpoint, name_of
from tests.support.learner import Learner, frames_until, has_ended, has_words
from tests.support.participant_kit import RemotePerson, open_on, short_design
from tests.support.site import wait_for

SILENCE = 6
CONNECTIONS = 4


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    settings = {
        "TUTOR_SILENCE": SILENCE,
        "TUTOR_SHUTDOWN_GRACE": 6,
        "TUTOR_DATABASE_CONNECTIONS": CONNECTIONS,
    }
    settings = {name: str(value) for name, value in settings.items()}
    with (
        FakeEndpoint() as fake,
        Deployment(tmp_path_factory.mktemp("school"), fake, 2, 2, **settings) as site,
    ):
        site.link = open_on(site, short_design())
        yield site


@pytest.fixture
def site(school):
    school.fake.tokens_per_second = None
    yield school
    school.fake.reset()


@pytest.fixture(scope="module")
def lesson(school):
    return faults.Lesson(school, school.link, learners=8, participants=2)


def streaming(site):
    """A turn whose reply is held halfway, with its other steps saved."""
    learner, gate = Learner(site), site.fake.hold("reply")
    turn = learner.send()
    learner.last_turn_when(has_words)
    wait_for(lambda: len(learner.steps(turn)) >= len(site.fake.requests) - 1)
    site.fake.requests.clear()
    return learner, turn, gate


def test_stop_reaches_the_worker_and_retry_streams_to_the_socket(site):
    learner, turn, gate = streaming(site)
    with site.redis.client() as redis:
        assert redis.pubsub_numsub("tutor.stops")[0][1] == len(site.workers)
    assert learner.press("stop", turn)["status"] == "stopped"
    wait_for(lambda: "reply" in site.fake.abandoned)
    gate.release()
    with learner.socket() as socket:
        learner.press("retry", turn)
        assert frames_until(socket, lambda frame: frame["status"] == "done")[-1]["reply"] == REPLY


def test_more_sockets_requests_and_waiting_profiles_than_connections_are_served(site):
    many = 3 * CONNECTIONS
    with ThreadPoolExecutor(200) as pool, ExitStack() as sockets:
        people = list(
            pool.map(lambda _: RemotePerson(site, site.link).go_to("introduction"), range(many))
        )
        slots = [
            row["slot"] for row in site.rows("SELECT slot FROM survey_participant ORDER BY slot")
        ]
        assert slots == list(range(len(slots)))
        gate, learner = site.fake.hold("profile"), Learner(site)
        introductions = [pool.submit(person.do_step) for person in people]
        wait_for(lambda: site.fake.in_flight == many)
        for _ in range(many):
            sockets.enter_context(learner.socket())
        assert (
            len({turn["id"] for turn in pool.map(lambda _: learner.send(key="same"), range(100))})
            == 1
        )
        gate.release()
        assert [each.result() for each in introductions] and learner.result()["reply"] == REPLY


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [(faults.kill_a_web_process, 1), (faults.restart_redis, 2), (faults.stop_the_endpoint, 3)],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_no_turn_is_even_restarted_by(site, lesson, fault, seconds):
    assert go_through(lesson, fault, seconds).resumed == 0


def go_through(lesson, fault, seconds):
    lesson.site.fake.tokens_per_second = 20
    tally = lesson.go_through(fault, seconds)
    assert tally.answered == tally.accepted >= len(lesson.learners) and tally.answers
    assert (tally.incomplete, tally.paid_twice, tally.answers_lost) == (0, 0, 0)
    return tally


def test_without_redis_people_sign_up_and_get_replies_and_then_an_old_socket_works_again(site):
    early = Learner(site)
    with early.socket() as socket:
        site.redis.kill()
        late = Learner(site)
        late.send()
        site.redis.start()
        assert late.result()["reply"] == REPLY
        with site.redis.client() as redis:
            wait_for(lambda: redis.pubsub_channels(f"*{early.conversation}"))
            early.send()
            assert frames_until(socket, has_ended)[-1]["reply"] == REPLY
            wait_for(lambda: redis.llen("turns") == 0)


def test_replies_that_end_while_postgres_is_away_are_written_later_and_not_paid_for_again(
    site, lesson
):
    def restart(site, seconds):
        looking = threading.Timer(1, lambda: seen.extend(map(learner.http.get, paths)))
        looking.start()
        faults.restart_postgres(site, seconds)
        looking.join()

    learner, seen = Learner(site), []
    paths = [f"/api/conversations/{learner.conversation}/", "/"]
    assert go_through(lesson, restart, SILENCE + 1).resumed == 0
    assert [response.status_code for response in seen] == [503, 503]
    assert (
        "Your text is still here" in json.loads(seen[0].text)["error"] and "reload" in seen[1].text
    )


def test_another_worker_finishes_the_turns_of_one_that_was_killed(site):
    site.workers[1].process.send_signal(signal.SIGSTOP)  # so that the first one has the turn
    try:
        learner, _, gate = streaming(site)
    finally:
        site.workers[1].process.send_signal(signal.SIGCONT)
    site.workers[0].kill()
    gate.release()
    assert learner.result()["reply"] == REPLY
    assert [name_of(body) for body in site.fake.requests] == ["reply"]


def test_an_orderly_shutdown_lets_a_reply_finish_and_puts_a_slower_one_back(site):
    quick, _, first_gate = streaming(site)
    slow, _, second_gate = streaming(site)
    for worker in site.workers:
        worker.process.terminate()
    wait_for(lambda: any("Warm shutdown" in worker.log for worker in site.workers))
    first_gate.release()
    assert quick.result()["reply"] == REPLY
    assert site.workers[1].process.wait(60) == 0
    assert slow.turns()[-1]["status"] == "queued"
    second_gate.release()
    site.workers[1].start()
    assert slow.result()["reply"] == REPLY
    assert [name_of(body) for body in site.fake.requests] == ["reply"]


def test_the_web_processes_end_with_the_one_that_started_them(site):
    children = psutil.Process(site.web.pid).children()
    site.web.kill()
    wait_for(
        lambda: not any(child.is_running() and child.status() != "zombie" for child in children)
    )
