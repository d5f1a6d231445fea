"""Becoming a rater of one study, and ceasing to be one."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from accounts.models import User
from survey.models import Rater, Study
from survey.studies.versions import log

VALID_FOR = timedelta(days=30)


@transaction.atomic
def invite(study: Study, actor: str) -> Rater:
    Study.objects.select_for_update().get(pk=study.pk)
    last = study.raters.aggregate(last=Max("number"))["last"] or 0
    rater = study.raters.create(number=last + 1)
    log(study, actor, "invited a rater", str(rater))
    return rater


def is_open(rater: Rater) -> bool:
    """Whether somebody can still accept this invitation."""
    in_time = timezone.now() < rater.invited_at + VALID_FOR
    return bool(rater.code) and in_time and not rater.is_removed


@transaction.atomic
def accept(invitation: Rater, user: User) -> Rater | None:
    """None if somebody else was quicker.

    One person is one rater, so whoever rated this study before takes up their old role.
    """
    study = Study.objects.select_for_update().get(pk=invitation.study_id)
    earlier = study.raters.filter(user=user).first()
    if earlier and not earlier.is_removed:
        return earlier
    unused = study.raters.filter(pk=invitation.pk, is_removed=False).exclude(code="")
    if not unused.exists():
        return None
    if earlier:
        unused.delete()
    rater = earlier or invitation
    rater.user, rater.code, rater.is_removed = user, "", False
    rater.save()
    User.objects.filter(pk=user.pk).update(is_rater=True)
    log(study, user.username, "became a rater", str(rater))
    return rater


@transaction.atomic
def remove(rater: Rater, actor: str) -> None:
    """Their finished ratings still count."""
    log(rater.study, actor, "removed a rater", str(rater))
    if Rater.objects.filter(pk=rater.pk).exclude(code="").delete()[0]:
        return
    Rater.objects.filter(pk=rater.pk).update(is_removed=True)
    rater.ratings.filter(finished_at=None).delete()
    users = User.objects.filter(rater_roles=rater)
    users.exclude(rater_roles__is_removed=False).update(is_rater=False)
