import asyncio
from contextlib import closing
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from survey.demo.simulating import simulate
from survey.models import DraftMeasure, Participant
from survey.personal import erasure
from survey.results import measuring
from survey.results.measures import drafts, raters
from survey.results.results import results_of
from tests.support.designer import url
from tests.support.participant_kit import Person, make_study, short_design
from tests.support.results_kit import add_turn, changed, conversation_of, finisher
from tests.support.scorer_kit import profile
from tests.support.site import wait_for
from tests.support.study_kit import Export, link, signed_in  # noqa: F401
from tutor.language.proofreading import by_rules
from tutor.language.scorer import ScorerError
from tutor.models import LanguageCheck, Setup
from tutor.turns import scorer

pytestmark = pytest.mark.django_db
TEXT = "He go to school every day and i like it."


class Process:
    """In the place of the scorer's child process."""

    def __init__(self):
        self.scored = []

    async def warm_up(self):
        pass

    async def score(self, text, task):
        self.scored.append(text)
        if "CRASH" in text:
            raise ScorerError("It ended.")
        return profile(too_short=text == "Short.")

    async def proofread(self, text):
        return by_rules(text).model_copy(update={"detector": "finder"})


@pytest.fixture
def process(monkeypatch, fake):
    monkeypatch.setattr(measuring, "scorer_in_use", lambda: "first")
    monkeypatch.setattr(measuring, "detector_in_use", lambda: "finder")
    monkeypatch.setattr(measuring, "detector_runs", lambda: True)
    monkeypatch.setattr(measuring, "LEASE", timedelta(0))
    return Process()


@async_to_sync
async def measure_all(process):
    """As a server that has just started."""
    measurer = measuring.Measurer()
    while await measurer(process):
        pass


def written(study, *texts):
    person = finisher(study)
    for trial, text in zip(person.trials.all(), texts, strict=False):
        changed(trial, final_draft=text, finished_at=timezone.now())
    return person


def values_of(study):
    return drafts.values(study).set_index(["position", "outcome"]).value.to_dict()


@pytest.mark.django_db(transaction=True)
def test_drafts_are_measured_only_with_the_studys_own_scorer_and_detector(process):
    study = make_study()
    person = written(study, TEXT, "Short.", "CRASH")
    simulate(participants=2)
    Setup.objects.update(scorer="older", detector="older")
    measure_all(process)
    assert values_of(study) == {(1, "words"): 10, (2, "words"): 1, (3, "words"): 1}

    Setup.objects.update(scorer="first")
    waiting = add_turn(person, status="queued", setup=person.version.setup)
    measure_all(process)
    assert not process.scored
    changed(waiting, status="done")
    measure_all(process)
    assert sorted(process.scored) == ["CRASH"] * 3 + [TEXT, "Short."]
    values = values_of(study)
    assert (values[1, "grammar"], values[1, "language_score"]) == (2.4, 3)
    assert not {(1, "errors_per_100"), (2, "grammar"), (3, "grammar")} & set(values)

    Setup.objects.update(detector="finder")
    measure_all(process)
    assert values_of(study)[1, "errors_per_100"] == 10 * len(by_rules(TEXT).errors) > 0
    assert len(process.scored) == 5
    erasure.withdraw(person)
    measure_all(process)
    assert not DraftMeasure.objects.exists() and not values_of(study)


@pytest.mark.django_db(transaction=True)
def test_the_scorers_worker_measures_drafts_when_it_is_idle(process, monkeypatch):
    study = make_study()
    written(study, TEXT)
    Setup.objects.update(scorer="first", detector="finder")
    [name] = scorer.SPARE_WORK
    monkeypatch.setitem(scorer.SPARE_WORK, name, measuring.Measurer())

    def is_measured():
        with closing(connection):
            return DraftMeasure.objects.filter(errors__gt=0).exists()

    @async_to_sync
    async def serve():
        working = asyncio.create_task(scorer._Worker("first", process).run())
        await asyncio.to_thread(wait_for, is_measured)
        working.cancel()

    serve()
    assert values_of(study)[1, "vocabulary"] == 3.64


