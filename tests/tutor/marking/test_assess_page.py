from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone
from openpyxl import load_workbook

from tests.support.essays_kit import upload
from tests.support.marking_kit import CLASS, SAVED_AS, as_csv, as_xlsx, rows_of, use_stand_in
from tutor.jobs import running
from tutor.language import scorer
from tutor.language.scorer.terms import ScorerError
from tutor.marking import jobs as marking_jobs
from tutor.models import Job, JobFile

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def rater(client, researcher, monkeypatch):
    client.force_login(researcher)
    return use_stand_in(monkeypatch)


def score(client, table, **columns):
    return client.post(upload(client, as_csv(table)).request["PATH_INFO"], columns, follow=True)


def test_an_upload_gives_the_distribution_agreement_bias_and_a_download_until_it_is_deleted(client):
    table = [*CLASS, ["<b>011", "A brief one, worth 1.7.", "", "<i>Thai"]]
    page = score(client, table, text=1, names=0, human=2, group=3)
    here = page.request["PATH_INFO"]
    for shown in (
        "Distribution",
        "Weighted κ",
        "Spanish",
        "has no essay",
        "non-commercial",
        "not ETS’s",
    ):
        assert shown in page.text
    assert "<b>011" not in page.text and "<i>" not in page.text
    assert (
        "This text is too short." in page.text
        and "<b>1.7</b>" not in page.text
        and "<b>2.1</b>" in page.text
    )
    rows = rows_of(client.get(f"{here}files/scores.csv").content)
    assert [row["score"] for row in rows] == ["3.25", "2.1", "", "4.4", "1.7"]
    assert (
        client.get(f"{here}files/report.json").json()["agreement"]["score"]["exact"]["value"]
        == 2 / 3
    )
    assert client.get(f"{here}files/agreement.png").content.startswith(b"\x89PNG")
    assert here in client.get("/essays/").text
    assert f'href="{here}delete/"' in page.text and f'action="{here}delete/"' not in page.text
    assert "Delete this table?" in client.get(f"{here}delete/").text and Job.objects.exists()
    client.post(f"{here}delete/")
    assert not Job.objects.exists() and not JobFile.objects.exists()


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_columns_are_found_under_a_title_and_the_essays_are_offered_first(client, form):
    page = upload(client, SAVED_AS[form]()).context
    assert ([column["name"] for column in page["columns"]], page["rows"], page["text"]) == (
        CLASS[0],
        4,
        1,
    )


@pytest.mark.parametrize(
    ("data", "header"),
    [
        (
            (
                b"essay\nWe walk to school, and we like it a lot.\nBuses are slow, but they are"
                b" cheap.\n"
            ),
            ["essay"],
        ),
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


def test_scoring_gives_way_to_a_waiting_job_and_then_goes_on_from_where_it_was(
    client, rater, monkeypatch
):
    monkeypatch.setattr(marking_jobs, "SAVE_SECONDS", 0)
    export = Job.objects.create(kind="export", created_at=timezone.now() - timedelta(minutes=1))
    score(client, CLASS, text=1)
    first, scoring = Job.objects.filter(status="queued")
    assert (first, len(rater.seen)) == (export, 1)
    export.delete()
    running.perform(running.claim(scoring.id))
    assert len(rows_of(scoring.read("scores.csv"))) == len(rater.seen) == 4


@pytest.mark.parametrize("absent", ["", " \xa0", "-", "N/A"])
def test_an_absent_pupils_row_counts_in_no_figure(client, absent):
    table = [
        ["name", "essay", "mark", "set"],
        ["Ana", "Worth 4.", 4, "a"],
        ["Ben", absent, 0, "a"],
        ["Cy", "2", 2, "a"],
    ]
    found = score(client, table, text=1, human=2, group=3).context["found"]
    assert (found["mean"], found["groups"][0]["mean"], found["zeros"], found["empty"]) == (
        3,
        3,
        0,
        1,
    )
    assert (
        sum(bar["essays"] for bar in found["distribution"]) == found["agreement"]["score"]["n"] == 2
    )


@pytest.mark.parametrize("save", [as_xlsx, lambda rows: as_csv(rows, ";")], ids=["workbook", "csv"])
def test_the_teachers_numbers_are_numbers_in_excel_and_codes_stay_as_typed(client, save):
    table = [
        ["id", "essay", "mark", "change", "words"],
        ["007", "Worth 4.", 3.5, -1, "1,250"],
        ["110", "Worth 2.", "2,5", "absent", 310],
        ["111", "Worth 3.", 4, "=1+1", ""],
    ]
    page = client.post(upload(client, save(table)).request["PATH_INFO"], {"text": 1}, follow=True)
    book = load_workbook(
        BytesIO(client.get(page.request["PATH_INFO"] + "files/scores.xlsx").content)
    )
    ids, _, marks, changes, words, scores, *_ = zip(
        *book.active.iter_rows(2, values_only=True), strict=True
    )
    assert (ids, marks, scores) == (("007", "110", "111"), (3.5, 2.5, 4), (4, 2, 3))
    assert (changes[:2], words) == ((-1, "absent"), ("1,250", 310, None))
    assert book.active["D4"].data_type != "f"


def test_the_scale_is_stated_before_scoring(client, rater, monkeypatch):
    monkeypatch.setattr(rater.about, "highest", 9.0)
    assert (
        "from 1 to 9" in client.get("/essays/").text
        and "from 1 to 9" in upload(client, as_csv(CLASS)).text
    )


def test_the_chosen_columns_are_offered_again_and_by_name_for_the_next_table(client):
    def offered(table):
        return [field.value() for field in upload(client, as_csv(table)).context["form"]]

    score(client, CLASS, text=1, names=0, human=2, group=3, task="Why walk?")
    assert offered(CLASS) == [1, 0, 2, 3, None, "Why walk?"]
    assert offered([["Teacher", "ID", "Essay"], ["3", "1", "We walk."]]) == [
        2,
        1,
        0,
        None,
        None,
        None,
    ]
