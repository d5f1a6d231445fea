"""Saving one section's form."""

from django.db import transaction

from survey.design import Design
from survey.editing import rules
from survey.editing.changes import design_changes
from survey.editing.forms import SectionForm
from survey.editing.merging import conflicts, merge, new_ids
from survey.models import Study
from survey.studies.versions import fingerprint, log, working_design


@transaction.atomic
def save(study: Study, form: SectionForm, actor: str, warned_of: str) -> str:
    """Faults go on the form.

    After a clash with a colleague, returns the `warned_of` that lets the next try through.
    """
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    edits, current = form.edits(), working_design(study)
    if study.status == Study.Status.CLOSED:
        form.add_error(None, "The study is closed, so its design cannot change.")
        return ""
    if warned_of != fingerprint(study) and (clashes := list(conflicts(edits, current))):
        form.refuse(clashes, {})
        return fingerprint(study)
    ids = new_ids(edits, [current, *(version.design for version in study.versions.all())])
    design = merge(edits, current, ids)
    form.refuse(rules.faults(design) or _incomparable(study, current, design), ids)
    if not form.errors and design != current:
        study.working_design = design.model_dump()
        study.save(update_fields=["working_design"])
        log(
            study,
            actor,
            "edited the design",
            "; ".join(change.what for change in design_changes(current, design)),
        )
    return warned_of


def _incomparable(study: Study, current: Design, design: Design) -> list[rules.Fault]:
    if not (opening := study.opening_version()):
        return []
    latest = study.versions.latest("number").design
    found = [*rules.incomparable(opening.design, design), *rules.incomparable(latest, design)]
    return list(dict.fromkeys([*found, *rules.against_the_plan(current, design)]))
