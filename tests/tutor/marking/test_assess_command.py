import json
import os
import subprocess
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from tests.support.fake_endpoint import Raw, error
from tests.support.marking_kit import CLASS, SAVED_AS, as_csv, rows_of, use_stand_in
from tests.support.pipeline_kit import ESSAY
from tests.support.site import MANAGE, wait_for
from tutor.language.scorer import ScorerError, encoder
from tutor.lib.tables import read_table

NAMES = ["Maria", "Peter", "Sarah", "David"]
ESSAYS = [["essay"], *([ESSAY.replace("Ana", name)] for name in NAMES)]


@pytest.fixture
def rater(monkeypatch):
    return use_stand_in(monkeypatch)


@pytest.fixture
def assess(tmp_path, monkeypatch):
    """Returns the report and the rows that were written."""
    monkeypatch.chdir(tmp_path)

    def run(table, *args):
        Path("in.csv").write_bytes(table if isinstance(table, bytes) else as_csv(table))
        out, usual = StringIO(), ["in.csv", "--text-column", "essay", "--out", "out.csv", "--json"]
        call_command("assess", *usual, *args, stdout=out, stderr=StringIO())
        return json.loads(out.getvalue()), rows_of(Path("out.csv").read_bytes())

    return run


def marking(score):
    return {"evidence": [], "strength": "Clear.", "weakness": "Short.", "score": score}


def test_every_row_and_column_is_kept_in_order_with_unrounded_scores_and_ranges(rater, assess):
    found, rows = assess(CLASS)
    assert [list(row.values())[:4] for row in rows] == CLASS[1:]
    assert [name for name in rows[0] if name.startswith("score")] == [
        "score",
        "score_cohesion",
        "score_grammar",
    ]
    assert [float(row["score"]) for row in rows] == [3.25, 2.1, 0, 4.4]
    assert [rows[0][name] for name in ("low", "high", "low_grammar", "high_grammar")] == [
        "2.75",
        "3.75",
    ] * 2
    assert rows[2]["reason"] == "The text is blank."
    assert {bar["score"]: bar["essays"] for bar in found["distribution"] if bar["essays"]} == {
        2: 1,
        3.5: 1,
        4.5: 1,
    }
    assert (found["mean"], found["empty"]) == (pytest.approx(3.25), 1)
    assert (found["agreement"], found["plot"]) == (None, None)


def test_a_row_that_cannot_be_scored_gets_its_reason_and_stops_nothing(rater, assess):
    found, rows = assess([["essay"], ["crash"], ["a " * 100_001], [""], ["Worth 4."], ["essay"]])
    assert [row["score"] for row in rows] == ["", "", "0.0", "4.0", "3.0"]
    assert "limit is 200,000" in rows[1]["reason"] and len(rows[1]["essay"]) == 200_001
    assert [one["row"] for one in found["not_scored"]] == [2, 3]


def test_a_column_whose_name_is_needed_is_kept_under_another(rater, assess):
    table = [["essay", "score", "input_score", "Score"], ["Worth 4.", "2", "x", "y"]]
    found, [row] = assess(table, "--human-column", "score")
    assert [row[name] for name in ("score", "input_input_score", "input_score", "Score")] == [
        "4.0",
        "2",
        "x",
        "y",
    ]
    assert found["agreement"]["score"]["bias"]["value"] == 2
    assert "input_input_score" in found["warnings"][0]


def test_text_is_guarded_against_formulas_and_numbers_are_not(rater, assess):
    _, [row] = assess([["essay", "a", "b", "c"], ["=1+1", "-0.2", "-1e-3", "-0,5"]])
    assert list(row.values())[:4] == ["'=1+1", "-0.2", "-1e-3", "-0,5"]


@pytest.mark.parametrize("form", [*SAVED_AS, "header"])
def test_a_table_as_people_save_it_gives_the_clean_files_result(rater, assess, form):
    data = (
        SAVED_AS[form]()
        if form in SAVED_AS
        else as_csv([["ID", " Essay ", "TEACHER", "Language"], *CLASS[1:]])
    )
    found, _ = assess(data, "--group-column", "language")
    assert [text for text, _ in rater.seen] == [row[1] for row in CLASS[1:]]
    assert found == assess(CLASS, "--group-column", "language")[0]


