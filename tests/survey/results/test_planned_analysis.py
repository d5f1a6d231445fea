"""The planned analysis, on the dashboard and in the export."""

from statistics import fmean

import pyreadstat
import pytest
from django.db.models import Avg

from survey.demo.simulating import simulate
from survey.models import Answer
from survey.personal.erasure import withdraw
from survey.studies import closing
from tests.support.arms_kit import arm, design_with
from tests.support.designer import url
from tests.support.results_kit import changed
from tests.support.study_kit import Export, dashboard, signed_in  # noqa: F401

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("signed_in")]
SAME = ("value", "interval", "n")


@pytest.mark.parametrize("layout", ["within", "between"])
def test_the_papers_study_keeps_its_contrast_and_its_exclusions(client, researcher, layout):
    study = simulate(15, layout, owner=researcher)
    Answer.objects.filter(question="R2", task="analytical", value=3).delete()
    late = study.participants.exclude(finished_at=None).first()
    changed(late, finished_at=None)
    closing.keep_sample(study)
    late.answers.filter(question="R1").update(value=1)
    shown = [dashboard(client, study, query) for query in ("", "?exclusions=off")]
    for results in shown:
        planned = results["analysis"]["primary"]
        assert [planned[key] for key in SAME] == [results["primary"][key] for key in SAME]
        assert planned["test"]["p_holm"] == results["primary"]["test"]["p"]
    assert shown[0]["primary"]["n"] < shown[1]["primary"]["n"]


def test_a_study_of_its_own_keeps_everyone_and_has_one_primary_result(client, researcher, tmp_path):
    design = design_with([arm("A"), arm("items"), arm("C", "zero-shot")], "between")
    design.plan.outcome, design.plan.contrast = "aspect:critical_thinking", "a minus c"
    design.plan.exclusions.min_minutes = 3
    study = simulate(18, design=design, owner=researcher)
    hasty, pilot, gone = study.participants.filter(arm="A").exclude(finished_at=None)[:3]
    changed(hasty, active_seconds=1)
    changed(pilot, pilot=True)
    withdraw(gone)

    answers = Answer.objects.filter(question="Q3", participant__pilot=False)
    a, c = (list(answers.filter(condition=name).values_list("value", flat=True)) for name in "AC")
    results, export = dashboard(client, study), Export(client, study)
    analysis = results["analysis"]
    assert results["primary"]["value"] == pytest.approx(sum(a) / len(a) - sum(c) / len(c))
    assert results["primary"] == export.json("results.json")["primary"]
    assert analysis == dashboard(client, study, "?exclusions=off")["analysis"]
    assert analysis["with_exclusions"]["n"] < analysis["primary"]["n"] == len(a) + len(c)
    counts = analysis["arms"]["A"]
    assert (counts["assigned"], counts["dropped_out"]) == (5, 5 - len(a)) and counts["withdrawn"]

    page = client.get(url("results", study)).text
    assert f"{abs(results['primary']['value']):.3f}</b>" in page and "Other outcomes" in page
    assert page.count('This is <a href="#primary">') == 1  # in the place of that aspect's own tests
    assert "“A” minus “C”" in export.text("methods.txt")
    assert "A $-$ C" in export.text("results.tex")
    rows = export.table("outcomes.csv")
    assert rows.participant.nunique() == 17 and pilot.pseudonym not in set(rows.participant)
    assert list(rows.value[rows.participant == gone.pseudonym]) == [""]
    assert set(rows.task) == {"", "analytical/1", "analytical/2", "analytical/3"}
    (tmp_path / "outcomes.sav").write_bytes(export.files["outcomes.sav"])
    read, about = pyreadstat.read_sav(tmp_path / "outcomes.sav")
    assert len(read) == len(rows)
    assert about.variable_value_labels["outcome"][1] == "Agreement on Critical Thinking (1 to 5)"


def test_a_panel_that_the_design_has_no_data_for_is_left_out(client, researcher):
    design = design_with([arm("Alone", "none"), arm("Tutor")])
    design.plan.outcome = "rating"
    study = simulate(4, design=design, owner=researcher)
    page = client.get(url("results", study)).text
    assert "There is no estimate. Nobody in &quot;Alone&quot; has a value." in page
    assert 'id="aspects"' not in page and 'id="comments"' not in page


def test_the_rating_of_a_tutor_shows_though_each_contrast_has_the_control(client, researcher):
    design = design_with([arm("Alone", "none"), arm("Tutor")], "between")
    design.plan.outcome = "words"
    study = simulate(8, design=design, owner=researcher)
    rated = Answer.objects.filter(question__in=design.plan.primary_outcome)
    own_means = [mean for _, mean in rated.values_list("participant").annotate(Avg("value"))]
    means = client.get(url("results", study)).text.split("Each arm’s mean")[1]
    row = means.split("Rating of the tutor (1 to 5)")[1].split("</tbody>")[0]
    assert f">{fmean(own_means):.2f}<" in row and "Alone" not in row
