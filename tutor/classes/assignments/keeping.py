"""Keeping what pupils have handed in from a careless deletion."""

from django.http import HttpRequest

from tutor.models import ClassWork


def texts_handed_in(**whose: object) -> int:
    """Takes filters of ClassWork."""
    work = ClassWork.objects.filter(**whose, membership__isnull=False, submissions__isnull=False)
    return work.distinct().count()


def is_unconfirmed(request: HttpRequest, handed_in: int) -> bool:
    """Before a teacher loses them. More may have come since the page asked."""
    return bool(handed_in) and request.POST.get("losing") != str(handed_in)
