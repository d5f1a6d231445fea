"""Answers from elsewhere: the reader and the upload page."""

import csv
import io
import re

import pandas as pd
import pytest
from django.urls import reverse

from survey.analysis.reading import UnknownChoices, read_answers
from survey.analysis.summary import analyze_table
from survey.results import carried
from tests.support.answers_kit import upload
from tutor.lib.spreadsheets import to_xlsx
from tutor.lib.tables import BadTable

LONG = """\
participant,task,question,choice
ann,essay,Q3,metacrit
ann,essay,Q6,tie
ann,story,Q3,metacrit
bo,essay,Q3,zero-shot
bo,essay,Q6,multi-agent
bo,story,Q3,multi-agent
bo,story,Q6,metacrit
"""
QUALTRICS = """\
Status,IPAddress,ResponseId,RecipientEmail,Q1,1_Q3,1_Q6,2_Q3,2_Q6,Q26
Response Type,IP Address,Response ID,Recipient Email,Level?,\
essay - Best?,essay - Easy?,story - Best?,story - Easy?,Q26
"{""ImportId"":""status""}",,,,,"{""ImportId"":""1_QID3""}",,,,
Survey Preview,,R_0,,Other,Blue,Blue,Blue,Blue,
IP Address,192.0.2.1,R_1,ann@example.org,Master's,Red,No difference,Red,,"Fun, I am Ann"
IP Address,192.0.2.2,R_2,bo@example.org,Other,Blue,Green,green,Red,
"""
FORMS = """\
Timestamp,Email Address,Q3. Best?,Q6. Clear?,Q3. Best?,Q6. Clear?,Q26. More?
10:01,ann@example.org,Red,No difference,Red,,Fun
10:02,bo@example.org,Blue,Green,Green,Red,
"""
CHOICES = {"Red": "metacrit", "Green": "multi-agent", "Blue": "zero-shot"}
SAME = {
    "Qualtrics": QUALTRICS,
    "older Qualtrics": re.sub(r".*ImportId.*\n", "", QUALTRICS),
    "spaces in the names": QUALTRICS.replace("_Q", " Q"),
    "a control character in a comment": QUALTRICS.replace("Fun", "F\0un"),
    "Google Forms": FORMS,
    "a form's row pasted twice": FORMS + FORMS.splitlines()[-1],
    "an exact duplicate": LONG + "bo,story,Q6,metacrit\n",
    "other spellings": (
        LONG.replace("ann,essay,Q3,metacrit", "Ann, Ｅssay. ,q03,MetaCrit").replace("o-s", "o s")
    ),
    "unscored questions": (
        LONG + "ann,,Q1,Master's\nann,essay,Q23,tie\nbo,essay,Q26,=I liked it\nbo,essay,Q4,NA\n"
    ),
}


def results(data):
    return analyze_table(read_answers(data, CHOICES))


@pytest.mark.parametrize("kind", SAME)
def test_each_kind_of_file_gives_the_clean_files_result_as_csv_and_as_xlsx(kind):
    header, *rows = csv.reader(io.StringIO(SAME[kind]))
    clean = results(LONG.encode())
    assert clean["aspects"]["critical_thinking"]["preference"] == {
        "metacrit": 50,
        "multi-agent": 25,
        "zero-shot": 25,
    }
    assert (
        results(SAME[kind].encode())
        == results(to_xlsx({"Sheet1": pd.DataFrame(rows, columns=header)}))
        == clean
    )


def test_unknown_labels_come_with_their_first_rows():
    with pytest.raises(UnknownChoices, match=r"“Red” \(row 5\)") as raised:
        read_answers(QUALTRICS.encode(), None)
    assert raised.value.labels == {"Red": 5, "Blue": 6, "Green": 6}


def test_a_label_can_mean_no_answer():
    assert len(read_answers(FORMS.encode(), CHOICES | {"Red": "skip"})) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LONG + "bo,story,Q6,tie\n", "Row 9 conflicts with row 8"),
        (LONG + ",story,Q4,tie\n", "Row 9 has an answer but no participant"),
        (LONG.replace("participant", "x"), "no column called “participant”"),
        (LONG.replace("Q", "item"), "no answer to a scored question"),
        ("participant,question,condition,value\na,Q3,metacrit,7\n", "Row 2 has the rating “7”"),
        ("Q3,Q4,Q3\ntie,tie,tie\n", "Q4 has fewer columns"),
        ("Q3,Q4,Q3,Q5,Q4,Q5\ntie,tie,tie,tie,tie,tie\n", "out of order"),
        ("Q3.1,Q3.2\ntie,tie\n", "numbered by block"),
    ],
)
def test_what_cannot_be_counted_is_refused_with_the_cause(text, cause):
    with pytest.raises(BadTable, match=cause):
        read_answers(text.encode(), None)


def test_ratings_are_read_as_numbers():
    text = b"Participant;Question;Condition;Value\na;Q3;Red;4,0\na;Q4;Red;5 - Agree\n"
    answers = read_answers(text, CHOICES)
    assert answers[["condition", "value"]].to_numpy().tolist() == [["metacrit", 4], ["metacrit", 5]]


def test_a_files_own_aspect_can_score_any_question():
    text = b"participant,task,question,choice,aspect\na,t,Q1,tie,trust\na,t,Q3,I liked it,\n"
    assert list(read_answers(text, None).question) == ["Q1"]


def test_the_page_asks_what_labels_mean_without_needing_the_file_again(client, researcher):
    client.force_login(researcher)
    asked = upload(client, QUALTRICS).context
    assert not re.search(r"example|192\.0|R_1|Ann|Master", repr(carried.unpack(asked["answers"])))
    meanings = {
        f"meaning-{place}": CHOICES[one["label"]] for place, one in enumerate(asked["asked"])
    }
    page = client.post(
        reverse("survey:upload"), {"answers": asked["answers"], **meanings}, follow=True
    )
    assert page.context["found"] == results(LONG.encode())
    assert "Critical Thinking" in page.text
    assert page.text.count('<img src="data:image/svg+xml') == 2


@pytest.mark.sqlite_is_enough
def test_the_page_shows_ratings(client, researcher):
    client.force_login(researcher)
    page = upload(
        client, "participant,question,condition,value\na,Q3,metacrit,4\nb,Q3,zero-shot,1\n"
    )
    assert "Mean rating by aspect" in page.text


def test_the_page_shows_a_fault_as_text(client, researcher):
    client.force_login(researcher)
    page = upload(client, "<script>,b\n")
    assert (page.status_code, "It begins: &lt;script&gt;" in page.text) == (400, True)
    assert (
        "choose the file again"
        in client.post(reverse("survey:upload"), {"answers": "altered"}, follow=True).text
    )


def test_only_a_researcher_can_upload(client, owner):
    assert upload(client, LONG).request["PATH_INFO"] == reverse("account_login")
    client.force_login(owner)
    assert upload(client, LONG).status_code == 403