def test_a_single_column_may_have_commas_without_quotes(rater, assess):
    _, rows = assess(b"essay\nWorth 2, or so.\n\nWorth 4; no less.\n")
    assert [(row["essay"], row["score"]) for row in rows] == [
        ("Worth 2, or so.", "2.0"),
        ("Worth 4; no less.", "4.0"),
    ]


def test_the_task_comes_from_an_option_or_a_column_and_the_output_can_be_a_workbook(rater, assess):
    assess([["essay", "prompt"], ["One.", "Why?"]], "--task-column", "Prompt")
    assess([["essay"], ["Two."]], "--task", "How?", "--out", "out.xlsx")
    assert rater.seen == [("One.", "Why?"), ("Two.", "How?")]
    assert read_table(Path("out.xlsx").read_bytes(), ["score"]).rows[0].cells[:2] == ["Two.", "3"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--out", "./in.csv"], "never overwritten"),
        (["--out", "."], "must name a file"),
        (["--out", "in.csv/out.csv"], "cannot be written"),
        (["--text-column", "text"], "id, essay, teacher"),
        (["--human-column", "mark"], "no column “mark”"),
        (["--rubric", "email"], "needs --rater model"),
    ],
)
def test_bad_options_are_refused_before_any_work(rater, assess, args, cause):
    with pytest.raises(CommandError, match=cause):
        assess(CLASS, *args)
    assert not rater.seen and Path("in.csv").read_bytes() == as_csv(CLASS)


def test_agreement_counts_unused_scores_and_comes_with_a_plot(rater, assess):
    total = ["", 2.5]
    table = [["essay", "mark"], *zip([1, 2, 5, 5], [2, 1, 2, 5], strict=True), total]
    found, _ = assess(table, "--human-column", "mark")
    figures = [
        found["agreement"]["score"][name]["value"]
        for name in ("kappa", "exact", "adjacent", "rmse", "bias")
    ]
    assert figures == pytest.approx([13 / 24, 0.25, 0.75, 2.75**0.5, 0.75])
    assert found["agreement"]["step"] == 1
    assert Path(found["plot"]).read_bytes().startswith(b"\x89PNG")


def test_halves_round_up_and_adjacent_is_one_step_of_the_human_scale(rater, assess):
    table = [
        ["essay", "cohesion", "Grammar"],
        [2.25, "2,5", 2.5],
        [3.1, 3.5, 3.5],
        [4, 3, 3],
        [4, "n/a", 4],
    ]
    agreement = assess(table)[0]["agreement"]
    assert agreement["human"] == "the mean of the traits"
    assert [agreement["score"][name]["value"] for name in ("exact", "adjacent")] == pytest.approx(
        [1 / 3, 2 / 3]
    )
    assert [figures["n"] for figures in agreement["traits"].values()] == [3, 4]


def test_bias_by_group_has_its_count_and_students_interval(rater, assess):
    table = [
        ["essay", "mark", "L1"],
        [4, 3, "Thai"],
        [4, 2, "thai"],
        [4, 1, "Thai"],
        [2, 3, ""],
        [3, "absent", "Urdu"],
    ]
    found, _ = assess(table, "--human-column", "mark", "--group-column", "L1")
    thai, unknown, urdu = found["groups"]
    assert (thai["group"], thai["n"], thai["bias"]["value"]) == ("Thai", 3, 2)
    assert thai["bias"]["interval"] == pytest.approx([-0.4841, 4.4841], abs=1e-4)
    assert (unknown["bias"]["value"], unknown["bias"]["interval"]) == (-1, None)
    assert urdu["bias"]["value"] is None and urdu["bias"]["reason"]
    assert "row 6 (“absent”)" in found["warnings"][0]


