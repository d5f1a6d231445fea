"""The charts of outcomes, and the file for SPSS."""

from xml.etree import ElementTree

import pandas as pd
import pyreadstat

from survey.analysis.outcomes.figures import Stage, flow, over_time
from survey.analysis.outcomes.results import analyze_outcomes
from survey.analysis.outcomes.spss import outcomes_sav, to_sav
from tests.support import outcomes_kit as kit

COURSE = kit.COURSE_BY_CLASS.planned(
    labels={"score": "Essay score"}, wave_titles={"delayed": "Später, für $5"}
)


def opened(data, folder):
    (folder / "table.sav").write_bytes(data)
    return pyreadstat.read_sav(
        folder / "table.sav", apply_value_formats=True, formats_as_category=False
    )


def test_the_plot_over_time_has_each_arms_mean_in_each_wave():
    table = COURSE.table()
    chart = over_time(analyze_outcomes(table, COURSE.plan), COURSE.plan, "score", "Simulated")
    values = table.query("arm == 'tutor' and wave == 'delayed'")["value"]
    row = chart.table.iloc[4]
    assert (row["wave"], row["arm"], row["participants"]) == (
        "Später, für $5",
        "tutor",
        values.count(),
    )
    assert row["low"] < round(values.mean(), 10) == row["mean"] < row["high"]
    assert "Essay score by wave. Simulated" in ElementTree.fromstring(chart.svg()).itertext()
    assert over_time(analyze_outcomes(table[:0], COURSE.plan), COURSE.plan, "score") is None


def test_the_flow_chart_counts_everyone_from_invitation_to_analysis():
    table = COURSE.table()
    stages = [Stage("Invited", 230, {"Declined": 30, "Too young": 0}), Stage("Consented", 200)]
    chart = flow(analyze_outcomes(table, COURSE.plan), COURSE.plan, stages)
    control = table.query("arm == 'control'")
    measured = control.dropna(subset="value")
    assert list(chart.table.iloc[0]) == ["Invited", "", 230, "Declined: 30"]
    assert dict(chart.table.query("arm == 'control'")[["stage", "count"]].to_numpy()) == {
        "Classes assigned": 5,
        "Participants assigned": control["participant"].nunique(),
        **{
            f"Measured: {COURSE.plan.title_of(wave)}": n
            for wave, n in measured["wave"].value_counts().items()
        },
        "Analysed": measured.query("wave != 'pre-test'")["participant"].nunique(),
    }
    assert ElementTree.fromstring(chart.svg()).tag.endswith("svg")


def test_the_spss_file_has_the_outcomes_with_their_labels(tmp_path):
    table = COURSE.table().assign(simulated=True)
    read, about = opened(outcomes_sav(table, COURSE.plan), tmp_path)
    assert about.variable_value_labels["wave"] == {
        1: "pre-test",
        2: "post-test",
        3: "Später, für $5",
    }
    assert about.column_names_to_labels["outcome"] == "What was measured"
    assert list(read["arm"]) == list(table["arm"])
    assert read["value"].equals(table["value"])
    assert set(read["simulated"]) == {"Yes"}
    assert read["stratum"].isna().all()
    assert opened(outcomes_sav(table[:0], COURSE.plan), tmp_path)[0].empty


def test_names_and_labels_that_spss_would_refuse_are_made_to_fit(tmp_path):
    columns = ["by", "1st try", "Q1", "q1", "问题", "a" * 70, "a" * 71]
    table = pd.DataFrame([[1, 2.5, "=1+1", "你好", None, 1, 2]], columns=columns)
    read, about = opened(
        to_sav(table, {"by": "问" * 200}, {"by": {1: "é" * 99}}, "名" * 50), tmp_path
    )
    assert list(read.columns) == ["vby", "v1st_try", "Q1", "q1_2", "v", "a" * 64, "a" * 58 + "_2"]
    assert list(read.iloc[0, :4]) == ["é" * 58 + "…", 2.5, "=1+1", "你好"]
    assert about.column_labels[:2] == ["问" * 84 + "…", "1st try"]
