"""A provider announces the end of a model."""

import pytest

from survey.editing.template import paper_design
from survey.studies.versions import create_study
from tests.support.designer import move, url
from tests.support.doctor_kit import doctor
from tests.support.fake_endpoint import MODEL

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(client, fake, researcher):
    client.force_login(researcher)
    return create_study(paper_design(), researcher)


@pytest.mark.parametrize(
    ("day", "status"), [("2999-01-14", "warning"), ("2020-01-14T00:00:00Z", "fault")]
)
def test_doctor_names_the_day(fake, day, status):
    fake.shutdown_dates.update({MODEL: day, "other": "2998-01-01", "odd": "soon"})
    found = doctor("model", status)
    assert f"{MODEL} down on {day[:10]}" in found and "other" not in found


def test_a_study_is_warned_before_and_after_it_opens(client, fake, study, monkeypatch):
    fake.shutdown_dates[MODEL] = "2999-01-14"
    assert "down on 2999-01-14" in client.get(url("move", study, "open")).text
    move(client, study, "open")
    monkeypatch.setenv("TUTOR_MODEL", "newer")
    assert "down on 2999-01-14" in client.get(url("study", study)).text
    assert study.name in doctor("model", "warning")
    assert "down on" not in move(client, study, "publish") + doctor("model", "warning")


def test_a_study_does_not_open_on_a_model_that_has_shut_down(client, fake, study):
    fake.shutdown_dates[MODEL] = "2020-01-14"
    assert "down on 2020-01-14" in move(client, study, "open")
    assert study.status == "draft"
