"""A mark for a gradebook is stored with its return, and tried until the platform takes it.

Any process may deliver. A crash after sending sends the mark twice, which changes nothing there.
"""

import logging
import threading
from datetime import timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from tutor.lti.gradebook import Gradebooks, NotSent
from tutor.models import ClassTask, ClassWork, Mark, MarkDelivery, PlatformCourse, SchoolClass

LEASE = timedelta(minutes=3)  # a try that a crash broke off is made again after this
FIRST_PAUSE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(hours=1)
MAX_TRIES = 80  # about three days

log = logging.getLogger(__name__)
_delivering = threading.Lock()


def on_mark_returned(mark: Mark, **_: Any) -> None:
    courses = PlatformCourse.objects.filter(school_class__tasks__work__submissions__mark=mark)
    for course in courses:
        _queue(course, ClassWork.objects.filter(submissions__mark=mark))


def queue_returned(course: PlatformCourse, task: ClassTask | None = None) -> int:
    """All of the class's returned marks, or one assignment's, whether sent before or not."""
    work = ClassWork.objects.filter(task__school_class=course.school_class_id)
    return _queue(course, work.filter(task=task) if task else work)


def failures_in(school_class: SchoolClass) -> QuerySet[MarkDelivery]:
    deliveries = MarkDelivery.objects.filter(
        course__school_class=school_class,
        work__task__school_class=school_class,
        work__membership__isnull=False,
    )
    return deliveries.exclude(error="")


def try_again(school_class: SchoolClass) -> int:
    transaction.on_commit(deliver_soon)
    return failures_in(school_class).update(due_at=timezone.now(), tries=0, error="")


def _queue(course: PlatformCourse, work: QuerySet[ClassWork]) -> int:
    """A pupil who joined by the code or from a list has no row in the platform's gradebook."""
    if not course.takes_marks:
        return 0
    marked = work.filter(
        id__in=_with_totals().values("submission__work"),
        membership__pupil__platform_account__issuer=course.deployment.registration.issuer,
    )
    afresh = {"due_at": timezone.now(), "tries": 0, "error": "", "sent_at": None}
    rows = [MarkDelivery(course=course, work=each, **afresh) for each in marked]
    MarkDelivery.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["course", "work"], update_fields=list(afresh)
    )
    transaction.on_commit(deliver_soon)
    return len(rows)


def _with_totals() -> QuerySet[Mark]:
    return Mark.objects.returned().exclude(total=None)


def _due() -> QuerySet[MarkDelivery]:
    return MarkDelivery.objects.filter(due_at__lte=timezone.now())


def deliver_soon() -> None:
    """On a thread of its own, so that nobody waits for a platform."""
    if not _delivering.locked() and _due().exists():
        threading.Thread(target=_deliver_and_close, name="gradebook", daemon=True).start()


def _deliver_and_close() -> None:
    try:
        with _delivering:
            deliver()
    except Exception as error:
        log.warning("Sending marks broke off, and will go on: %s", type(error).__name__)
    finally:
        connection.close()


def deliver() -> None:
    with Gradebooks() as gradebooks:
        while delivery := _due().order_by("due_at").first():
            lease = timezone.now() + LEASE
            row = MarkDelivery.objects.filter(id=delivery.id)
            if row.filter(due_at=delivery.due_at).update(due_at=lease, tries=delivery.tries + 1):
                # A mark that is returned again meanwhile ends the lease, and so is sent after this.
                _try(delivery, row.filter(due_at=lease), gradebooks)


def _try(delivery: MarkDelivery, leased: QuerySet[MarkDelivery], gradebooks: Gradebooks) -> None:
    # Before the mark is read, so that a later mark always has a later time.
    read_at = timezone.now()
    marks = _with_totals().filter(
        submission__work=delivery.work_id,
        submission__work__membership__isnull=False,
        submission__work__task__school_class=delivery.course.school_class_id,
    )
    if (mark := marks.order_by("submission__number").last()) is None:
        leased.delete()  # it was taken back, or its pupil or its assignment has gone
        return
    try:
        gradebooks.send(delivery.course, mark, read_at)
    except NotSent as failure:
        log.warning("Delivery %s of a mark failed: %s", delivery.id, failure)
        pause = min(FIRST_PAUSE * 2 ** min(delivery.tries, 10), LONGEST_PAUSE)
        is_last = delivery.tries + 1 >= MAX_TRIES
        leased.update(error=str(failure), due_at=None if is_last else timezone.now() + pause)
    else:
        leased.update(error="", due_at=None, sent_at=timezone.now())
