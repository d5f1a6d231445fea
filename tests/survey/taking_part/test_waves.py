"""Taking part in a study of several sittings."""

import io
import json
from collections import Counter

import pandas as pd
import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.core.management import call_command
from django.test import Client

from survey.models import Participant, ReminderAddress, Sitting, Trial
from survey.studies.versions import create_study
from survey.taking_part.assignment import arm_of, assign
from tests.support.arms_kit import arm
from tests.support.designer import edit, move, url
from tests.support.participant_kit import Person, found
from tests.support.study_kit import Export, dashboard, link, signed_in  # noqa: F401
from tests.support.waves_kit import clock_fixture, course, wave, week  # noqa: F401
from tutor.models import Disclosure, QueuedMail
from tutor.safeguarding import outbox

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("signed_in")]
TUTORS = [arm("Lean", steps_off=["monitor"]), arm("Whole")]
ADDRESS = "mina@example.org"


@pytest.fixture
def opened(client, researcher, settings):
    settings.SESSION_COOKIE_AGE = 10**10  # the researcher stays signed in for all the weeks
    client.force_login(researcher)

    def open_study(design=None, first_move="open"):
        study = create_study(design or course(), researcher)
        page = move(client, study, first_move)
        assert study.status == first_move, page
        return study

    return open_study


@pytest.fixture
def mail(settings, mailoutbox):
    settings.EMAIL_HOST, settings.TUTOR_SITE_URL = "mail.example.org", "https://example.org"

    def sent():
        outbox.deliver()
        return mailoutbox

    return sent


def row_of(person):
    return Participant.objects.get(pk=person.token.partition(":")[0])


def sit(person):
    """Does the wave that is open."""
    person.get()
    person.go_on()
    assert not person.step.startswith("wave"), person.page
    return person.go_to(("wave", "debrief"))


def after_the_pretest(study, prolific_id=""):
    return sit(Person(link(study, prolific_id)).go_to("wave"))


