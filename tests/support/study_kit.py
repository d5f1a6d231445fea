"""A study that a researcher runs through its pages, and what they read from it."""

import io
import json
import uuid
import zipfile
from unittest.mock import patch

import pandas as pd
import pytest
from asgiref.sync import async_to_sync

from survey.design import Exclusions, Plan
from survey.export import archive
from survey.studies.versions import create_study
from survey.views.taking_part.steps import Introduction
from tests.support.arms_kit import design_with
from tests.support.designer import move, url
from tests.support.participant_kit import Person, short_design
from tutor.models import Turn
from tutor.turns import runner


@pytest.fixture
def signed_in(client, researcher, fake, monkeypatch):
    """The researcher's browser.

    Profiles and figures are left out, since they take most of the time.
    """
    monkeypatch.setattr(Introduction, "linger", lambda page: None)
    monkeypatch.setattr(archive, "charts", lambda results: {})
    client.force_login(researcher)
    return client


def start(client, researcher, first_move="open", layout="within", unfinished=True, arms=None):
    plan = Plan(exclusions=Exclusions(attention_check=False, unfinished=unfinished, min_minutes=0))
    design = design_with(arms or short_design().arms, layout, plan=plan)
    study = create_study(design, researcher)
    move(client, study, first_move)
    assert study.status == first_move
    return study


def link(study, prolific_id=""):
    return f"/join/{study.code}/" + f"?PROLIFIC_PID={prolific_id}" * bool(prolific_id)


def finisher(study, prolific_id=""):
    return Person(link(study, prolific_id)).go_to("debrief")


def ask(person):
    sent = person.post(
        f"conversations/{person.conversation}/turns",
        key=uuid.uuid4().hex,
        message="What is a thesis?",
    )
    async_to_sync(runner.run)(sent.json()["id"])
    return Turn.objects.get(id=sent.json()["id"])


def dashboard(client, study, query=""):
    """The page's numbers, as JSON holds them."""
    shown = client.get(url("results", study) + query).context["results"]
    return json.loads(
        json.dumps({key: value for key, value in shown.items() if key != "fingerprint"})
    )


class Export:
    """Without the figures and the workbook, which are slow and have tests of their own."""

    def __init__(self, client, study):
        with patch.multiple(archive, _figures=lambda _: [], to_xlsx=lambda _: b""):
            download = client.post(url("export", study), follow=True)
        with zipfile.ZipFile(io.BytesIO(download.content)) as opened:
            self.files = {name: opened.read(name) for name in opened.namelist()}

    def text(self, name):
        return self.files[name].decode("utf-8-sig")

    def json(self, name):
        return json.loads(self.text(name))

    def table(self, name):
        return pd.read_csv(io.BytesIO(self.files[name]), keep_default_na=False)
