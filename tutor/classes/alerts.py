"""Telling a teacher that a pupil may be in danger."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from tutor.classes.access import teachers_of
from tutor.models import ClassAlert, Disclosure, Membership
from tutor.pipeline.danger import is_heard
from tutor.safeguarding.outbox import queue_alert
from tutor.web.sharing import shared_through

MAIL = """\
A pupil in your class “{name}” wrote something that may mean they are in danger.
The tutor showed them where to get help. Please see who it is, and what they wrote:

{link}

You get no more mail about this pupil until you mark it as seen.
"""


def alert_teachers(disclosure: Disclosure, **_: Any) -> None:
    """Each who can read its conversation, or all of the pupil's if it has none.

    None hears of the same words twice.
    """
    conversation = disclosure.conversation
    for membership in _told_through(disclosure):
        earlier = list(membership.alerts.select_related("disclosure"))
        if not _is_news(disclosure, earlier):
            continue
        membership.alerts.create(conversation=conversation, disclosure=disclosure)
        if all(alert.seen_at for alert in earlier):
            _mail(membership)


def _told_through(disclosure: Disclosure) -> Iterable[Membership]:
    conversation, memberships = disclosure.conversation, disclosure.learner.memberships
    if conversation is None:
        return memberships.all()
    if conversation.setup_id:  # its teacher cannot read it, but must hear of danger all the same
        return memberships.filter(work__conversation=conversation)
    return shared_through(conversation)


def _is_news(disclosure: Disclosure, earlier: list[ClassAlert]) -> bool:
    heard = [
        passage
        for alert in earlier
        if alert.disclosure
        for passage in alert.disclosure.standing_passages
    ]
    said = disclosure.place == Disclosure.Place.MESSAGE
    return not disclosure.passages or not all(
        is_heard(passage, heard, said) for passage in disclosure.passages
    )


def _mail(membership: Membership) -> None:
    school_class = membership.school_class
    link = settings.TUTOR_SITE_URL + reverse("classes:pupil", args=[school_class.id, membership.id])
    for teacher in teachers_of(school_class):
        queue_alert(teacher, "a pupil", MAIL.format(name=school_class.name, link=link))


def in_danger(memberships: QuerySet[Membership]) -> list[Membership]:
    return list(
        memberships.filter(alerts__isnull=False, alerts__seen_at=None).distinct().order_by("name")
    )


def must_warn(request: HttpRequest, pupils: list[Membership]) -> bool:
    """Before they are removed. An alert may have come since the page asked."""
    return bool(pupils) and request.POST.get("warned_of") != str(len(pupils))


def banners(alerts: QuerySet[ClassAlert]) -> list[dict[str, str]]:
    """One for each class with alerts that are not seen.

    It names nobody, since a teacher's screen is often shown.
    """
    pupils = Membership.objects.filter(id__in=alerts.filter(seen_at=None).values("membership"))
    classes = pupils.values_list("school_class", "school_class__name").annotate(count=Count("id"))
    return [
        {
            "text": (
                f"{'A pupil' if count == 1 else f'{count} pupils'} in “{name}” may be in danger."
            ),
            "url": reverse("classes:class", args=[class_id]),
        }
        for class_id, name, count in classes.order_by("school_class__name", "school_class")
    ]
