"""What a download or a print holds."""

from dataclasses import replace

from tutor.desk.handout_marks import from_the_teacher
from tutor.documents.handout import Handout, Remark, Section
from tutor.drafts.features import features_of
from tutor.drafts.note_kinds import KINDS
from tutor.drafts.notes import help_of, placed_notes
from tutor.language.scorer.terms import LanguageProfile
from tutor.language.traits import in_order, trait_named
from tutor.models import Conversation, Note, Turn
from tutor.pipeline.terms import Assessment, Outcome

STATUSES: dict[str, list[str]] = {
    Note.Status.DONE: ["You marked this as done."],
    Note.Status.DISAGREED: ["You disagreed with this."],
}


def handout_of(conversation: Conversation, draft: str, task: str) -> Handout:
    sections = [Section("Task", task.splitlines())] if task.strip() else []
    comments, marks = from_the_teacher(conversation, draft)
    sections += [*marks, *_feedback(conversation, draft)]
    return Handout(_title(conversation), draft, _remarks(conversation, draft, comments), sections)


def _title(conversation: Conversation) -> str:
    """A conversation is named after its first message, which may have been a call for help."""
    private = (
        conversation.setup_id
        or conversation.turns.values_list("stage", flat=True).first() == "support"
    )
    return conversation.title if conversation.title and not private else "My draft"


def _remarks(conversation: Conversation, draft: str, comments: list[Remark]) -> list[Remark]:
    """A note that the teacher kept is there once, as their comment."""
    features = features_of(conversation)
    notes = [
        Remark(0, start, end, draft[start:end], _label(note), _texts(note, features))
        for note, start, end in placed_notes(conversation, draft)
        if not any(each.start == start and note.hint in each.texts[0] for each in comments)
    ]
    # As their numbers show.
    in_order = sorted([*comments, *notes], key=lambda each: (each.end, each.start))
    return [replace(remark, number=number) for number, remark in enumerate(in_order, 1)]


def _label(note: Note) -> str:
    label = KINDS[note.kind].download_label or KINDS[note.kind].label
    return label if note.title in ("", label) else f"{label}: {note.title}"


def _texts(note: Note, features: frozenset[str]) -> list[str]:
    status = (
        ["You were right, and the tutor closed this note."]
        if note.withdrawn
        else STATUSES.get(note.status, [])
    )
    return [note.hint, *help_of(note, features), *status]


def _feedback(conversation: Conversation, draft: str) -> list[Section]:
    """A `support` reply is left out: it is private, and a file is passed around."""
    replies = conversation.turns.filter(status=Turn.Status.DONE).exclude(stage="support")
    last, scored, sections = replies.last(), None, []
    # In a study, which turns were scored would tell the arms apart.
    if "scores" in features_of(conversation):
        scored = replies.filter(outcome__assessment__has_key="score").last()
    if scored and (outcome := Outcome.model_validate(scored.outcome)).assessment:
        changed = draft.split() not in (scored.draft.split(), outcome.extracted_draft.split())
        sections.append(_score(outcome.assessment, changed))
        if outcome.assessment.language:
            sections.append(_language(outcome.assessment.language))
        sections.append(Section("The tutor’s feedback", markdown=scored.reply))
    if last and last != scored:
        sections.append(Section("The tutor’s latest reply", markdown=last.reply))
    return sections


def _score(assessment: Assessment, changed: bool) -> Section:
    about = "This is an estimate, not an official score."
    about += " Your draft was not finished, so it can change." if assessment.provisional else ""
    about += " You have changed your draft since then." if changed else ""
    rubric = assessment.scale
    means = (
        [f"{rubric.name}. What a {assessment.score} means: {rubric.levels[int(assessment.score)]}"]
        if rubric
        else []
    )
    title = f"Score: {assessment.score} out of {assessment.out_of}"
    return Section(title, [about, *means], [*assessment.reasons, *assessment.levels_in_words])


def _language(profile: LanguageProfile) -> Section:
    title = "Language profile"
    if profile.zero_reason or profile.too_short:
        return Section(title, [profile.zero_reason or profile.cautions[0]])
    about = (
        f"A computer made these estimates of your English, on a scale from {profile.lowest:g} to "
        f"{profile.highest:g}. About 8 times in 10, a person’s mark is between the two numbers in "
        "brackets."
    )
    traits = {trait_named(key).name: profile.traits[key] for key in in_order(profile.traits)}
    points = [
        f"{name}: {each.value:.1f} ({each.low:.1f} to {each.high:.1f})"
        for name, each in traits.items()
    ]
    return Section(title, [about, *profile.cautions], points)
