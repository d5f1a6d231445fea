"""Saving one section's form, a questionnaire's, or one arm's wording of a prompt."""

from django.core.exceptions import ValidationError
from django.db import transaction

from survey.design import Design
from survey.editing import rules
from survey.editing.arm_differences import wording_in
from survey.editing.changes import design_changes
from survey.editing.forms import SectionForm
from survey.editing.merging import AGAIN, conflicts, merge, new_ids
from survey.editing.questionnaires.forms import CHANGED, EditForm, digest
from survey.models import Study
from survey.studies.rubrics import keep_rubrics
from survey.studies.versions import fingerprint, log, working_design
from tutor.for_studies import rewording, shipped

CLOSED = "The study is closed, so its design cannot change."


@transaction.atomic
def save(study: Study, form: SectionForm, actor: str, warned_of: str) -> str:
    """Faults go on the form.

    After a clash with a colleague, returns the `warned_of` that lets the next try through.
    """
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    edits, current = form.edits(), working_design(study)
    if study.status == Study.Status.CLOSED:
        form.add_error(None, CLOSED)
        return ""
    if warned_of != fingerprint(study) and (clashes := list(conflicts(edits, current))):
        form.refuse(clashes, {})
        return fingerprint(study)
    ids = new_ids(edits, [current, *(version.design for version in study.versions.all())])
    design = merge(edits, current, ids)
    form.refuse(rules.faults_since(current, design) or _incomparable(study, current, design), ids)
    if not form.errors and design != current:
        _store(study, current, design, actor)
    return warned_of


@transaction.atomic
def save_questionnaire(study: Study, form: EditForm, seen: str, actor: str) -> None:
    """Faults go on the form. `seen` is the digest of the part that the page showed."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    current, design = working_design(study), working_design(study)
    if study.status == Study.Status.CLOSED:
        form.add_error(None, CLOSED)
    elif seen != digest(form.edited(current)):
        form.add_error(None, ValidationError(CHANGED, "changed"))
    else:
        form.apply(design)
    if form.errors:
        return
    for fault in rules.faults_since(current, design) or _incomparable(study, current, design):
        form.add_error(None, fault.message if fault.path == "questionnaires" else str(fault))
    if not form.errors and design != current:
        _store(study, current, design, actor)


@transaction.atomic
def save_wording(study: Study, key: str, prompt: str, text: str, seen: str, actor: str) -> str:
    """Returns why it was not saved, if it was not. `seen` is the wording that the page showed."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    current, design = working_design(study), working_design(study)
    arm = next((arm for arm in design.arms if arm.key == key), None)
    if arm is None:
        return "Someone has removed this arm since you opened the page."
    if study.opening_version():
        return "The arms were frozen when the study opened."
    if problem := _problem_with_wording(prompt, text):
        return problem
    if wording_in(arm, prompt) not in (seen, text):
        return f"Since you opened the page, someone changed this prompt. {AGAIN}"
    arm.prompts[prompt] = text
    if text == shipped().texts.get(prompt, ""):
        del arm.prompts[prompt]
    if design != current:
        _store(study, current, design, actor)
    return ""


def _problem_with_wording(prompt: str, text: str) -> str:
    if rules.UNSTORABLE.search(text):
        return rules.NOT_TEXT
    is_standard = text == shipped().texts.get(prompt, "")  # also of one that an upgrade removed
    return "" if is_standard else rewording.problem_with(prompt, text)


def _store(study: Study, current: Design, design: Design, actor: str) -> None:
    study.working_design = design.model_dump()
    study.save(update_fields=["working_design"])
    keep_rubrics(study, design)
    changed = "; ".join(change.what for change in design_changes(current, design))
    log(study, actor, "edited the design", changed)


def _incomparable(study: Study, current: Design, design: Design) -> list[rules.Fault]:
    if not (opening := study.opening_version()):
        return []
    latest = study.versions.latest("number").design
    faults = [*rules.incomparable(opening.design, design), *rules.incomparable(latest, design)]
    return list(dict.fromkeys([*faults, *rules.against_the_plan(current, design)]))
