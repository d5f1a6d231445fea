"""Telling researchers that a participant needs a person. No alert holds the participant's words."""

from typing import Any

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.urls import reverse

from accounts.models import User
from survey import presence
from survey.models import Participant, Study
from tutor.alerts import mail_alert
from tutor.models import Conversation, Turn

WRITER = "conversation__trial__participant"
MAIL = """\
Participant {pseudonym} in the study “{study}” wrote something that may mean they are in danger.
The tutor showed them where to get help. Please read the conversation:

{link}

You get no more mail about this participant until someone marks it as seen.
"""


def support_turns() -> QuerySet[Turn]:
    return Turn.objects.filter(stage="support", status="done")


def unseen_support_turns() -> QuerySet[Turn]:
    never, since = Q(**{f"{WRITER}__support_seen_at": None}), Q(ended_at__gt=F(f"{WRITER}__support_seen_at"))
    return support_turns().filter(never | since, conversation__trial__isnull=False)


def alerts_in(studies: QuerySet[Study]) -> list[dict[str, str]]:
    people = Participant.objects.filter(study__in=studies.filter(simulated=False))
    kinds = {
        "may be in danger": people.filter(id__in=unseen_support_turns().values(WRITER)),
        "called for help": people.filter(help_called_at__isnull=False),
    }
    return [alert for what, found in kinds.items() for alert in _by_study(what, found)]


def _by_study(what: str, people: QuerySet[Participant]) -> list[dict[str, str]]:
    names: dict[tuple[str, str], list[str]] = {}
    for name, title, pseudonym in people.values_list("study__name", "study__working_design__title", "pseudonym"):
        names.setdefault((name, title), []).append(pseudonym)
    return [
        {"text": f"{_some(who)} in “{title}” {what}.", "url": reverse("survey:roster", args=[name])}
        for (name, title), who in names.items()
    ]


def _some(pseudonyms: list[str]) -> str:
    return ", ".join(pseudonyms[:3]) + (f" and {len(pseudonyms) - 3} more" if len(pseudonyms) > 3 else "")


def call_researchers(conversation: Conversation, **_: Any) -> None:
    """A refused message leaves no turn to alert about, so it counts as a call for help."""
    if participant := Participant.objects.filter(trials__conversation=conversation).first():
        presence.call_for_help(participant)


def mail_researchers(turn: Turn, **_: Any) -> None:
    participant = Participant.objects.filter(trials__conversation=turn.conversation_id).first()
    if not settings.EMAIL_HOST or participant is None:
        return
    if unseen_support_turns().filter(conversation__trial__participant=participant, ended_at__lt=turn.ended_at).exists():
        return
    study = participant.study
    link = settings.TUTOR_SITE_URL + reverse("survey:participant", args=[study.name, participant.pseudonym])
    team = User.objects.filter(Q(own_studies=study) | Q(shared_studies=study), is_researcher=True, is_active=True)
    for address in sorted(set(team.exclude(email="").values_list("email", flat=True))):
        body = MAIL.format(pseudonym=participant.pseudonym, study=study, link=link)
        mail_alert("a participant", body, address, f"the study {study.name}")
