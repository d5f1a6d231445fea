"""A study on a running site: what a browser receives, and when."""

import base64
import io
import json
import re
import zipfile
from collections import Counter

import pytest
from django.urls import reverse

from survey.middleware import OPENED_BY
from tests.support.blind_kit import one_in_each_arm, stored
from tests.support.fake_endpoint import MODEL, REPLY
from tests.support.learner import DRAFT, QUESTION, frames_until, has_ended
from tests.support.participant_kit import (
    Person,
    RemotePerson,
    join_at_once,
    make_study,
    open_on,
    short_design,
)
from tests.support.site import wait_for
from tutor.drafts.features import FOR_STUDIES, NEUTRAL
from tutor.models import Conversation, NoteAction
from tutor.pipeline.terms import GET_FEEDBACK
from tutor.turns.waits import Wait, even_wait_ms

FORM_KEY = r'once\\?" value=\\?"[\w-]+'
RANDOM = (
    FORM_KEY
    + r"|[0-9a-f]{8}-[0-9a-f-]{27}|[A-Za-z0-9]{64}|Tutor (Maple|Cedar|Willow)|\b\w{4}(-\w{4}){3}\b"
)
TIMES = r"\d{4}-\d\d-\d\dT[\d:.+Z]+|\b\d\d?:\d\d\b|<small>(now|[^<]* ago)</small>"


def received(person):
    """All that comes for a draft sent as a message, which only some conditions find and score."""
    with person.socket() as socket:
        sent = person.send(f"{QUESTION}\n\n{DRAFT}", draft="", key="one")
        frames = frames_until(socket, has_ended)
    before_words = {json.dumps(frame) for frame in frames if not frame["reply"]}
    turns = person.turns()
    person.write()
    person.go_on()
    everything = [sent, sorted(before_words), frames[-1], turns, person.seen]
    return re.sub(RANDOM, "*", json.dumps(everything))


def test_a_browser_receives_the_same_in_every_arm(site):
    site.fake.answers["extract"] = {"first": 2, "last": 5}
    people = one_in_each_arm(site)
    first, *others = (Counter(re.split(r", |\\n", received(person))) for person in people.values())
    assert [[*(first - other), *(other - first)] for other in others] == [[], []]
    assert site.rows("SELECT id FROM tutor_steprecord WHERE name = 'assess'")
    site.fake.fail("assess", 401)
    for person in one_in_each_arm(site, even_wait=False).values():
        turn = person.send()
        assert person.result()["notices"] == []
        assert stored(site, turn)["shown_wait_ms"] is None


def on_the_desk(person):
    """All that the desk's features give, once two drafts are sent for feedback."""
    for draft in (f"{DRAFT} He dont like a apple.", f"{DRAFT} He does not like a apple."):
        person.send(GET_FEEDBACK, draft)
        assert person.result()["status"] == "done"
    at, sent = f"conversations/{person.conversation}", {"draft": draft, "word": "sleep"}
    gets = ["/study/", f"/{at}/versions/", f"/api/{at}/notes/", f"/api/{at}/versions/", "/memory/"]
    found = {path: person.http.get(path).raise_for_status().text for path in gets}
    found |= {
        name: person.post(f"{at}/{name}", **sent).raise_for_status().text
        for name in ("look-up", "printout")
    }
    with zipfile.ZipFile(
        io.BytesIO(base64.b64decode(person.post(f"{at}/download", **sent).json()["base64"]))
    ) as file:
        found |= {
            name: file.read(name).decode() for name in ("word/document.xml", "word/comments.xml")
        }
    found["own data"] = json.dumps(
        person.http.get(reverse("survey:download_my_data")).json()["conversations"]
    )
    return {
        re.sub(RANDOM, "*", name): re.sub(f"{RANDOM}|{TIMES}", "*", text)
        for name, text in found.items()
    }


def test_with_every_feature_on_the_desk_is_the_same_in_every_arm(site):
    doubt = {
        "concerns": [{"quote": "Everyone who wakes up early", "problem": "SECRET doubt."}],
        "flag": True,
    }
    evidence = [{"quote": "teenagers need more sleep", "comment": "SECRET evidence."}]
    site.fake.answers["assess"] = {
        "evidence": evidence,
        "strength": "SECRET.",
        "weakness": "SECRET.",
        "score": 4,
    }
    site.fake.answers |= {"stage": {"stage": "reflection"}, "monitor": doubt}
    first, *others = map(
        on_the_desk, one_in_each_arm(site, desk=list(FOR_STUDIES), even_wait=False).values()
    )
    assert others == [first, first]
    assert len(site.rows("SELECT id FROM tutor_draftversion WHERE score = 4")) == 4
    assert (
        "a apple" in first["/api/conversations/*/notes/"]
        and "<ins" in first["/conversations/*/versions/"]
    )
    telling = re.compile(r"SECRET|out of 5|How I checked|zero-shot|multi-agent|metacrit|\"score\"")
    assert {
        name: telling.findall(text) for name, text in first.items() if telling.search(text)
    } == {}


