"""How many were invited, and what they answered. Never for one class, which could name them."""

from collections import Counter
from typing import NamedTuple

from survey.models import InvitedPupil, Study
from tutor.models import Membership

Answer = InvitedPupil.Answer


class Invitations(NamedTuple):
    classes: int
    invited: int  # the sum of the next four
    agreed: int  # with those who withdrew later
    declined: int
    too_young: int
    unanswered: int


def invitations_of(study: Study) -> Invitations:
    answers = Counter(study.invited_pupils.values_list("answer", flat=True))
    counts = {
        "agreed": answers[Answer.AGREED] + answers[Answer.WITHDREW],
        "declined": answers[Answer.DECLINED],
        "too_young": answers[Answer.TOO_YOUNG],
        "unanswered": answers[Answer.NONE] + _newcomers(study),
    }
    return Invitations(study.classes.count(), sum(counts.values()), **counts)


def _newcomers(study: Study) -> int:
    """Pupils who joined a class after it was invited, and have done nothing in the study yet."""
    taking_part = study.classes.filter(left_at=None).values("school_class")
    members = Membership.objects.filter(school_class__in=taking_part)
    if study.closed_at:
        members = members.filter(joined_at__lte=study.closed_at)
    known = study.invited_pupils.exclude(user=None).values("user")
    return members.exclude(pupil__in=known).values("pupil").distinct().count()
