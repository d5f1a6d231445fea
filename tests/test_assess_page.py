from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from tests.marking_kit import CLASS, SAVED_AS, as_csv, rows_of, use_stand_in
from tutor import marking_jobs
from tutor.jobs import running
from tutor.language import scorer
from tutor.language.scorer.terms import ScorerError
from tutor.models import Job, JobFile

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def rater(client, researcher, monkeypatch):
    client.force_login(researcher)
    return use_stand_in(monkeypatch)


def upload(client, data):
    return client.post("/essays/", {"file": SimpleUploadedFile("5B.csv", data)}, follow=True)


def score(client, table, **columns):
    return client.post(upload(client, as_csv(table)).request["PATH_INFO"], columns, follow=True)


def test_an_upload_gives_the_distribution_agreement_bias_and_a_download_until_it_is_deleted(client):
    table = [*CLASS, ["<b>011", "A brief one, worth 1.7.", "", "<i>Thai"]]
    page = score(client, table, text=1, names=0, human=2, group=3)
    here = page.request["PATH_INFO"]
    for shown in ("Distribution", "Weighted κ", "Spanish", "The text is blank.", "non-commercial", "not ETS’s"):
        assert shown in page.text
    assert "<b>011" not in page.text and "<i>" not in page.text
    assert "This text is too short." in page.text and "<b>1.7</b>" not in page.text and "<b>2.1</b>" in page.text
    rows = rows_of(client.get(f"{here}files/scores.csv").content)
    assert [row["score"] for row in rows] == ["3.25", "2.1", "0.0", "4.4", "1.7"]
    assert client.get(f"{here}files/report.json").json()["agreement"]["score"]["exact"]["value"] == 2 / 3
    assert client.get(f"{here}files/agreement.png").content.startswith(b"\x89PNG")
    assert here in client.get("/essays/").text
    client.post(f"{here}delete/")
    assert not Job.objects.exists() and not JobFile.objects.exists()


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_columns_are_found_under_a_title_and_the_essays_are_offered_first(client, form):
    page = upload(client, SAVED_AS[form]()).context
    assert ([column["name"] for column in page["columns"]], page["rows"], page["text"]) == (CLASS[0], 4, 1)


@pytest.mark.parametrize(
    ("data", "header"),
    [
        (b"essay\nWe walk to school, and we like it a lot.\nBuses are slow, but they are cheap.\n", ["essay"]),
        (b',essay\n0,"We walk; we run."\n1,Buses are slow.\n', ["", "essay"]),
    ],
)
def test_a_single_column_and_one_with_no_name_are_found(client, data, header):
    page = upload(client, data).context
    assert ([column["name"] for column in page["columns"]], page["rows"]) == (header, 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" ", "is empty"),
        (b"id,essay\n", "no rows"),
        (b"id,essay\n1,We walk to school, and we like it a lot.\n", "Row 2 has more cells"),
        (b"essay\n" + b"a\n" * 10_001, "10,001 rows"),
    ],
    ids=["empty", "header", "ragged", "long"],
)
def test_a_bad_file_gets_its_cause(client, data, cause):
    assert cause in upload(client, data).text


def test_the_page_says_when_the_scorer_is_off(client, monkeypatch):
    def off():
        raise ScorerError("The scorer is switched off.")

    monkeypatch.setattr(scorer, "load", off)
    assert "switched off" in upload(client, as_csv(CLASS)).text and not Job.objects.exists()


def test_scoring_gives_way_to_a_waiting_job_and_then_goes_on_from_where_it_was(client, rater, monkeypatch):
    monkeypatch.setattr(marking_jobs, "SAVE_SECONDS", 0)
    export = Job.objects.create(kind="export", created_at=timezone.now() - timedelta(minutes=1))
    score(client, CLASS, text=1)
    first, scoring = Job.objects.filter(status="queued")
    assert (first, len(rater.seen)) == (export, 1)
    export.delete()
    running.perform(running.claim(scoring.id))
    assert len(rows_of(scoring.read("scores.csv"))) == len(rater.seen) == 4