def test_time_on_task_leaves_out_breaks_and_other_steps(signed_in, researcher):  # noqa: F811
    study = make_study(short_design("between", locked=True), owner=researcher)

    def spend(person, *pauses):
        for seconds in pauses:
            Participant.objects.update(last_seen_at=F("last_seen_at") - timedelta(seconds=seconds))
            person.autosave()
        return person

    person = spend(Person(link(study)).go_to("background"), 100)
    spend(person.go_to("draft"), 60, 3600, 60)
    spend(person.go_to("tutor"), 90, 90)
    spend(person.go_to("rating"), 100)
    spend(person.go_to("unaided"), 60).go_to("debrief")
    table = Export(signed_in, study).table("draft_measures.csv")
    assert list(table.draft) == ["first", "final", "final"]
    assert list(table.minutes) == pytest.approx([2, 5, 1], abs=0.3)
    assert set(table.grammar) == set(table.errors_per_100) == {""}  # the scorer is off


def add_note(owner, text, words, *actions, **values):
    start = text.index(words)
    place = {"start": start, "end": start + len(words), "rank": owner.notes.count()}
    note = owner.notes.create(kind="language", title=words, quote=words, **place, **values)
    for action in actions:
        note.actions.create(action=action)
    return note


def test_each_note_says_whether_it_was_opened_disputed_or_followed_by_a_change(
    signed_in,  # noqa: F811
    researcher,
):
    study = make_study(short_design(desk=["language_notes"]), owner=researcher)
    first = "My brother go to work by bus. We have dog. It likes Pakoras. She is nice persn."
    second = "Hello there. " + first.replace("go to", "goes to").replace("have", "have a")
    final = second.replace("persn", "person")
    person = written(study, final, final, final)
    conversation = conversation_of(person)
    one = conversation.versions.create(number=1, text=first)
    add_note(one, first, "go", "opened", "help")
    add_note(one, first, "dog")
    add_note(one, first, "Pakoras", "opened", "disagreed", status="disagreed")
    add_note(one, first, "persn", "opened", "done")
    two = conversation.versions.create(number=2, text=second)
    add_note(two, second, "Pakoras", status="disagreed")
    add_note(two, second, "persn")
    check = LanguageCheck.objects.create(conversation=conversation, text=second)
    add_note(check, "An eror.", "eror", "opened")
    kept = add_note(check, second, "bus")
    changed(check, places=[[str(kept.id), kept.start, kept.end]])

    table = Export(signed_in, study).table("note_uptake.csv")
    assert table[["slip", "note", "opened", "disputed", "changed"]].to_numpy().tolist() == [
        ["go", 1, True, False, True],
        ["dog", 2, False, False, True],
        ["Pakoras", 3, True, True, False],
        ["persn", 4, True, False, False],
        ["persn", 2, False, False, True],
        ["eror", 1, True, False, True],
        ["bus", 2, False, False, False],
    ]
    arms = {row["arm"]: row for row in results_of(study)["uptake"]["feedback"]}
    assert arms["metacrit"]["changed"] == {"count": 3, "of": 5, "percent": 60}
    assert arms["zero-shot"]["opened"]["percent"] is None
    assert "3 of 5" in signed_in.get(url("results", study)).text
    of_notes = drafts.values(study).query("outcome.str.startswith('notes')")
    assert dict(zip(of_notes.outcome, of_notes.value, strict=True)) == {
        "notes_opened": 60,
        "notes_disputed": 20,
        "notes_changed": 60,
    }
    assert set(of_notes.outcome) < set(drafts.offered(study.versions.get().design))


@pytest.mark.sqlite_is_enough
def test_the_outcomes_take_as_many_queries_for_any_number_of_people():
    counts = []
    for study in (simulate(participants=2), simulate(participants=8)):
        with CaptureQueriesContext(connection) as queries:
            assert len(drafts.values(study)) and len(raters.values(study))
        counts.append(len(queries))
    assert counts[0] == counts[1]
