"""Every row and column of a file of answers is counted, or named as left out."""

import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from survey.analysis.reading import read_answers
from tests.support.answers_kit import upload
from tutor.lib.tables import BadTable

FILES = Path(__file__).parents[2] / "data" / "files"
CODES = ["--choice", "1=zero-shot", "--choice", "2=multi-agent", "--choice", "3=metacrit"]


@pytest.fixture
def analyze(tmp_path):
    """Returns the JSON and standard error."""

    def run(source, *options):
        if isinstance(source, str):
            (path := tmp_path / "answers.csv").write_text(source, encoding="utf-8")
            source = path
        call_command(
            "analyze",
            source,
            "--json",
            *options,
            stdout=(out := StringIO()),
            stderr=(err := StringIO()),
        )
        return json.loads(out.getvalue()), err.getvalue()

    return run


def rows(text, choices=None):
    return read_answers(text.encode(), choices).drop(columns="participant").to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "options", "participants", "answers", "said"),
    [
        ("matrix_columns", [], 4, 16, ""),
        ("forms_grid", [], 4, 16, ""),
        ("numeric_with_condition", CODES, 6, 18, ""),
        ("legacy_preview", [], 4, 8, "Previews, tests and spam, left out: 1 row (row 3)."),
        ("forms_pasted_twice", [], 4, 8, "Copies of an earlier row, left out: 1 row (row 6)."),
        ("german_labels", [], 4, 8, ""),
    ],
)
def test_an_export_is_counted_whole(analyze, name, options, participants, answers, said):
    found, errors = analyze(FILES / f"survey_{name}.csv", *options)
    assert (found["participants"], found["answers"], " ".join(found["notices"])) == (
        participants,
        answers,
        said,
    )
    assert sum(aspect["votes"] for aspect in found["aspects"].values()) == answers
    assert said in errors and (said or not errors)


def test_numbers_that_may_be_codes_are_not_averaged_in_silence(analyze):
    file = FILES / "survey_numeric_with_condition.csv"
    assert "If they are codes for tutors" in analyze(file)[1]
    with pytest.raises(CommandError, match="Unknown choice: “3”"):
        analyze(file, *CODES[:4])


def test_codes_for_the_rows_tutor_leave_the_ratings_alone():
    text = "condition,Q3,Q4\n1,5,1\n2,2,4\n"
    found = rows(text, {"1": "zero-shot", "2": "metacrit"})
    assert [row[2:] for row in found] == [
        ["zero-shot", 5],
        ["zero-shot", 1],
        ["metacrit", 2],
        ["metacrit", 4],
    ]


def test_spam_is_left_out_and_unfinished_responses_are_named(analyze):
    statuses = [(0, 1), (12, 1), (4, 0), ("Imported Spam", 1), (17, 1), (16, "False")]
    lines = [
        f"R_{n},{status},{finished},tie,metacrit\n" for n, (status, finished) in enumerate(statuses)
    ]
    found, errors = analyze("ResponseId,Status,Finished,Q3,Q4\n" + "".join(lines) + "R_9,0,1,,\n")
    assert found["participants"] == 3
    assert "spam, left out: 3 rows (rows 3, 5, 6)." in errors
    assert "Unfinished responses, whose answers are counted: 2 rows (rows 4, 7)." in errors
    assert "No answer, so left out: 1 row (row 8)." in errors


def test_a_forms_own_question_about_status_drops_nobody():
    assert len(rows("Status,Q3,Q4\n1,tie,tie\n2,tie,tie\n")) == 4


@pytest.mark.parametrize(
    "time", ["2026/04/01 上午9:00:00", "1.4.2026 klo 9.00.00", "4/1/26", "46113.375"]
)
def test_a_row_pasted_twice_counts_once_in_any_language(time):
    assert len(rows("时间戳记,Q3,Q4\n" + f"{time},tie,metacrit\n" * 2 + "A note below\n")) == 2
    assert len(rows("Q3,Q4\n" + "tie,metacrit\n" * 2)) == 4


