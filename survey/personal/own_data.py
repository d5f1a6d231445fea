"""All that is stored about one user, for them to download."""

from collections.abc import Mapping
from typing import Any

from allauth.account.models import EmailAddress
from django.db.models import F

from accounts.models import User
from survey.in_class.consent import version_for
from survey.models import (
    DraftMeasure,
    DraftRating,
    DraftScore,
    InvitedPupil,
    Participant,
    Rater,
    Response,
    Study,
)
from survey.personal.whole_rows import parts_of, whole
from survey.taking_part import reminders
from survey.taking_part.progress import LAST, code_of, code_of_sitting
from tutor.for_studies import (
    SHOW_FIXES,
    class_data_of,
    features_of,
    hides_scores,
    is_study_coursework,
    kinds_for,
    memory,
    without_fixes,
)
from tutor.models import (
    ClassWork,
    Conversation,
    DraftPlan,
    Exam,
    LanguageCheck,
    LearnerProfile,
    Note,
)
from tutor.models.rubric import RubricVersion
from tutor.pipeline.terms import PLAN_PARTS

EXAM = ("started_at", "due_at", "ended_at", "draft", "late_draft", "late_at")
STEP = ("name", "model", "prompt", "raw", "created_at")
GIVEN_BY_HAND = {  # some hold other people's data. Any other table of a user's is given whole
    *("profile", "profile_steps", "conversations", "disclosures", "bank_words", "emailaddress_set"),
    *("participant", "memberships", "classes", "own_studies", "jobs", "memory_erasure"),
    "co_teaching",
}


def data_of(user: User) -> dict[str, Any]:
    """Until they have finished and their study has closed, a participant gets nothing that tells
    the tutors apart.
    """
    participant = Participant.objects.filter(user=user).first()
    blind = participant is not None and not (
        (participant.finished_at or participant.step == LAST)
        and participant.study.status == Study.Status.CLOSED
    )
    return {
        "account": _account(user),
        "profile": LearnerProfile.objects.filter(user=user).values("introduction", "data").first(),
        "profile_steps": list(user.profile_steps.values(*STEP)),
        "conversations": _conversations(user, blind),
        "disclosures": list(user.disclosures.values("place", "passages", "created_at")),
        "word_bank": list(user.bank_words.values("card", "created_at")),
        "memory": {"erased_at": memory.erased_at(user.pk), "tutors": memory.memories_of(user.pk)},
        "taking_part": _participant(participant, blind) if participant else None,
        "classes": class_data_of(user),
        "class_studies": [_as_a_pupil(pupil) for pupil in user.study_invitations.all()],
        "rubrics": list(
            RubricVersion.objects.filter(owner=user).values(
                "key", "number", "content", "created_at"
            )
        ),
        "own_studies": list(user.own_studies.values("name", "status", "working_design")),
        "colleague_in": list(Study.objects.filter(colleagues=user).values_list("name", flat=True)),
        "rating": [_rater_role(rater) for rater in user.rater_roles.order_by("invited_at")],
        "jobs": list(user.jobs.values("kind", "arguments", "status", "created_at")),
    } | ({} if blind else _the_rest(user))


def _account(user: User) -> dict[str, Any]:
    return _some(user, "username", "email", "last_login", "is_teacher", "is_researcher") | {
        "is_operator": user.is_staff,
        "joined_at": user.date_joined,
        "email_addresses": list(
            EmailAddress.objects.filter(user=user).values("email", "primary", "verified")
        ),
    }


def _rater_role(rater: Rater) -> dict[str, Any]:
    """With nothing that tells which drafts they were, or how many others rated them."""
    ratings = rater.ratings.order_by("touched_at").values("levels", "finished_at")
    return _some(rater, "number", "invited_at", "is_removed") | {"ratings": list(ratings)}


def _the_rest(user: User) -> dict[str, Any]:
    return {
        name: whole(part.related_model.objects.filter(**{part.field.name: user}))  # type: ignore[attr-defined]
        for name, part in parts_of(User).items()
        if name not in GIVEN_BY_HAND
    }


def _conversations(user: User, blind: bool) -> list[dict[str, Any]]:
    rows = user.conversations.order_by("created_at")
    # A pupil's arm is never given away, since a teacher may be able to open their account.
    hidden = {row.id: row for row in rows if blind or is_study_coursework(row)}
    told = {each["id"]: each for each in whole(rows.exclude(id__in=hidden))}
    told |= {id: _while_blind(row) for id, row in hidden.items()}
    return [
        _as_allowed(told[row.id], row) | _results(row, row.id in hidden)
        for row in rows
        if row.id in told
    ]


def _as_a_pupil(pupil: InvitedPupil) -> dict[str, Any]:
    """With the researchers' copy."""
    participant = pupil.participant
    return {
        "study": version_for(pupil).design.title,
        "my_answer": pupil.answer,
        "taking_part": participant and _participant(participant, blind=True),
        "conversations": participant
        and participant.user
        and _conversations(participant.user, True),
    }


def _as_allowed(told: dict[str, Any], conversation: Conversation) -> dict[str, Any]:
    """A correction or a score that is hidden on the desk is not to be found here either."""
    if hides_scores(conversation):
        for turn in told["turns"]:
            turn["steps"] = []  # the model's own answers, before any check
    if SHOW_FIXES not in features_of(conversation):
        for owner in filter(None, [*told["versions"], told["language_check"]]):
            for note in owner["notes"]:
                note.update(fix=None, help=without_fixes(note["help"]))
    return told