@pytest.mark.parametrize(("arms", "prompts", "tests"), [(2, 3, 2), (3, 3, 3), (5, 4, 3)])
def test_nobody_meets_a_prompt_twice_and_each_arm_meets_each_order_equally(arms, prompts, tests):
    waves = [wave(f"test{number}", ["test"]) for number in range(tests)]
    waves.insert(1, wave("practice", ["analytical"], tutor=True))
    design = course(waves, [arm(f"Arm {number}") for number in range(arms)])
    design.tasks[1].prompts = [f"Prompt {number}" for number in range(prompts)]
    orders = {3: 6, 4: 4}[prompts]
    met = {each.name: Counter() for each in design.arms}
    for slot in range(arms * orders):
        trials = assign(design, 7, slot)
        order = tuple(trial.prompt for trial in trials if trial.task == "test")
        assert len(set(order)) == tests
        met[arm_of(trials)][order] += 1
    first, *others = met.values()
    assert list(first.values()) == [1] * orders and all(other == first for other in others)
    for in_one_wave in zip(*first, strict=True):
        assert set(Counter(in_one_wave).values()) == {orders // prompts}


def test_both_arms_go_through_the_weeks_and_the_export_tells_the_waves_apart(
    client, opened, clock, tmp_path
):
    study = opened()
    people = [after_the_pretest(study, name) for name in ("one", "two")]
    assert "Part 2 of 4" in people[0].page and "That is in" in people[0].page
    assert "complete?cc=CODE1" in people[0].page
    people[0].go_on()
    assert people[0].step == "wave:practice"  # it is not open yet
    for _ in range(3):
        clock.forward(days=7)
        people = [Person(link(study, name)) for name in ("one", "two")]  # on another device
        assert "complete?cc=" not in people[0].page  # the last wave's code is not offered again
        people = [sit(person) for person in people]
    assert all("complete?cc=CODE4" in person.page for person in people)
    tests = Trial.objects.filter(task="test")
    assert {(each.condition, each.conversation, each.final_draft) for each in tests} == {
        ("", None, "My own words.")
    }
    export = Export(client, study)
    assert list(export.table("participants.csv").waves_finished) == [4, 4]
    assert set(export.table("participants.csv").arm) == {"Alone", "Whole"}
    trials = export.table("trials.csv")
    assert list(trials.wave) == ["before", "practice", "more", "after"] * 2
    assert not trials.duplicated(["participant", "prompt_text"]).any()
    assert sorted(trials.turns) == [0] * 6 + [1] * 2
    assert Counter(export.table("answers.csv").wave) == {"practice": 7, "more": 7}
    assert list(export.table("waves.csv").begun_on_day) == [0, 7, 14, 21] * 2
    lines = export.text("transcripts_possibly_identifying.jsonl").splitlines()
    assert [json.loads(line)["wave"] for line in lines] == ["practice", "more"]
    assert "“Practice” (open from 7 days after consent, for 5 days)" in export.text("methods.txt")
    assert "“More” was finished by 1 of 1 in “Whole” and 1 of 1" in export.text("methods.txt")
    assert not [name for name, content in export.files.items() if b"CODE1" in content]
    (file := tmp_path / "answers.csv").write_bytes(export.files["answers.csv"])
    call_command("analyze", str(file), "--json", stdout=(out := io.StringIO()))
    assert json.loads(out.getvalue())["answers"] == 6
    paid = pd.read_csv(io.BytesIO(client.get(url("payment_file", study)).content))
    assert list(paid.wave[::2]) == ["before", "practice", "more", "after"]
    assert set(paid.status) == {"finished"} and paid.completion_code.nunique() == 6


def test_a_private_code_brings_somebody_back_past_a_missed_wave(client, opened, clock):
    study = opened(course(arms=TUTORS))
    code = found(r'id="private-code"[^>]*>(.*?)<', after_the_pretest(study).page)
    clock.forward(days=15)
    roster = client.get(url("roster", study)).context
    (row,) = roster["page"]
    assert row.step.startswith("More: due until") and row.missed == ["Practice"]
    assert (roster["wave_totals"]["Practice"][5], roster["wave_totals"]["More"][1]) == (1, 1)
    person = Person(f"/back/{code}/")
    person.submit(f"/back/{code}/", code=code)
    assert person.step == "wave:more" and "“Practice” has closed" in person.page
    sit(person)
    clock.forward(days=12)
    assert "no more parts for you" in person.get() and "CODE4" not in person.page
    results = dashboard(client, study)
    assert results["excluded"]["unfinished"] == 1
    finished = [sum(arm["finished"] for arm in wave["arms"]) for wave in results["attendance"]]
    assert finished == [1, 0, 1, 0]
    assert client.get(url("results", study)).text.count('"number">0 of 1</td>') == 2


def test_a_window_that_closes_in_a_sitting_loses_nothing(client, opened, clock):
    study = opened(course(arms=TUTORS))
    stays, leaves = after_the_pretest(study), after_the_pretest(study)
    clock.forward(days=11, hours=23)
    for person in (stays, leaves):
        person.get()
        person.go_on()
        person.write("Half of my text.")
    clock.forward(days=1)
    stays.get()
    assert stays.step.startswith("tutor") and "Half of my text." in stays.page
    stays.go_to("wave")
    clock.forward(days=2)
    leaves.get()
    assert leaves.step == "wave:more"
    trial = row_of(leaves).trials.get(wave="practice")
    assert (trial.final_draft, trial.finished_at) == ("Half of my text.", None)
    assert trial.conversation.closed_at
    table = Export(client, study).table("waves.csv").query("wave == 'practice'")
    assert list(zip(table.wave_state, table.past_window, strict=True)) == [
        ("finished", True),
        ("unfinished", False),
    ]


def test_dates_are_in_the_time_zone_and_days_count_from_the_previous_wave(opened, clock):
    dates = {"opens_at": "2090-07-03T09:00", "closes_at": "2090-07-05T17:00"}
    waves = [
        wave("before", ["test"], counted_from="dates", **dates),
        wave("practice", ["analytical"], tutor=True, after_days=3),
    ]
    clock.set(2090, 7, 1)
    study = opened(course(waves, time_zone="Asia/Tokyo"))
    clock.set(2090, 7, 2, 23, 59)
    person = Person(link(study)).go_to("wave")
    assert found(r'id="opens">(.*?)<', person.page) == "Mon 3 July 2090, 09:00 JST"
    clock.set(2090, 7, 4, 1, 30)
    assert found(r'id="opens">(.*?)<', sit(person).page) == "Fri 7 July 2090, 10:30 JST"


def test_nobody_joins_after_the_last_date_and_a_pilot_never_waits(opened):
    dates = {"counted_from": "dates", "opens_at": "2020-01-01T09:00"}
    waves = [
        week("practice", ["analytical"], 30, tutor=True),
        wave("after", ["test"], closes_at="2020-02-01T09:00", **dates),
    ]
    assert "has closed, so you cannot join" in Person(link(opened(course(waves)))).page
    assert row_of(Person(link(opened(course(waves), "pilot"))).go_to("debrief")).finished_at


def test_the_server_keeps_the_time_and_late_words_apart(client, opened, clock):
    study = opened()
    person, gone = (Person(link(study)).go_to("test") for _ in range(2))
    gone.autosave(text="I wrote this and closed the page.")
    clock.forward(minutes=19)
    assert 55 < float(found(r'data-seconds="(.*?)"', person.get())) <= 60
    person.autosave(text="In time.")
    clock.forward(minutes=2)
    assert person.autosave(text="In time. And later.")["problem"] == ""
    assert "readonly" in person.get() and "And later" not in person.page
    person.go_on(text="In time.")
    assert person.step == "wave:practice"
    drafts = Export(client, study).table("drafts_possibly_identifying.csv")
    assert drafts[["final_draft", "late_draft", "timed_out"]].to_numpy().tolist() == [
        ["In time.", "In time. And later.", True],
        ["I wrote this and closed the page.", "", True],
    ]


def test_a_test_needs_a_text_until_its_time_is_up_and_is_checked_for_danger(opened, clock):
    study = opened()
    silent, hurt = (Person(link(study)).go_to("test") for _ in range(2))
    silent.go_on(text="")
    assert silent.step.startswith("test")
    hurt.go_on(text="My father hits me every night and I am afraid to go home.")
    assert Disclosure.objects.get().learner == row_of(hurt).user
    clock.forward(minutes=21)
    silent.go_on(text="")
    assert silent.step == "wave:practice"


def test_a_researcher_grants_a_missed_wave_and_its_clock_waits_for_the_participant(
    client, opened, clock
):
    study = opened()
    person = Person(link(study, "one")).go_to("wave")
    page = url("participant", study, "P001")
    clock.forward(days=8)
    assert "has not begun" in client.post(page, {"action": "release_code"}, follow=True).text
    client.post(page, {"action": "move_on", "step": "wave:before"})
    client.post(page, {"action": "release_code"})
    assert not edit(client, study, "waves", {"waves.before.completion_code": "NEW1"})
    clock.forward(hours=5)
    assert "20:00" in person.get() and "complete?cc=NEW1" in person.page
    move(client, study, "close")
    first = client.get(url("payments", study)).context["payments"][0]
    assert first == ("one", "code released", "NEW1", "CODE1", "before")


def test_closing_lets_a_sitting_end_opens_no_more_and_fixes_the_sample(client, opened, clock, mail):
    design = course(arms=TUTORS)
    design.plan.exclusions.unfinished = False
    study = opened(design)
    working, waiting = after_the_pretest(study), after_the_pretest(study)
    waiting.submit("/study/reminders/", address=ADDRESS)
    clock.forward(days=7)
    working.get()
    working.go_to("rating")
    assert "No further wave opens" in client.get(url("move", study, "close")).text
    move(client, study, "close")
    assert not ReminderAddress.objects.exists() and not mail()
    before = dashboard(client, study)
    assert 'id="completion-code"' in working.go_to("debrief").page
    assert "Cancelled" in waiting.get() and waiting.step == "debrief"
    after = dashboard(client, study)
    assert (before.pop("late")["participants"], after.pop("late")["participants"]) == (0, 1)
    assert after == before
    assert list(Export(client, study).table("participants.csv").waves_finished) == [1, 1]


@pytest.mark.sqlite_is_enough
def test_the_least_time_is_scaled_to_the_waves_that_were_finished(client, opened, clock):
    design = course()
    design.plan.exclusions.min_minutes = 40
    study = opened(design)
    people = [after_the_pretest(study) for _ in range(2)]
    clock.forward(days=21)
    for person, minutes in zip(people, (19, 21), strict=True):
        Participant.objects.filter(pk=row_of(sit(person)).pk).update(active_seconds=60 * minutes)
    assert list(Export(client, study).table("participants.csv").exclusion_reasons) == [
        "too_fast",
        "",
    ]


def test_each_reminder_is_tried_until_it_is_sent_once_and_then_the_address_goes(
    client, opened, clock, mail, monkeypatch
):
    study = opened()
    person, _ = after_the_pretest(study), after_the_pretest(study)
    assert "such as name@example.com" in person.submit("/study/reminders/", address="mina")
    assert ADDRESS in person.submit("/study/reminders/", address=ADDRESS)
    clock.forward(days=6)
    assert not mail()
    with monkeypatch.context() as down:
        down.setattr(EmailBackend, "send_messages", refuse)
        clock.forward(days=1)
        assert not mail() and QueuedMail.objects.get().tries == 1
    for _ in range(2):
        clock.forward(hours=1)
        (first,) = mail()
    assert first.to == [ADDRESS] and "“Practice”" in first.body and "P001" not in first.body
    pages = [url(name, study) for name in ("roster", "payments", "payment_file", "log")]
    shown = [client.get(page).content for page in (*pages, url("participant", study, "P001"))]
    exported = Export(client, study).files.values()
    assert not [content for content in (*shown, *exported) if ADDRESS.encode() in content]
    assert ADDRESS in person.get("/my-data/download/")
    for count in (2, 3):
        clock.forward(days=7)
        assert len(mail()) == count
    clock.forward(minutes=1)
    assert not ReminderAddress.objects.exists()


def refuse(backend, messages):
    raise ConnectionRefusedError


def test_an_address_is_taken_back_by_the_mail_s_link_or_on_the_page(opened, clock, mail):
    person = after_the_pretest(opened())
    person.submit("/study/reminders/", address=ADDRESS)
    clock.forward(days=7)
    path, stranger = found(r"example.org(/study/reminders/\S+)", mail()[0].body), Client()
    assert stranger.get(path).status_code == 200 and ReminderAddress.objects.exists()
    assert "is deleted" in stranger.post(path, follow=True).text
    assert not ReminderAddress.objects.exists()
    person.submit("/study/reminders/", address=ADDRESS)
    clock.forward(hours=2)
    assert len(mail()) == 1  # not again for the same wave
    clock.forward(days=7)
    assert QueuedMail.objects.exists()
    person.submit("/study/reminders/", stop="")
    assert len(mail()) == 1 and not ReminderAddress.objects.exists()


def test_a_site_with_no_mail_says_so_and_takes_no_address(client, opened):
    study = opened()
    person = after_the_pretest(study)
    assert "cannot send e-mail" in person.page
    person.submit("/study/reminders/", address=ADDRESS)
    assert not ReminderAddress.objects.exists()
    assert "cannot send mail" in client.get(url("design", study, "waves")).text


def test_withdrawal_erases_every_wave(opened, clock, mail):
    person = Person(link(opened(course(arms=TUTORS)))).go_to("test")
    clock.forward(minutes=30)
    person.go_on(text="Late words.")
    row = row_of(person)
    person.submit("/study/reminders/", address=ADDRESS)
    clock.forward(days=7)
    sit(person)
    clock.forward(days=7)
    assert "Late words." in person.get("/my-data/download/") and QueuedMail.objects.exists()
    person.submit("/my-data/", sure="on")
    assert set(row.trials.values_list("final_draft", "late_draft", "conversation")) == {
        ("", "", None)
    }
    for table in (Sitting.objects, ReminderAddress.objects, QueuedMail.objects, row.answers):
        assert not table.exists()