def test_a_second_header_in_another_language_needs_no_third():
    assert (
        len(
            rows(
                "StartDate,Q3,Q4\nDate de début,Le meilleur.,Le plus "
                "clair.\n2026-04-01,tie,metacrit\n"
            )
        )
        == 2
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Q3_1,Q3_2,Q4_1,Q4_2\ntie,metacrit,tie,\n", [["1", "Q3"], ["2", "Q3"], ["1", "Q4"]]),
        ("Q3(1),Q4(1),Q3(2),Q4(2)\ntie,metacrit,tie,\n", [["1", "Q3"], ["1", "Q4"], ["2", "Q3"]]),
        ("Q5. Better? [Q6. Taught],Q5. Better? [Q7. Asked]\ntie,tie\n", [["1", "Q6"], ["1", "Q7"]]),
        (
            "StartDate,Q5_1,Q5_2\nStart Date,Best? - Q6. Taught,Best? - Q7. Asked\n1,tie,tie\n",
            [["1", "Q6"], ["1", "Q7"]],
        ),
    ],
)
def test_the_rows_of_a_matrix_are_tasks_or_questions(text, expected):
    assert [row[:2] for row in rows(text)] == expected


UNREAD = "Email,Q3,Q4,Q5_1,Q5_2,<b>Best?,Q23\na@example.org,Red,tie,tie,Red,Red,tie\n"


def test_an_unread_column_of_choices_is_named_on_standard_error(analyze):
    found, errors = analyze(UNREAD, "--choice", "Red=metacrit")
    assert found["answers"] == 2
    assert "may hold answers, but were not read: “Q5_1”, “Q5_2”, “<b>Best?”." in errors
    assert (
        "not scored were left out: Q23." in errors
        and "Other columns that were not read: “Email”." in errors
    )


@pytest.mark.sqlite_is_enough
def test_the_page_names_it_too_after_asking_about_labels(client, researcher):
    client.force_login(researcher)
    answers = upload(client, UNREAD).context["answers"]
    page = client.post(
        reverse("survey:upload"), {"answers": answers, "meaning-0": "metacrit"}, follow=True
    )
    assert "“Q5_1”, “Q5_2”, “&lt;b&gt;Best?”" in page.text and "“Email”" in page.text


@pytest.mark.parametrize(
    "text",
    [
        "Timestamp,Condition,Q3. I thought,Q4. I saw\n9:00,metacrit,Agree,Strongly Disagree\n",
        "Which tutor did you use?,Q3,Q4\nmetacrit,Somewhat agree,Strongly disagree\n",
        (
            "Q3. I thought [metacrit],Q3. I thought [zero-shot],Q4. I saw [metacrit],Q4. I saw "
            "[zero-shot]\nAgree,,1,\n"
        ),
        "participant,question,condition,value\na,Q3,metacrit,Agree\na,Q4,metacrit,Not at all (1)\n",
        "tutor,Q3,Q4\nmetacrit,Stimme zu,1\n",
    ],
)
def test_words_of_agreement_are_ratings(text):
    assert [row[1:] for row in rows(text, {"Stimme zu": "4"})] == [
        ["Q3", "metacrit", 4],
        ["Q4", "metacrit", 1],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Q3,Q4\nAgree,Disagree\n", "Row 2 has the rating “Agree”, but does not say which tutor"),
        ("condition,Q3,Q4\nmetacrit,Agree,Somewhat agree\n", "more than five steps"),
    ],
)
def test_ratings_that_cannot_be_placed_are_refused(text, cause):
    with pytest.raises(BadTable, match=cause):
        rows(text)


def test_ratings_among_choices_and_repeated_answers_are_named(analyze):
    _, errors = analyze(
        "participant,question,choice,condition,value\na,Q3,tie,,\na,Q3,tie,,\na,Q4,,metacrit,4\n"
    )
    assert "The ratings were left out: Q4." in errors and "count once: 1 row (row 3)." in errors