def with_a_note(desk):
    """A participant at their first tutor, and a function that says whether a route lets them in."""
    person = Person(f"/join/{make_study(short_design(desk=desk)).code}/").go_to("tutor")
    conversation = Conversation.objects.get(id=person.conversation)
    turn = conversation.turns.create(key="first", message="Hello", status="done")
    version = conversation.versions.create(number=1, text="My frist text", rubric="analytical")
    note = version.notes.create(
        kind="language", title="Spelling", start=3, end=8, quote="frist", rank=0
    )

    def gets_in(route):
        ids = {"api:note": note.id, "api:checking": turn.id, "api:estimate": turn.id}
        path = reverse(
            route,
            args=[ids.get(route, conversation.id)] if ":" in route or route == "versions" else [],
        )
        responses = (
            person.http.get(path),
            person.http.post(path, {}, content_type="application/json"),
        )
        return any(response.status_code not in (302, 403, 404, 405) for response in responses)

    return person, note, gets_in


@pytest.mark.django_db
@pytest.mark.parametrize(
    "desk",
    [[], ["language_notes", "look_up", "memory"], ["download", "open_file", "versions", "plan"]],
)
def test_a_participant_reaches_only_the_routes_of_the_features_that_are_on(fake, desk):
    *_, gets_in = with_a_note(desk)
    never = [
        "api:checking",
        "api:estimate",
        "api:word_target",
        "api:exam",
        "tasks",
        "word_bank",
        "progress",
    ]
    assert set(filter(gets_in, [*OPENED_BY, *never])) == {
        route for route in OPENED_BY if OPENED_BY[route] in desk
    }


@pytest.mark.django_db
def test_a_finished_trials_notes_are_fixed_and_the_next_tutor_has_none_of_them(fake):
    person, note, _ = with_a_note(list(NEUTRAL))
    assert person.post(f"notes/{note.id}", action="opened").status_code == 200
    person.go_to("rating").go_to("tutor")
    assert person.post(f"notes/{note.id}", action="done").status_code == 403
    assert NoteAction.objects.get().action == "opened"
    at = f"conversations/{person.conversation}"
    assert person.http.get(f"/api/{at}/versions/").json()["count"] == 0
    assert "frist" not in person.page + person.get(f"/api/{at}/notes/") + person.get(
        f"/{at}/versions/"
    )


def test_a_fast_arm_is_held_back_but_support_never_is(site):
    person = one_in_each_arm(site)["zero-shot"]
    site.fake.delay = 0.1
    turn = person.send()
    assert person.result()["reply"] == REPLY
    first = stored(site, turn)
    # Five rounds, with no turn to go by.
    assert first["shown_wait_ms"] >= max(500, first["first_word_ms"])

    site.fake.delay = 1
    turn = person.send()
    wait_for(lambda: "reply" in [step["name"] for step in person.steps(turn)])
    assert [(each["status"], each["reply"]) for each in person.turns()][-1] == ("running", "")
    assert person.press("stop", turn)["reply"] == ""

    site.fake.delay = 0
    site.fake.answers["stage"] = {"stage": "support"}
    turn = person.send("I am not safe at home.")
    assert person.result()["fixed"] and stored(site, turn)["shown_wait_ms"] is None


def test_once_the_slowest_arm_is_known_every_arm_aims_for_the_same_wait():
    recent = [Wait("metacrit", "ideas", ms, ms) for ms in (5000, 5200, 5400, 5600, 90_000)]
    recent += [Wait("zero-shot", "ideas", 2000, 6000), Wait("metacrit", "language", 3000, 6000)]
    assert {
        even_wait_ms(recent, "ideas", calls) for calls in ([800, 900], [900, 1200, 1500, 700])
    } == {5600}
    assert even_wait_ms(recent, "language", [800]) == 6000
    assert even_wait_ms([], "ideas", [1000, 1000]) == even_wait_ms([], "ideas", [1000] * 8) >= 5000


def test_a_study_keeps_its_prompts_and_model_and_each_tutor_starts_blank(site):
    link = open_on(site, short_design(even_wait=False))
    frozen = "json_remove(json_set(prompts, '$.system', 'Frozen words.'), '$.rule')"
    site.rows(f"UPDATE tutor_setup SET model = 'frozen-model', prompts = {frozen}")
    person = RemotePerson(site, link).go_to("rating").go_to("tutor")
    assert {
        (call["model"], call["messages"][0]["content"][:13]) for call in site.fake.requests
    } == {("frozen-model", "Frozen words.")}
    assert site.rows("SELECT DISTINCT model FROM tutor_steprecord") == [{"model": "frozen-model"}]
    first = site.rows("SELECT label FROM survey_trial WHERE position = 1")[0]["label"]
    site.fake.reset()
    person.send("Hello again.", draft="")
    assert person.result()["status"] == "done"
    sent = json.dumps(site.fake.requests) + person.page
    assert not [old for old in (DRAFT[:40], QUESTION, REPLY[:20], first) if old in sent]

    site.fake.reset()
    # As if frozen on the embedded model.
    site.rows("UPDATE tutor_setup SET provider = '', model = ?", MODEL)
    person.send()
    assert "not set up correctly" in person.result()["error"] and not site.fake.requests


def test_a_crowd_behind_one_address_joins_at_once_and_the_blocks_stay_balanced(site):
    """tests/benchmarks/bench_joining.py has 200."""
    join_at_once(site, open_on(site, short_design()), 50)
