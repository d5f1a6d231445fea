"""What one learner may ask of the model. A limit of 0 is no limit."""

from datetime import timedelta
from math import ceil

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.template.defaultfilters import pluralize
from django.utils import timezone

from tutor.models import Conversation, LearnerUse
from tutor.models.turn import ACTIVE, Turn
from tutor.turns.limits.tokens import day_is_spent
from tutor.web.refusals import OverLimit

MINUTE = timedelta(minutes=1)
DAY_SPENT = (
    "The tutor has done all the work that it can do today. Your text is safe. You can ask again in "
    "{wait}."
)
DAY_FULL = (
    "You have sent {most} messages today. That is the limit. Your text is safe. You can send more "
    "in {wait}."
)
TOO_FAST = (
    "You are sending messages very fast. Your text is safe. Please wait {wait}, then try again."
)
AT_ONCE = (
    "The tutor is still answering you in other conversations. Your text is safe. Please wait until "
    "one ends."
)
PROFILES = (
    "You have made {most} profiles today. You can make a new one in {wait}, or fill it in yourself "
    "now."
)
TUTOR_FULL = (
    "You have sent {most} messages to this tutor. That is the limit. Please finish your text, then "
    "go on."
)


def admit_message(conversation: Conversation) -> None:
    """Call it in the transaction that has just queued the turn, which a refusal then undoes."""
    if not conversation.setup_id:
        return _count_message(conversation.owner_id)
    # Counted for each tutor. A day's limit would fall on the last tutor, and a minute's on the
    # fastest.
    most = settings.TUTOR_MESSAGES_PER_TUTOR
    if most and conversation.turns.count() > most:
        raise OverLimit(TUTOR_FULL.format(most=most))


def admit_retry(conversation: Conversation, *, failed: bool) -> None:
    """A failure is not the learner's doing.

    A reply that they stopped and ask for again is paid for again.
    """
    if failed:
        _locked_use(conversation.owner_id)
        _check_running(conversation.owner_id)
    elif conversation.setup_id:
        use = _locked_use(conversation.owner_id)
        _count_minute(use)
        use.save()
    else:
        _count_message(conversation.owner_id)


@transaction.atomic
def admit_profile(user_id: int) -> None:
    use, most = _locked_use(user_id), settings.TUTOR_PROFILES_PER_DAY
    _check_budget()
    if most and use.profiles >= most:
        raise OverLimit(PROFILES.format(most=most, wait=until_tomorrow()))
    use.profiles += 1
    use.save()


def refund_profile(user_id: int) -> None:
    LearnerUse.objects.filter(user=user_id, profiles__gt=0).update(profiles=F("profiles") - 1)


def until_tomorrow() -> str:
    """A length of time, since the learner's time zone is not known."""
    now = timezone.localtime()
    minutes = 24 * 60 - now.hour * 60 - now.minute
    if minutes < 120:
        return f"{minutes} minute{pluralize(minutes)}"
    return f"about {ceil(minutes / 60)} hours"


def _count_message(user_id: int) -> None:
    use, most = _locked_use(user_id), settings.TUTOR_MESSAGES_PER_DAY
    _check_budget()
    if most and use.messages >= most:
        raise OverLimit(DAY_FULL.format(most=most, wait=until_tomorrow()))
    _count_minute(use)
    _check_running(user_id)
    use.messages += 1
    use.save()


def _count_minute(use: LearnerUse) -> None:
    now, most = timezone.now(), settings.TUTOR_MESSAGES_PER_MINUTE
    if now - use.minute_began_at >= MINUTE:
        use.minute_began_at, use.messages_this_minute = now, 0
    if most and use.messages_this_minute >= most:
        seconds = ceil((use.minute_began_at + MINUTE - now).total_seconds())
        raise OverLimit(TOO_FAST.format(wait=f"{seconds} second{pluralize(seconds)}"))
    use.messages_this_minute += 1


def _check_running(user_id: int) -> None:
    most = settings.TUTOR_REPLIES_AT_ONCE
    if most and Turn.objects.filter(conversation__owner=user_id, status__in=ACTIVE).count() > most:
        raise OverLimit(AT_ONCE)


def _check_budget() -> None:
    if day_is_spent():
        raise OverLimit(DAY_SPENT.format(wait=until_tomorrow()))


def _locked_use(user_id: int) -> LearnerUse:
    """The lock makes one learner's requests take turns, whichever processes they reach."""
    use, _ = LearnerUse.objects.select_for_update().get_or_create(user_id=user_id)
    if use.day != timezone.localdate():
        use.day, use.messages, use.profiles = timezone.localdate(), 0, 0
    return use
