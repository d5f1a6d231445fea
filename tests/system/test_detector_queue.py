"""The detector behind a running site. It is a stand-in, in the scorer's real process."""

import json
import signal
import uuid

import pytest

from tests.support.fake_endpoint import FakeEndpoint
from tests.support.learner import DRAFT, Learner
from tests.support.participant_kit import RemotePerson, open_on, short_design
from tests.support.pipeline_kit import sent
from tests.support.scorer_kit import StandIn
from tests.support.site import Site, wait_for
from tutor.pipeline.terms import GET_FEEDBACK

WRONG = f"{DRAFT} It is usefull."
LISTED = "Errors in my draft:"


@pytest.fixture(scope="module")
def stand_in(tmp_path_factory):
    return StandIn(tmp_path_factory.mktemp("scorer"))


@pytest.fixture(scope="module")
def server(stand_in, tmp_path_factory):
    stand_in.loading.touch()
    with (
        FakeEndpoint() as fake,
        Site(tmp_path_factory.mktemp("site"), fake, **stand_in.env) as site,
    ):
        fake.answers["stage"] = {"stage": "reflection"}
        yield site


def check(learner, draft):
    return (
        learner.post(f"conversations/{learner.conversation}/check", draft=draft)
        .raise_for_status()
        .json()
    )


def checked(learner, draft):
    return wait_for(lambda: check(learner, draft).get("language"))


def versions_notes(learner):
    notes = learner.http.get(f"/api/conversations/{learner.conversation}/notes/").json()["notes"]
    return [note["quote"] for note in notes if note["kind"] == "language"]


def detector_is_ready(server, stand_in):
    stand_in.loading.unlink(missing_ok=True)
    learner, drafts = (
        Learner(server),
        (f"It is usefull {number} times." for number in range(10_000)),
    )
    wait_for(lambda: not checked(learner, next(drafts))["basic"])
    return learner


def test_the_rules_serve_while_the_encoder_loads_and_a_wording_is_read_once(server, stand_in):
    early = checked(Learner(server), WRONG)
    assert early["basic"] and [note["quote"] for note in early["notes"]] == ["usefull"]
    learner = detector_is_ready(server, stand_in)
    assert not checked(learner, WRONG)["basic"]
    learner.send(GET_FEEDBACK, WRONG)
    assert learner.result()["status"] == "done" and LISTED in sent(server.fake, "reply")
    assert versions_notes(learner) == ["usefull"] and stand_in.lines("proofread").count(WRONG) == 1


def test_with_a_slow_detector_the_reply_does_without_and_the_notes_outlast_a_killed_server(
    server, stand_in
):
    learner = detector_is_ready(server, stand_in)
    stand_in.slow_detector.touch()
    learner.send(GET_FEEDBACK, WRONG)
    assert learner.result()["status"] == "done" and LISTED not in sent(server.fake, "reply")
    assert check(learner, WRONG) == {"pending": True} and not versions_notes(learner)
    assert learner.http.get(f"/api/conversations/{learner.conversation}/notes/").json()["notes_due"]
    server.stop(signal.SIGKILL)
    stand_in.slow_detector.unlink()
    # Its lease runs out.
    server.rows("UPDATE tutor_proofreaddraft SET free_at = '2026-01-01 00:00'")
    server.start()
    assert wait_for(lambda: versions_notes(learner)) == ["usefull"]


def test_in_a_study_every_arm_has_the_same_wait_and_a_slower_turn_gains_nothing(server, stand_in):
    detector_is_ready(server, stand_in)
    link = open_on(server, short_design("between", even_wait=False))
    people = {
        each.condition: each
        for each in (RemotePerson(server, link).go_to("tutor") for _ in range(3))
    }

    def ask(condition, draft):
        people[condition].send("How good is my essay?", draft=draft, key=uuid.uuid4().hex)

    def arrived():
        wait_for(
            lambda: (
                not server.rows("SELECT id FROM tutor_turn WHERE status IN ('queued', 'running')")
            )
        )
        return json.loads(
            server.rows("SELECT outcome FROM tutor_turn ORDER BY created_at")[-1]["outcome"]
        )["detector"]

    # A busy machine may miss the first wait.
    wait_for(lambda: ask("zero-shot", WRONG) or arrived() == "stand-in")
    stand_in.slow_detector.touch()
    assessing = server.fake.hold("assess")
    ask("metacrit", f"{WRONG} That is all.")
    assert assessing.reached.wait(120)
    stand_in.slow_detector.unlink()
    wait_for(lambda: not server.rows("SELECT id FROM tutor_proofreaddraft WHERE result IS NULL"))
    assessing.release()
    assert arrived() == "" and LISTED not in sent(server.fake, "reply")
