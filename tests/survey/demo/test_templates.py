"""The templates, in the browser and in `simulate`."""

import json
from io import StringIO

import pytest
from django.core import mail
from django.core.management import CommandError, call_command
from django.urls import reverse

from survey.analysis.outcomes.results import analyze_outcomes
from survey.demo.cohort import cohort_of
from survey.demo.population import Population
from survey.demo.simulating import demonstration, simulate
from survey.editing import plan_rules, rules
from survey.models import Study
from survey.results.outcome_table import outcome_table
from survey.results.outcomes import plan_of
from survey.results.tidy import tables_of
from survey.studies import study_file
from survey.studies.versions import create_study
from tests.support.designer import design_of, move, url
from tests.support.rubric_kit import table_of
from tests.support.study_kit import dashboard
from tests.support.template_kit import by_whole_class, drawn_table
from tutor.models.rubric import RubricVersion, store_rubric
from tutor.signals import minute_passed

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]


def simulated(*args):
    call_command("simulate", *map(str, args), "--json", stdout=(out := StringIO()))
    return json.loads(out.getvalue())


def stored_primary(study):
    plan = plan_of(study)
    table = outcome_table(study, tables_of(study), plan)
    return analyze_outcomes(table[table.outcome == plan.outcome], plan)["primary"]


@pytest.mark.parametrize(
    ("template", "asked", "layout", "arms"),
    [
        ("", "within", "within", 3),
        ("ablation", "within", "within", 4),
        ("ablation", "between", "between", 4),
        ("course", "within", "between", 2),
    ],
)
def test_each_template_can_be_piloted_as_it_comes(
    client, researcher, fake, template, asked, layout, arms
):
    client.force_login(researcher)
    sent = {"title": "Mine", "template": template, "layout": asked}
    client.post(reverse("survey:new_study"), sent)
    design = design_of(study := Study.objects.get())
    assert (design.title, design.layout, len(design.arms)) == ("Mine", layout, arms)
    assert not [*rules.faults(design), *plan_rules.unanswerable(design), *plan_rules.advice(design)]
    move(client, study, "pilot")
    assert study.status == "pilot"
    assert study_file.read(study_file.write(study)).design == design


def test_the_papers_template_gives_the_numbers_that_the_first_release_gave():
    made = simulated("--template", "paper", "--participants", 12, "--seed", 3)
    tables = tables_of(Study.objects.get(name=made["study"]))
    sums = (tables.ratings.value.sum(), tables.draft_scores.score.sum(), len(tables.turns))
    assert (*sums, (tables.answers.choice == "metacrit").sum()) == (631, 766, 114, 195)
    assert made["true_effect"]["value"] == 0.4


def test_a_simulated_course_fills_every_page_and_asks_no_model(client, researcher, fake):
    made = simulated("--template", "course", "--participants", 36, "--effect", 1.5)
    true = {"outcome": "rater_total", "first": "metacrit", "second": "control", "wave": "post_test"}
    assert made["true_effect"] == true | {"value": 1.5}
    study = Study.objects.get(name=made["study"])
    client.force_login(researcher)
    analysis = dashboard(client, study)["analysis"]
    low, high = analysis["primary"]["interval"]
    assert 0 < low < 1.5 < high
    assert {"language_score", "questionnaire:attitudes:confidence"} < set(analysis["outcomes"])
    assert [stage["count"] for stage in analysis["stages"]] == [40, 36]  # invited, and joined
    people = tables_of(study).participants
    assert (set(people.arm), people.cluster.nunique()) == ({"control", "metacrit"}, 6)
    for page in ("study", "raters", "roster", "classes", "ethics", "transcripts"):
        assert "Simulated" in client.get(url(page, study)).text
    minute_passed.send(None)
    assert (fake.requests, mail.outbox) == ([], [])


def planned_on(outcome, **changes):
    design = demonstration("course")
    design.plan.outcome = outcome
    return design.model_copy(update=changes)


