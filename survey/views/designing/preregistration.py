from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from survey.access import study_for
from survey.analysis.outcomes.description import describe
from survey.editing import plan_rules
from survey.editing.arm_differences import arm_in_words
from survey.editing.fields import LAYOUTS, RATED_DRAFTS, desk_in_words
from survey.editing.outcomes import measure_of
from survey.editing.plan import analysis_plan
from survey.editing.wave_words import waves_in_words
from survey.results.measures.raters import needs_invited_raters
from survey.results.raters.scores import FINAL_RULE
from survey.studies.exclusions import rules_in_words
from survey.studies.setups import setups_for
from survey.studies.versions import working_design
from survey.taking_part.assignment import block_size
from tutor.models.rubric import rubric_tables


@login_required
def preregistration(request: HttpRequest, name: str) -> HttpResponse:
    """Once the study is open, it shows the version that it opened with."""
    study = study_for(request.user, name)
    version = study.opening_version()
    design = version.design if version else working_design(study)
    setups = version.setups if version else setups_for(design)
    plan = analysis_plan(design)
    questions = {asked.id: f"“{asked.text}”" for asked in design.background}
    context = {
        "study": study,
        "version": version,
        "design": design,
        "layout": LAYOUTS[design.layout],
        "arms": [(arm, arm_in_words(arm), setups.get(arm.name)) for arm in design.arms],
        "waves": waves_in_words(design),
        "features": desk_in_words(design),
        "block_size": block_size(design),
        "strata": [questions.get(key, key) for key in design.assignment.strata],
        "exclusions": rules_in_words(design),
        "plan": plan,
        "description": describe(plan),
        "made_of": measure_of(design, plan.outcome).made_of,
        "other_outcomes": [label for key, label in plan.labels.items() if key != plan.outcome],
        "by_raters": needs_invited_raters(plan.outcome),
        "rated_drafts": RATED_DRAFTS[design.raters.drafts].lower(),
        "rubrics": rubric_tables(design.raters_rubrics.values()).values(),
        "final_rule": FINAL_RULE,
        "advice": [] if version else list(plan_rules.advice(design)),
        "problems": [message for _, message in plan_rules.unanswerable(design)],
    }
    return render(request, "survey/designing/preregistration.html", context)