def _results(conversation: Conversation, blind: bool) -> dict[str, Any]:
    profiles = (
        []
        if blind
        else [row.profile for row in conversation.scored_drafts.order_by("id") if row.profile]
    )
    uses = conversation.word_uses.values("sentence", "created_at", bank_word=F("word__key"))
    return {"language_profiles": profiles, "words_used": list(uses)}


def _while_blind(conversation: Conversation) -> dict[str, Any]:
    turns, work = conversation.turns.all(), ClassWork.objects.filter(conversation=conversation)
    return _some(
        conversation, "id", "title", "task", "rubric", "word_target", "draft", "created_at"
    ) | {
        "turns": [
            _some(turn, "message", "draft", "reply", "status", "created_at") for turn in turns
        ],
        "exam": Exam.objects.filter(conversation=conversation).values(*EXAM).first(),
        "plan": DraftPlan.objects.filter(conversation=conversation).values(*PLAN_PARTS).first(),
        "versions": _blind_versions(conversation),
        "language_check": _blind_check(conversation),
        **({"class_work": whole(work)[0]} if work.exists() else {}),
    }


def _blind_versions(conversation: Conversation) -> list[dict[str, Any]]:
    """Only the notes that the desk showed, and no score."""
    shown, versions = kinds_for(features_of(conversation)), []
    for version in conversation.versions.prefetch_related("notes__actions"):
        notes = [_blind_note(note) for note in version.notes.all() if note.kind in shown]
        versions.append(
            _some(version, "number", "text", "task", "slips", "handed_in", "created_at")
            | {"notes": notes}
        )
    return versions


def _blind_check(conversation: Conversation) -> dict[str, Any] | None:
    """With the notes that no version has."""
    check = LanguageCheck.objects.filter(conversation=conversation).first()
    if check is None:
        return None
    notes = [_blind_note(note) for note in check.notes.prefetch_related("actions")]
    return _some(check, "text", "checked_at") | {"notes": notes}


def _blind_note(note: Note) -> dict[str, Any]:
    actions = [_some(action, "action", "created_at") for action in note.actions.all()]
    return _some(
        note, "kind", "title", "quote", "start", "end", "hint", "help", "fix", "status"
    ) | {"actions": actions}


def _participant(participant: Participant, blind: bool) -> dict[str, Any]:
    trials = list(participant.trials.all())
    names = {trial.condition: trial.label for trial in trials} | {"tie": "No difference"}
    about_trial = [
        *(["wave", "late_draft"] if participant.version.design.waves else []),
        "task",
        "label",
        "first_draft",
        "final_draft",
        "pastes",
        "active_seconds",
        "first_draft_seconds",
        *([] if blind else ["condition"]),
    ]
    return {
        "study": participant.version.design.title,
        "version": participant.version.number,
        "consent": participant.version.design.consent,
        **_some(
            participant,
            "pseudonym",
            "prolific_id",
            "age",
            "consented_at",
            "guardian",
            "guardian_consented_at",
        ),
        **_some(participant, "joined_at", "finished_at", "active_seconds"),
        "completion_code": code_of(participant),
        "reminders_to": reminders.address_of(participant),
        "sittings": [
            _some(sitting, "wave", "started_at", "finished_at", "left_at")
            | {"completion_code": code_of_sitting(sitting)}
            for sitting in participant.sittings.all()
        ],
        "trials": [_some(trial, *about_trial) for trial in trials],
        "answers": [
            _answer(answer, names) for answer in participant.answers.order_by("pk").values()
        ],
        "answers_at_closing": [
            _answer(answer, names) for answer in (participant.at_closing or {}).get("answers", [])
        ],
        "responses": [_response(response) for response in participant.responses.all()],
        **({} if blind else _about_drafts(participant)),
        "scores": list(
            DraftScore.objects.filter(trial__participant=participant).values(
                "trial__task", "trial__label", "draft", "score"
            )
        ),
    }


def _response(response: Response) -> dict[str, Any]:
    asked = response.version.design.questionnaire_of(response.questionnaire)
    return _some(
        response, "questionnaire", "wave", "moment", "task", "position", "answers", "at_closing"
    ) | {"questions": {item.id: item.text for item in asked.items} if asked else {}}


def _about_drafts(participant: Participant) -> dict[str, Any]:
    """Only afterwards, since a score would be feedback that no arm was meant to give."""
    trial = ("trial__wave", "trial__task", "trial__label", "draft")
    measures = DraftMeasure.objects.filter(trial__participant=participant)
    ratings = DraftRating.objects.filter(pooled__trial__participant=participant)
    return {
        "draft_measures": list(measures.values(*trial, "profile", "errors")),
        "raters_ratings": list(
            ratings.values(*(f"pooled__{name}" for name in trial), "role", "levels")
        ),
    }


def _answer(answer: Mapping[str, Any], names: dict[str, str]) -> dict[str, Any]:
    tutors = {
        "tutor": names.get(answer["condition"], ""),
        "choice": names.get(answer["choice"], ""),
    }
    wave = {"wave": answer["wave"]} if answer.get("wave") else {}
    return wave | {name: answer[name] for name in ("task", "question", "value", "text")} | tutors


def _some(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