@pytest.mark.parametrize(
    ("marks", "n", "reason"), [([3, 3, 3], 3, "same one"), ([24, 4, 19], 0, "Nothing")]
)
def test_an_undefined_kappa_is_null_with_a_reason(rater, assess, marks, n, reason):
    found, _ = assess(
        [["essay", "mark"], *(["3", mark] for mark in marks)], "--human-column", "mark"
    )
    score = found["agreement"]["score"]
    assert (score["n"], score["kappa"]["value"]) == (n, None) and reason in score["kappa"]["reason"]


def test_the_model_is_asked_again_only_for_rows_that_failed(fake, assess):
    fake.answers["assess"] = lambda body: error(401) if "Peter" in str(body) else marking(4)
    _, rows = assess([*ESSAYS, [""], ESSAYS[1]], "--rater", "model")
    assert [row["score"] for row in rows] == ["4.0", "", "4.0", "4.0", "0.0", "4.0"]
    assert all(row["reason"] for row in rows) and len(fake.requests) == 4
    fake.answers["assess"] = marking(2)
    assert [row["score"] for row in assess(ESSAYS, "--rater", "model")[1]] == [
        "4.0",
        "2.0",
        "4.0",
        "4.0",
    ]
    assert len(fake.requests) == 5


def test_a_saved_score_serves_no_other_text_task_rubric_or_model(fake, assess, monkeypatch):
    def calls(table, *args):
        fake.requests.clear()
        assess(table, "--rater", "model", *args)
        return len(fake.requests)

    one = ESSAYS[:2]
    assert [calls(one), calls(one), calls(ESSAYS[:3])] == [1, 0, 1]
    assert [calls(one, "--task", "Why?"), calls(one, "--rubric", "email")] == [1, 1]
    monkeypatch.setenv("TUTOR_MODEL", "another")
    assert calls(one) == 1


def test_a_model_that_scores_nothing_is_a_failure(fake, assess):
    fake.fail("assess", 401)
    with pytest.raises(CommandError, match="scored no essay"):
        assess(ESSAYS, "--rater", "model")


@pytest.mark.system
def test_calls_run_side_by_side_and_a_killed_run_goes_on_from_where_it_was(fake, assess):
    fake.queue("assess", marking(5), marking(5))
    Path("in.csv").write_bytes(as_csv(ESSAYS))
    fake.answers["assess"], saved = Raw([60]), Path("out.saved.jsonl")
    command = ["assess", "in.csv", "--text-column", "essay", "--rater", "model", "--out", "out.csv"]
    with subprocess.Popen([*MANAGE, *command]) as run:
        try:
            wait_for(
                lambda: (
                    len(fake.requests) == 4
                    and saved.exists()
                    and saved.read_text().count("key") == 2
                ),
                60,
            )
        finally:
            run.kill()
    saved.write_text(saved.read_text() + '\n{"key": "cut o')
    fake.reset()
    _, rows = assess(ESSAYS, "--rater", "model")
    assert sorted(row["score"] for row in rows) == ["1.0", "1.0", "5.0", "5.0"]
    assert len(fake.requests) == 2


@pytest.mark.system
def test_the_shipped_scorer_needs_no_model_and_no_database(tmp_path):
    try:
        encoder.fetch()
    except ScorerError as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))
    (tmp_path / "in.csv").write_bytes(as_csv([["essay", "mark"], [ESSAY, 3], ["", 0]]))
    command = [
        *MANAGE,
        "assess",
        "in.csv",
        "--text-column",
        "essay",
        "--human-column",
        "mark",
        "--out",
        "out.csv",
    ]
    env = os.environ | {
        "TUTOR_DATA_DIR": str(tmp_path),
        "TUTOR_SCORER": "",
        "PYTHONIOENCODING": "cp1252",
    }
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="cp1252")
    assert done.returncode == 0, done.stderr
    essay, blank = rows_of((tmp_path / "out.csv").read_bytes())
    assert (
        1
        <= float(essay["low_syntax"])
        < float(essay["score_syntax"])
        < float(essay["high_syntax"])
        <= 5
    )
    assert float(blank["score"]) == 0 and blank["reason"]
    assert "2 of 2 essays" in done.stderr and "RMSE" in done.stdout
    assert not list(tmp_path.glob("*.sqlite3"))
