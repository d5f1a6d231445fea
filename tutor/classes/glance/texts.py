"""Each pupil's latest wording of a text, with the tutor's notes that still stand on it."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from tutor.classes.marking.access import beyond_the_text
from tutor.classes.marking.notes import TutorNote, one_to_a_passage, standing_in
from tutor.language.spans import Span
from tutor.models import (
    ClassAlert,
    ClassTask,
    Comment,
    Conversation,
    Disclosure,
    DraftVersion,
    Note,
    SchoolClass,
    Submission,
    Turn,
)
from tutor.pipeline.teacher import overrules
from tutor.pipeline.terms import TeachersComment
from tutor.web.sharing import shared_with

MOST_TEXTS = 500  # those that changed last. It is also the most that an assignment can have
COUNTED = (Note.Kind.LANGUAGE, Note.Kind.REASONING)


@dataclass(frozen=True)
class Text:
    pupil_id: int
    wording: str
    notes: list[TutorNote]
    told_of_danger: bool  # anywhere in its conversation, at any time


def writing_of(school_class: SchoolClass, task: ClassTask | None = None) -> QuerySet[Conversation]:
    """The work on one assignment, or else on all of them and the pupils' own practice."""
    assigned = Q(class_work__membership__school_class=school_class)
    if task:
        return Conversation.objects.filter(assigned, class_work__task=task)
    return Conversation.objects.filter(assigned | Q(id__in=shared_with(school_class).values("id")))


def latest_texts(conversations: QuerySet[Conversation]) -> list[Text]:
    """The text that was last handed in, or else the last that got feedback."""
    recent = (
        conversations.annotate(told_of_danger=_told_of_danger())
        .select_related("class_work")
        .defer("draft", "task", "class_work__given_text")
        .order_by("-updated_at")[:MOST_TEXTS]
    )
    shown = [conversation for conversation in recent if _may_see_notes(conversation)]
    ids = [conversation.id for conversation in shown]
    versions, submissions, decisions = _versions(ids), _submissions(ids), _decisions(ids)
    texts = []
    for conversation in sorted(shown, key=lambda each: each.created_at):
        wording, notes = _noted(versions.get(conversation.id), submissions.get(conversation.id))
        standing = _as_decided(notes, wording, decisions[conversation.id])
        texts.append(Text(conversation.owner_id, wording, standing, conversation.told_of_danger))
    return texts


def _told_of_danger() -> Q:
    """An older release stored no disclosure, only the alert or the turn."""
    here = Q(conversation=OuterRef("id"))
    return Q(
        Exists(Disclosure.objects.filter(here))
        | Exists(ClassAlert.objects.filter(here))
        | Exists(Turn.objects.filter(here, stage="support"))
    )


def _may_see_notes(conversation: Conversation) -> bool:
    work = getattr(conversation, "class_work", None)
    return work is None or "tutor" in beyond_the_text(work)


def _versions(ids: list[UUID]) -> dict[UUID, DraftVersion]:
    later = DraftVersion.objects.filter(
        conversation=OuterRef("conversation"), number__gt=OuterRef("number")
    )
    latest = DraftVersion.objects.filter(~Exists(later), conversation__in=ids).defer("task")
    notes = Note.objects.filter(kind__in=COUNTED, withdrawn=False).defer("help")
    return {
        each.conversation_id: each for each in latest.prefetch_related(Prefetch("notes", notes))
    }


def _submissions(ids: list[UUID]) -> dict[UUID, Submission]:
    later = Submission.objects.filter(work=OuterRef("work"), number__gt=OuterRef("number"))
    latest = Submission.objects.filter(~Exists(later), work__conversation__in=ids)
    return {
        submission.work.conversation_id: submission
        for submission in latest.select_related("work", "reading").defer("work__given_text")
    }


def _decisions(ids: list[UUID]) -> defaultdict[UUID, list[TeachersComment]]:
    """The notes that a teacher struck or edited, returned or not, on any of a pupil's hand-ins."""
    conversation = "mark__submission__work__conversation"
    comments = Comment.objects.filter(
        **{f"{conversation}__in": ids}, status__in=[Comment.Status.STRUCK, Comment.Status.EDITED]
    )
    decisions = defaultdict(list)
    for id, text, start, end, status, kind in comments.values_list(
        conversation, "mark__submission__text", "start", "end", "status", "kind"
    ):
        decisions[id].append(TeachersComment(text, Span(start, end), "", status, kind))
    return decisions


def _noted(
    version: DraftVersion | None, submission: Submission | None
) -> tuple[str, list[TutorNote]]:
    """The wording, with the notes that the marking screen would offer on it."""
    wording = submission.text if submission else version.text if version else ""
    from_the_desk = standing_in(wording, version, list(version.notes.all())) if version else []
    reading = getattr(submission, "reading", None)
    read = [TutorNote.model_validate(note) for note in reading.notes] if reading else []
    notes = [note for note in [*from_the_desk, *read] if note.kind in COUNTED]
    return wording, one_to_a_passage(notes)


def _as_decided(
    notes: list[TutorNote], wording: str, decisions: list[TeachersComment]
) -> list[TutorNote]:
    """A struck note is gone. An edited one counts, but the teacher has disputed what it says."""
    standing = []
    for note in notes:
        on_it = {
            decision.status
            for decision in decisions
            if decision.kind == note.kind and overrules([decision], wording, note.span, note.kind)
        }
        if Comment.Status.STRUCK not in on_it:
            standing.append(note.model_copy(update={"disputed": True}) if on_it else note)
    return standing
