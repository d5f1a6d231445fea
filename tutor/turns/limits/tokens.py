"""What the site has spent on the model."""

from collections.abc import Iterable
from math import ceil
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from tutor.models import Setup, TokenUse
from tutor.pipeline.journal import Step

BYTES_PER_TOKEN = 4  # of UTF-8, so that other scripts count for more than English


def count_tokens(steps: Iterable[Step], setup_id: int | None) -> None:
    tokens, today = sum(map(_tokens_of, steps)), timezone.localdate()
    if not tokens:
        return
    with transaction.atomic(savepoint=False):
        # With one row for all, every turn of a school would queue for its lock.
        free = TokenUse.objects.select_for_update(skip_locked=True).filter(
            day=today, setup=setup_id
        )
        if row := free.values_list("pk", flat=True).first():
            TokenUse.objects.filter(pk=row).update(tokens=F("tokens") + tokens)
        else:  # the study may have been deleted while the call ran
            TokenUse.objects.create(
                day=today, setup=Setup.objects.filter(pk=setup_id or 0).first(), tokens=tokens
            )


def tokens_spent(**which: Any) -> int:
    return TokenUse.objects.filter(**which).aggregate(sum=Sum("tokens", default=0))["sum"]


def day_is_spent() -> bool:
    budget = settings.TUTOR_TOKENS_PER_DAY
    return bool(budget) and tokens_spent(day=timezone.localdate()) >= budget


def _tokens_of(step: Step) -> int:
    """A server may report no usage, and a cancelled call never does. Both are still paid for."""
    # An outage must not spend the budget.
    if not step.prompt or (step.error and step.prompt_tokens is None):
        return 0
    prompt = "".join(message["content"] for message in step.prompt)
    read = _known_or_guessed(step.prompt_tokens, prompt)
    return read + _known_or_guessed(step.completion_tokens, step.raw)


def _known_or_guessed(tokens: int | None, text: str) -> int:
    return ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN) if tokens is None else tokens
