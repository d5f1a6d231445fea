"""Tables of essays, as learning platforms and teachers save them."""

from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.support.essays_kit import upload
from tests.support.marking_kit import rows_of, use_stand_in
from tests.support.workbook_kit import workbook
from tutor.lib import sheets
from tutor.lib.spreadsheets import csv_cell
from tutor.marking import jobs as marking_jobs
from tutor.marking.essays import read_essays

FILES = Path(__file__).parents[2] / "data" / "files"


@pytest.fixture(autouse=True)
def rater(monkeypatch):
    return use_stand_in(monkeypatch)


def assess(name, folder):
    options = ["--text-column", "essay", "--out", folder / "out.csv"]
    call_command("assess", FILES / name, *options, stdout=StringIO(), stderr=(errors := StringIO()))
    return rows_of((folder / "out.csv").read_bytes()), errors.getvalue()


def test_each_essay_of_an_unquoted_file_keeps_its_own_mark(tmp_path):
    rows, _ = assess("essays_unquoted.tsv", tmp_path)
    assert [row["mark"] for row in rows] == ["3", "4", "2", "5"]
    assert rows[0]["essay"] == '"Never give up, my mother says. I agree with her.'


def test_only_the_text_of_html_is_scored_and_that_is_said(tmp_path):
    assert read_essays((FILES / "essays_html.csv").read_bytes(), "essay").texts == [
        "I like school.\n\nIt's fun too."
    ]
    assert (
        "Rows with HTML, of which only the text was read: 2."
        in assess("essays_html.csv", tmp_path)[1]
    )


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (
            "<div dir='ltr'>I <b>like</b>\n it.<br/>Dear <NAME>: 1<2</div><!-- x -->",
            "I like it.\nDear <NAME>: 1<2",
        ),
        ("<style>p {}</style><p>I <s>goed</s> went<o:p></o:p></p>", "I went"),
        ("One <em>line</em>.\nTwo.", "One line.\nTwo."),
        ("It&#39;s R&D &amp; fun&not", "It's R&D & fun&not"),
        ("Use the <p> tag if a<b or b>c.  I <3 it.", "Use the <p> tag if a<b or b>c.  I <3 it."),
    ],
)
def test_markup_goes_and_what_only_looks_like_it_stays(cell, text):
    assert read_essays(f'id,essay\n1,"{csv_cell(cell)}"\n'.encode(), "essay").texts == [text]


@pytest.mark.django_db
@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_reading_stops_at_the_limit_of_rows(client, researcher, monkeypatch, kind):
    read, step = [], "unguard" if kind == "csv" else "_cell"
    monkeypatch.setattr(marking_jobs, "MOST_ESSAYS", 10)
    monkeypatch.setattr(sheets, step, lambda cell: read.append(cell) or cell)
    rows = [["id", "essay"], *([f"s{number}", "Hello."] for number in range(1000))]
    client.force_login(researcher)
    page = upload(
        client, "\n".join(map(",".join, rows)).encode() if kind == "csv" else workbook(essays=rows)
    )
    assert "more than 10 rows, which is the limit" in page.text
    assert "s200" in read and "s300" not in read


@pytest.mark.django_db
@pytest.mark.sqlite_is_enough
def test_the_pages_say_what_was_left_out(client, researcher):
    client.force_login(researcher)
    columns = upload(
        client, b"Class 5B\nid,essay\n1,<p>I like my school.</p>\n2,We walk to school.\n"
    )
    scores = client.post(columns.request["PATH_INFO"], {"text": 1}, follow=True)
    assert "Rows above the header" in columns.text and "Rows with HTML" in scores.text
