"""What the web process itself costs, measured from outside through HTTP and the socket."""

import time
from statistics import median

import psutil
import pytest

from tests.support.fake_endpoint import FakeEndpoint, name_of
from tests.support.learner import DRAFT, Learner, frames_until, has_ended, has_words
from tests.support.site import Site
from tutor.pipeline.conditions import CONDITIONS

ESSAY = "\n\n".join([DRAFT] * 5)  # about 250 words
CALL_SECONDS = 1
ROUNDS = {"zero-shot": 2, "multi-agent": 2, "metacrit": 4}  # before the reply's own call
RUNS = 3


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with FakeEndpoint() as fake, Site(tmp_path_factory.mktemp("site"), fake) as site:
        yield site


def first_word_seconds(learner, condition):
    learner.start_conversation(condition)
    with learner.socket() as socket:
        sent = time.perf_counter()
        learner.send(draft=ESSAY)
        frame = frames_until(socket, has_words)[-1]
        waited = time.perf_counter() - sent
        if not has_ended(frame):
            frames_until(socket, has_ended)
    return waited


@pytest.mark.parametrize("condition", CONDITIONS)
def test_the_application_adds_under_a_tenth_of_the_wait(server, condition):
    server.fake.delay, learner = CALL_SECONDS, Learner(server)
    waited = median(first_word_seconds(learner, condition) for _ in range(RUNS))
    own = waited - (ROUNDS[condition] + 1) * CALL_SECONDS
    print(
        f"\n{condition}: first word after {waited:.2f} s, {own * 1000:.0f} ms ({own / waited:.1%}) "
        "of it our own"
    )
    assert 0 < own / waited < 0.1


def test_the_web_process_stays_under_400_mb(server):
    server.fake.delay, learner = 0, Learner(server)
    server.fake.answers["vocab_fetch"] = {"words": ["sleep", "health", "important"]}
    for stage in ("reflection", "vocabulary") * 5:
        server.fake.answers["stage"] = {"stage": stage}
        for condition in CONDITIONS:
            learner.start_conversation(condition)
            learner.send("Please help me with this.", ESSAY)
            assert learner.result()["status"] == "done"
    server.fake.answers.clear()
    assert {"assess", "synthesize", "vocab_explain"} <= set(map(name_of, server.fake.requests))
    megabytes = psutil.Process(server.process.pid).memory_info().rss / 1e6
    print(f"\nThe web process holds {megabytes:.0f} MB after 30 turns, word lessons among them")
    assert megabytes < 400
