"""Telling a teacher that a pupil may be in danger."""

from collections.abc import Iterable
from threading import Thread
from typing import Any

from django.conf import settings
from django.db.models import Count, QuerySet
from django.urls import reverse

from tutor.alerts import mail_alert
from tutor.classes.access import shared_through
from tutor.models import ClassAlert, Conversation, Membership, Turn

MAIL = """\
A pupil in your class “{name}” wrote something that may mean they are in danger.
The tutor showed them where to get help. Please see who it is, and what they wrote:

{link}

You get no more mail about this pupil until you mark it as seen.
"""


def store_alerts(conversation: Conversation, turn: Turn | None) -> list[ClassAlert]:
    """One for each teacher who can read it, unless the same one is still waiting to be seen."""
    about = {"conversation": conversation, "turn": turn}
    return [
        membership.alerts.create(**about)
        for membership in shared_through(conversation)
        if not membership.alerts.filter(seen_at=None, **about).exists()
    ]


def mail_about_turn(turn: Turn, **_: Any) -> None:
    _mail_the_first(ClassAlert.objects.filter(turn=turn))


def alert_about_refusal(conversation: Conversation, **_: Any) -> None:
    """A message that a limit refused leaves no turn."""
    _mail_the_first(store_alerts(conversation, None))


def _mail_the_first(alerts: Iterable[ClassAlert]) -> None:
    for alert in alerts:
        if not alert.membership.alerts.filter(seen_at=None, id__lt=alert.id).exists():
            _mail(alert.membership)


def _mail(membership: Membership) -> None:
    """On a thread of its own: a refused pupil is waiting for the help contacts."""
    school_class = membership.school_class
    teacher = school_class.teacher
    if settings.EMAIL_HOST and teacher.email and teacher.may_teach:
        link = settings.TUTOR_SITE_URL + reverse("classes:pupil", args=[school_class.id, membership.id])
        body = MAIL.format(name=school_class.name, link=link)
        Thread(target=mail_alert, args=("a pupil", body, teacher.email, f"the class {school_class.id}")).start()


def banners(alerts: QuerySet[ClassAlert]) -> list[dict[str, str]]:
    """One for each class with alerts that are not seen. It names nobody, since a teacher's screen is often shown."""
    pupils = Membership.objects.filter(id__in=alerts.filter(seen_at=None).values("membership"))
    classes = pupils.values_list("school_class", "school_class__name").annotate(count=Count("id"))
    return [
        {
            "text": f"{'A pupil' if count == 1 else f'{count} pupils'} in “{name}” may be in danger.",
            "url": reverse("classes:class", args=[class_id]),
        }
        for class_id, name, count in classes.order_by("school_class__name", "school_class")
    ]
