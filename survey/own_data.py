"""All that is stored about one user, for them to download."""

from typing import Any

from django.db.models import F

from accounts.models import User
from survey.models import DraftScore, Participant, Study
from tutor.classes.pupils import class_data_of
from tutor.desk.features import features_of
from tutor.desk.notes import kinds_for
from tutor.models import Conversation, Exam, LearnerProfile

EXAM = ("started_at", "due_at", "ended_at", "draft", "late_draft", "late_at")
STEP = ("name", "model", "prompt", "raw", "created_at")


def data_of(user: User) -> dict[str, Any]:
    """Until their study closes, a participant gets nothing that tells the tutors apart."""
    participant = Participant.objects.filter(user=user).first()
    blind = participant is not None and participant.study.status != Study.Status.CLOSED
    return {
        "account": {"username": user.username, "email": user.email, "joined_at": user.date_joined},
        "profile": LearnerProfile.objects.filter(user=user).values("introduction", "data").first(),
        "profile_steps": list(user.profile_steps.values(*STEP)),
        "conversations": [_conversation(each, blind) for each in user.conversations.order_by("created_at")],
        "word_bank": list(user.bank_words.values("card", "created_at")),
        "taking_part": _participant(participant, blind) if participant else None,
        "classes": class_data_of(user),
        "own_studies": list(user.own_studies.values("name", "status", "working_design")),
    }


def _conversation(conversation: Conversation, blind: bool) -> dict[str, Any]:
    turns = []
    for turn in conversation.turns.all():
        told = _some(turn, "message", "draft", "reply", "status", "created_at")
        if not blind:
            told |= _some(turn, "condition", "model", "outcome", "estimate") | {"steps": list(turn.steps.values(*STEP))}
        turns.append(told)
    profiles = [] if blind else [row.profile for row in conversation.scored_drafts.order_by("id") if row.profile]
    return _some(conversation, "title", "task", "draft", "created_at") | {
        "turns": turns,
        "language_profiles": profiles,
        "word_target": conversation.word_target,
        "exam": Exam.objects.filter(conversation=conversation).values(*EXAM).first(),
        "words_used": list(conversation.word_uses.values("sentence", "created_at", bank_word=F("word__key"))),
        "versions": _versions(conversation, blind),
    }


def _versions(conversation: Conversation, blind: bool) -> list[dict[str, Any]]:
    """While blind, only the notes that the desk showed, and no score."""
    shown, versions = kinds_for(features_of(conversation)), []
    for version in conversation.versions.prefetch_related("notes__actions"):
        notes = [
            _some(note, "kind", "title", "quote", "start", "end", "hint", "help", "status")
            | {"actions": [_some(action, "action", "created_at") for action in note.actions.all()]}
            for note in version.notes.all()
            if not blind or note.kind in shown
        ]
        scores = [] if blind else ["score", "estimate"]
        versions.append(
            _some(version, "number", "text", "task", "slips", "handed_in", "created_at", *scores) | {"notes": notes}
        )
    return versions


def _participant(participant: Participant, blind: bool) -> dict[str, Any]:
    trials = list(participant.trials.all())
    names = {trial.condition: trial.label for trial in trials} | {"tie": "No difference"}
    about_trial = ["task", "label", "first_draft", "final_draft", "pastes", *([] if blind else ["condition"])]
    return {
        "study": participant.version.design.title,
        "version": participant.version.number,
        "consent": participant.version.design.consent,
        **_some(participant, "pseudonym", "prolific_id", "age", "consented_at", "guardian", "guardian_consented_at"),
        **_some(participant, "joined_at", "finished_at", "active_seconds", "completion_code"),
        "trials": [_some(trial, *about_trial) for trial in trials],
        "answers": [
            _some(answer, "task", "question", "value", "text")
            | {"tutor": names.get(answer.condition, ""), "choice": names.get(answer.choice, "")}
            for answer in participant.answers.order_by("pk")
        ],
        "scores": list(
            DraftScore.objects.filter(trial__participant=participant).values(
                "trial__task", "trial__label", "draft", "score"
            )
        ),
    }


def _some(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
