"""The plan is edited before opening, names only what the design has, and prints."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils.html import escape

from survey.editing.template.course import course_design
from survey.studies.versions import create_study
from tests.support.arms_kit import ablation, design_with
from tests.support.designer import design_of, edit, move, url
from tests.support.rubric_kit import table_of
from tests.support.study_kit import signed_in  # noqa: F401
from tests.support.waves_kit import course
from tutor.models.rubric import store_rubric

pytestmark = [pytest.mark.sqlite_is_enough, pytest.mark.usefixtures("signed_in")]
PLAN = {
    "plan.hypotheses": "The monitor <b>matters</b>.",
    "plan.outcome": "aspect:critical_thinking",
    "plan.contrast": "whole minus no_monitor",
    "plan.other_contrasts": ["whole minus no_control", "whole minus no_monitor"],
}


@pytest.fixture
def study(client, researcher):
    study = create_study(design_with(ablation()), researcher)
    assert not edit(client, study, "plan", PLAN)
    return study


def test_the_preregistration_shows_the_plan_and_when_it_was_frozen(client, study):
    assert "not frozen yet" in client.get(url("preregistration", study)).text
    assert not edit(client, study, "arms", {"arms.whole.name": "All steps"})
    move(client, study, "open")
    assert not edit(client, study, "basics", {"title": "A later title"})
    move(client, study, "publish")
    page = client.get(url("preregistration", study)).text
    for words in (
        f"frozen on {study.versions.first().created_at:%-d %B %Y at %H:%M} UTC",
        "The monitor &lt;b&gt;matters",
        "The primary outcome is “Preference in Critical Thinking (% of answers)”",
        "The primary contrast is “All steps” minus “No monitor”.",
        "The other planned contrast is “All steps” minus “No control”.",
        "linear mixed model",
        "intention to treat",
        design_of(study).questions[0].comparison,
    ):
        assert words in page
    assert "Preregistration: A later title" not in page


def test_the_preregistration_has_the_rubric_the_items_and_the_arms_own_prompts(client, researcher):
    design = course_design()
    design.raters.rubric = store_rubric(researcher, table_of()).key
    design.raters.double_percent = 40
    design.tutors[0].prompts = {"rule": "Ask <only> questions."}
    page = client.get(url("preregistration", create_study(design, researcher))).text
    for words in (
        "Raters score only the texts that everybody writes with no tutor.",
        "chooses 40% of the drafts",
        "from 3 to 12.",
        table_of().criteria[1].levels[0].descriptor,
        escape(design.questionnaires[0].items[0].text),
        "Ask &lt;only&gt; questions.",
    ):
        assert words in page


def test_opening_fixes_the_plan_and_the_questions_of_its_outcome(client, study):
    move(client, study, "open")
    opened = design_of(study)
    for section, changes in [
        ("plan", {"plan.outcome": "rating"}),
        ("plan", {"plan.contrast": "no_monitor minus whole"}),
        ("plan", {"plan.other_contrasts": []}),
        ("questions", {"questions.Q3.comparison": "Which was fun?"}),
        ("questions", {"questions.Q6.aspect": "critical_thinking"}),
    ]:
        assert "The plan was fixed when the study opened" in edit(client, study, section, changes)
    assert design_of(study) == opened


@pytest.mark.parametrize(
    ("section", "item", "cause"),
    [
        ("arms", "no_control", "the arm “no_control”"),
        ("aspects", "critical_thinking", "the outcome “aspect:critical_thinking”"),
    ],
)
def test_what_the_plan_names_cannot_be_removed(client, study, section, item, cause):
    assert cause in edit(client, study, section, {f"{section}.{item}.remove": True})


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ({"wave": "delayed"}, "the wave “delayed”"),
        ({"baseline": "pre"}, "the wave “pre”"),
        ({"contrast": "whole minus whole"}, "A contrast is one arm minus another"),
        ({"other_contrasts": ["whole minus half"]}, "the arm “half”"),
    ],
)
def test_a_file_whose_plan_names_what_its_design_lacks_is_refused(client, study, named, cause):
    saved = json.loads(client.get(url("save_study", study)).content)
    saved["design"]["plan"] |= named
    file = SimpleUploadedFile("study.json", json.dumps(saved).encode())
    assert cause in client.post(reverse("survey:load_study"), {"file": file}).text


def test_a_course_opens_once_its_plan_can_give_a_result(client, researcher):
    design = course()
    design.plan.outcome = "rating"
    study = create_study(design, researcher)
    assert "“Alone”, which has no tutor" in move(client, study, "open") and study.status == "draft"
    assert "“After” does not measure" in edit(client, study, "plan", {"plan.wave": "after"})
    named = {"plan.outcome": "words", "plan.wave": "more", "plan.baseline": "after"}
    assert "The pre-test must come before" in edit(client, study, "plan", named)
    assert not edit(client, study, "plan", {"plan.outcome": "words"})
    assert "The plan names no pre-test" in client.get(url("move", study, "open")).text
    assert not edit(client, study, "plan", {"plan.baseline": "before"})
    assert "the wave “before”" in edit(client, study, "waves", {"waves.before.remove": True})
    move(client, study, "open")
    page = client.get(url("preregistration", study)).text
    assert "“Length in words” at the wave “After”" in page and "This plan was frozen" in page
    assert "The pre-test is the wave “Before”" in page and "in at most 20 minutes" in page
