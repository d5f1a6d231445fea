import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from survey.analysis import preference
from survey.analysis.simulation import simulate_answers, simulate_ratings

ANSWERS = simulate_answers(10)


@pytest.fixture
def analyze(tmp_path):
    def run(table, *options):
        table.to_csv(tmp_path / "answers.csv", index=False)
        call_command("analyze", tmp_path / "answers.csv", *options, stdout=(out := StringIO()))
        return out.getvalue()

    return run


def test_the_json_holds_the_librarys_numbers(analyze):
    found = json.loads(analyze(ANSWERS, "--json", "--seed", "3"))
    assert found["aspects"] == preference.analyze(ANSWERS, seed=3)["aspects"]


def test_the_text_gives_the_rates_and_says_who_the_raters_are(analyze):
    text, rate = (
        analyze(ANSWERS),
        preference.analyze(ANSWERS)["aspects"]["intelligence"]["preference"]["metacrit"],
    )
    assert f"{rate:.1f} [" in text
    assert "The two raters are the same participant" in text


def test_the_text_says_why_a_statistic_is_missing(analyze):
    assert "none. Every answer is a tie." in analyze(ANSWERS.assign(choice="tie"))


def test_an_unknown_choice_shows_the_option_that_names_it(analyze):
    renamed = ANSWERS.replace({"zero-shot": "System A"})
    with pytest.raises(CommandError, match="--choice 'System A=MEANING'"):
        analyze(renamed)
    assert analyze(renamed, "--choice", "System A=zero-shot") == analyze(ANSWERS)


def test_a_table_of_ratings_gets_means_and_the_primary_contrast(analyze):
    table = simulate_ratings(30, "between", effect=1.5, questions=["Q3", "Q4", "R1"])
    found = json.loads(analyze(table, "--json"))
    assert found["aspects"]["critical_thinking"]["welch_anova"]["p"] < 0.05
    assert found["primary_contrast"]["questions"] == ["R1"]
    assert "Cronbach's α" in analyze(table)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--choice", "System A"], "label and its meaning"),
        (["--choice", "A=tie", "--choice", "A=metacrit"], "two meanings"),
        (["--seed", "-1"], "0 or more"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(analyze, options, cause):
    with pytest.raises(CommandError, match=cause):
        analyze(ANSWERS, *options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"gone\.csv cannot be read"):
        call_command("analyze", tmp_path / "gone.csv")
