"""Telling researchers that a participant needs a person. No alert holds the participant's words."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.urls import reverse

from accounts.models import User
from survey.models import Participant, Study
from survey.taking_part import presence
from tutor.for_studies import door, queue_alert
from tutor.models import Disclosure

WRITER = "learner__participant"
# What the danger check calls each box, by its field's name less any number.
BOXES = {"introduction": "introduction", "text": "draft", "answer": "comment"}
MAIL = """\
Participant {pseudonym} in the study “{study}” wrote something that may mean they are in danger.
The tutor showed them where to get help. Please read what they wrote:

{link}

You get no more mail about this participant until someone marks it as seen.
"""


def check_step(
    participant: Participant, posted: Mapping[str, Any], typing: bool
) -> list[door.Told]:
    """Each text by itself, whether or not its step is still the current one."""
    if participant.user is None:
        return []
    user = participant.user
    told = check_texts(user, posted, typing)
    if not typing:  # the desk's draft is finished, and may never have been sent to the tutor
        told += [
            door.check(user.pk, each, draft=each.draft)
            for each in user.conversations.filter(closed_at=None)
        ]
    return told


def check_texts(writer: User, posted: Mapping[str, Any], typing: bool) -> list[door.Told]:
    boxes = {name: BOXES.get(name.rstrip("0123456789")) for name in posted}
    return [
        door.check(writer.pk, typing=typing, **{box: posted[name]})
        for name, box in boxes.items()
        if box
    ]


def unseen_disclosures() -> QuerySet[Disclosure]:
    never, since = (
        Q(**{f"{WRITER}__support_seen_at": None}),
        Q(created_at__gt=F(f"{WRITER}__support_seen_at")),
    )
    return Disclosure.objects.filter(never | since, learner__participant__isnull=False)


def alerts_in(studies: QuerySet[Study]) -> list[dict[str, str]]:
    people = Participant.objects.filter(study__in=studies.filter(simulated=False))
    kinds = {
        "may be in danger": people.filter(id__in=unseen_disclosures().values(WRITER)),
        "called for help": people.filter(help_called_at__isnull=False),
    }
    return [alert for what, who in kinds.items() for alert in _by_study(what, who)]


def _by_study(what: str, people: QuerySet[Participant]) -> list[dict[str, str]]:
    names: dict[tuple[str, str], list[str]] = {}
    for name, title, pseudonym in people.values_list(
        "study__name", "study__working_design__title", "pseudonym"
    ):
        names.setdefault((name, title), []).append(pseudonym)
    return [
        {"text": f"{_some(who)} in “{title}” {what}.", "url": reverse("survey:roster", args=[name])}
        for (name, title), who in names.items()
    ]


def _some(pseudonyms: list[str]) -> str:
    return ", ".join(pseudonyms[:3]) + (
        f" and {len(pseudonyms) - 3} more" if len(pseudonyms) > 3 else ""
    )


def alert_researchers(disclosure: Disclosure, **_: Any) -> None:
    participant = Participant.objects.filter(user=disclosure.learner_id).first()
    if participant is None:
        return
    if disclosure.refused:  # they are held up as well
        presence.call_for_help(participant)
    if (
        unseen_disclosures()
        .filter(learner=disclosure.learner_id)
        .exclude(id=disclosure.id)
        .exists()
    ):
        return
    study = participant.study
    link = settings.TUTOR_SITE_URL + reverse(
        "survey:participant", args=[study.name, participant.pseudonym]
    )
    team = User.objects.filter(
        Q(own_studies=study) | Q(shared_studies=study), is_researcher=True, is_active=True
    )
    for researcher in team.distinct():
        queue_alert(
            researcher,
            "a participant",
            MAIL.format(pseudonym=participant.pseudonym, study=study, link=link),
        )
