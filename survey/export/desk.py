"""The export's tables of draft versions, their notes, what participants did with the notes, and
their plans.
"""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import F

from survey.export.tables import Frames, table
from survey.models import Study
from survey.results.tidy import Tables, counted
from survey.studies.tidy_turns import Row
from tutor.models import DraftPlan, DraftVersion, LanguageCheck, Note
from tutor.pipeline.terms import PLAN_PARTS

VERSION = "task condition position draft_version"
SHAREABLE = {
    "draft_versions": f"{VERSION} words slips tutor_score",
    "notes": f"{VERSION} note note_kind slip start end note_status",
    "note_actions": f"{VERSION} note action seconds",
    "checked_notes": "task condition position slip note_status actions",
}
PRIVATE = {"draft_versions": f"{VERSION} draft_text", "notes": f"{VERSION} note quote hint"}
PLANS = {"plans": "task condition position plan_part plan_text"}


def frames(study: Study, tidy: Tables) -> tuple[Frames, Frames]:
    """Those that can be shared, and those that hold participants' words."""
    rows = defaultdict(list)
    for name, row in _rows(study, set(tidy.participants.participant)):
        rows[name].append(row)

    def made(names: dict[str, str], suffix: str = "") -> Frames:
        import pandas as pd

        tables = {}
        for name, columns in names.items():
            last = ["detector", "wave"] if name + suffix == "draft_versions" else ["wave"]
            frame = pd.DataFrame(
                rows[name], columns=["participant", *columns.split(), "version", "simulated", *last]
            )
            tables[name + suffix] = table(
                frame.astype(dict.fromkeys({"tutor_score", "slips"} & {*frame}, "Int64")),
                columns,
                tidy,
            )
        return tables

    setups = (setup for version in study.versions.all() for setup in version.setups.values())
    has_plans = any("plan" in setup.desk for setup in setups)
    return made(SHAREABLE), made(PRIVATE | (PLANS if has_plans else {}), "_possibly_identifying")


def _rows(study: Study, listed: set[str]) -> Iterator[tuple[str, Row]]:
    """Only of the listed participants: somebody may have joined since the other
    tables were read.
    """
    trial = "conversation__trial"
    about = {
        "participant": F(f"{trial}__participant__pseudonym"),
        "study_version": F(f"{trial}__participant__version__number"),
        "wave": F(f"{trial}__wave"),
        "task_key": F(f"{trial}__task"),
        "condition": F(f"{trial}__condition"),
        "position": F(f"{trial}__position"),
    }
    versions = DraftVersion.objects.filter(
        conversation__trial__participant__in=counted(study)
    ).annotate(**about)
    in_order = versions.order_by(f"{trial}__participant__pseudonym", trial, "number")
    for version in in_order.prefetch_related("notes__actions").iterator(chunk_size=200):
        if (trial_row := _trial_of(version, study))["participant"] in listed:
            yield from (
                (name, trial_row | {"draft_version": version.number} | row)
                for name, row in _rows_of(version)
            )
    checks = LanguageCheck.objects.filter(
        conversation__trial__participant__in=counted(study)
    ).annotate(**about)
    for check in checks.order_by(f"{trial}__participant__pseudonym", trial).prefetch_related(
        "notes__actions"
    ):
        if (trial_row := _trial_of(check, study))["participant"] in listed:
            for note in check.notes.all():
                actions = " ".join(each.action for each in note.actions.all())
                yield "checked_notes", trial_row | _note(note) | {"actions": actions}
    plans = DraftPlan.objects.filter(conversation__trial__participant__in=counted(study)).annotate(
        **about
    )
    for plan in plans.order_by(f"{trial}__participant__pseudonym", trial):
        if (trial_row := _trial_of(plan, study))["participant"] in listed:
            yield from (
                ("plans", trial_row | {"plan_part": part, "plan_text": getattr(plan, part)})
                for part in PLAN_PARTS
            )


def _trial_of(row: DraftVersion | LanguageCheck | DraftPlan, study: Study) -> Row:
    known = vars(row)
    trial_row = {name: known[name] for name in ("participant", "wave", "condition", "position")}
    return trial_row | {
        "task": known["task_key"],
        "version": known["study_version"],
        "simulated": study.simulated,
    }


def _rows_of(version: DraftVersion) -> Iterator[tuple[str, Row]]:
    errors = None if version.notes_due else sum(version.slips.values())
    counts = {"words": len(version.text.split()), "slips": errors, "tutor_score": version.score}
    yield "draft_versions", counts | {"draft_text": version.text, "detector": version.detector}
    for number, note in enumerate(version.notes.all(), 1):
        yield "notes", _note(note) | {"note": number}
        for action in note.actions.all():
            seconds = round((action.created_at - version.created_at).total_seconds(), 1)
            yield "note_actions", {"note": number, "action": action.action, "seconds": seconds}


def _note(note: Note) -> Row:
    return {
        "note_kind": note.kind,
        "slip": note.title if note.kind == Note.Kind.LANGUAGE else "",
        "note_status": note.status,
        **{name: getattr(note, name) for name in ("start", "end", "quote", "hint")},
    }
