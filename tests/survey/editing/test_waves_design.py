"""Designing a study in waves."""

import html

import pytest

from survey.demo.simulating import simulate
from survey.studies import study_file
from survey.studies.versions import create_study
from tests.support.designer import Editor, design_of, edit, move, url
from tests.support.study_kit import Export, dashboard, signed_in  # noqa: F401
from tests.support.waves_kit import course, week

pytestmark = [
    pytest.mark.django_db,
    pytest.mark.usefixtures("signed_in"),
    pytest.mark.sqlite_is_enough,
]
DATES = {"counted_from": "dates", "opens_at": "2090-03-01T09:00", "closes_at": "2090-03-08T09:00"}


def new(title="Later", window=None, **own):
    fields = {"title": title, **own} | {f"window.{name}": it for name, it in (window or {}).items()}
    return {f"waves._new.{name}": value for name, value in fields.items()}


def test_waves_are_added_one_by_one_and_the_study_opens_once_every_task_has_one(client, researcher):
    study = create_study(course().model_copy(update={"waves": []}), researcher)
    assert not edit(client, study, "waves", new("Pre-test", DATES, tasks=["test"], tutor=False))
    for page in (client.get(url("design", study, "waves")).text, move(client, study, "open")):
        assert "“Give your opinion” is in no wave" in page and "tutor on" in page
    assert not edit(
        client, study, "waves", new("Practice", {"after_days": 7}, tasks=["analytical"])
    )
    assert Export(client, study).table("waves.csv").empty
    move(client, study, "open")
    assert study.status == "open"
    assert study_file.read(study_file.write(study)).design == design_of(study)
    pack = html.unescape(client.get(url("ethics", study)).text)
    assert "open from Wed 1 March 2090, 09:00 UTC" in pack and "To get no more reminders" in pack
    assert "or an e-mail address, and the study records" not in pack
    assert "cannot change" in edit(client, study, "waves", {"waves.practice.tutor": False})
    assert "cannot be added" in edit(client, study, "waves", new())
    assert not edit(client, study, "waves", {"waves.practice.window.after_days": 9})


def test_a_bad_wave_is_refused_with_its_cause_and_loses_no_edit(client, researcher):
    design = course(time_zone="Europe/Berlin")
    design.waves.append(week("delayed", ["test"], 60))
    design.waves[-1].window = design.waves[-1].window.model_validate(DATES)
    study = create_study(design, researcher)
    later = DATES | {"opens_at": "2090-03-09T09:00", "closes_at": "2090-04-01T09:00"}
    for changes, cause in [
        (new(window=later | {"opens_at": "2090-03-07T09:00"}), "overlap with “Delayed”"),
        (new(window={"counted_from": "start", "after_days": 25}), "closes on day 26"),
        (new(window=later | {"closes_at": "2090-03-09T08:00"}), "close after it opens"),
        (new(window=later | {"closes_at": "next week"}), "Give a date and a time"),
        (new(window=later | {"closes_at": "2090-03-26T02:30"}), "The clocks change"),
        (new(window={"opens_at": "2090-03-09T09:00"}), "Clear this date"),
        (new(tasks=["test"]), "is in 4 waves and has 3 prompts"),
        (new(minutes=30), "Only a wave with no tutor can be timed"),
        (new(completion_code="CODE1"), "Another wave has this code"),
    ]:
        page = Editor(client, study, "waves")
        assert cause in page.save(changes)
        assert page.form["waves._new.title"].value() == "Later"
    assert "Waves need the layout" in edit(client, study, "basics", {"layout": "within"})
    assert "each wave has its own" in edit(client, study, "basics", {"completion_code": "C1"})
    assert design_of(study) == design
    assert not edit(client, study, "tasks", {"tasks.test.remove": True})
    assert design_of(study).waves[0].tasks == []


def test_a_study_in_waves_can_be_simulated_and_a_pretest_is_no_unaided_outcome(client, researcher):
    study = simulate(8, design=course(), owner=researcher)
    assert dashboard(client, study)["drafts"]["unaided"]["drafts"] == 0
    waves = Export(client, study).table("waves.csv")
    assert (waves.wave_state == "finished").sum() > 16