@pytest.mark.parametrize(
    ("make", "classes", "tolerance"),
    [
        (lambda: demonstration("ablation"), 0, 1e-6),
        (lambda: demonstration("course"), 3, 1e-6),
        (by_whole_class, 8, 1e-6),
        (lambda: planned_on("language_score"), 3, 1e-6),
        (lambda: planned_on("draft_score"), 3, 1e-6),
        (lambda: planned_on("questionnaire:attitudes:enjoyment"), 3, 0.4),
    ],
)
def test_the_study_holds_the_values_that_were_drawn(make, classes, tolerance):
    """So the error rates that are measured on those values are the dashboard's."""
    design = make()
    population = Population(design, effect=1)
    table = drawn_table(population, cohort_of(design, 16, classes, seed=5), seed=5)
    drawn = analyze_outcomes(table, population.plan)["primary"]
    stored = stored_primary(simulate(16, effect=1, seed=5, design=design, classes=classes))
    assert stored["n"] == drawn["n"] and drawn["value"]
    assert stored["value"] == pytest.approx(drawn["value"], abs=tolerance)


@pytest.mark.parametrize("effect", [0, -1])
def test_the_effect_is_true_of_many_people_and_absent_from_the_pretest(effect):
    population = Population(design := demonstration("course"), effect)
    table = drawn_table(population, cohort_of(design, 2000, 10, seed=1), seed=1)
    means = table.groupby(["arm", "wave"]).value.mean()
    expected = {"pre_test": 0, "post_test": effect, "delayed_test": effect}
    assert dict(means["metacrit"] - means["control"]) == pytest.approx(expected, abs=0.12)


def test_a_file_with_its_own_rubric_is_planned_for_and_simulated(researcher, tmp_path):
    design = demonstration("course")
    design.raters.rubric, design.raters.double_percent = (
        store_rubric(researcher, table_of()).key,
        50,
    )
    (file := tmp_path / "study.json").write_bytes(study_file.write(create_study(design, None)))
    assert simulated("--design", file, "--plan")["effect"] == 0.9  # totals run from 3 to 12
    assert RubricVersion.objects.count() == 1
    made = simulated("--design", file, "--participants", 24, "--effect", 3)
    low, high = stored_primary(Study.objects.get(name=made["study"]))["interval"]
    assert 0 < low < 3 < high


def test_the_plan_follows_the_templates_design():
    by_pupil = simulated("--plan", "--template", "course")
    by_class = simulated("--plan", "--template", "course", "--whole-classes")
    assert by_pupil["participants"] < by_class["participants"] == 20 * by_class["classes"]
    wider = simulated("--plan", "--template", "course", "--sd", 2 * by_pupil["sd"])
    assert wider["participants"] == pytest.approx(4 * by_pupil["participants"], rel=0.1)
    within, between = (
        simulated("--plan", "--template", "ablation", "--layout", layout)["participants"]
        for layout in ("within", "between")
    )
    assert within < between and not Study.objects.exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("--template course --layout within", "has waves, so its layout can only be between"),
        ("--template course --design study.json", "not both"),
        ("--template course --classes 121", "--classes must be between 1 and 120"),
        ("--template course --effect 2", "--effect must be between -1.875 and 1.875"),
        ("--template course --plan --effect 0", "effect setting must be above 0"),
        ("--template course --plan --classes 4", "takes no --classes"),
        ("--template ablation --whole-classes", "has no classes"),
        ("--template other", "invalid choice"),
    ],
)
def test_an_option_that_does_not_fit_the_template_says_why(args, cause):
    with pytest.raises(CommandError, match=cause):
        simulated(*args.split())
    assert not Study.objects.exists()


def test_a_course_of_one_person_has_no_estimate():
    study = Study.objects.get(name=simulated("--template", "course", "--participants", 1)["study"])
    assert stored_primary(study)["value"] is None
