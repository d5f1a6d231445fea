"""Making a learner's profile from their introduction."""

import logging

from asgiref.sync import sync_to_async
from django.utils import timezone

from accounts.models import User
from tutor.backends.database import release_connection
from tutor.llm.calls import ModelError
from tutor.llm.faults import SelfHarmFiltered
from tutor.models import LearnerProfile, Setup
from tutor.pipeline import danger
from tutor.pipeline.journal import Journal, Step
from tutor.pipeline.run import make_profile
from tutor.pipeline.steps import off_loop
from tutor.pipeline.terms import Profile
from tutor.safeguarding.door import found_by_filter
from tutor.turns.limits.learners import admit_profile, refund_profile
from tutor.turns.limits.tokens import count_tokens
from tutor.turns.model import prompts_for, runs_with, share_for
from tutor.turns.store import record_of

log = logging.getLogger(__name__)


class _ProfileJournal(Journal):
    def __init__(self, user: User, setup: Setup | None) -> None:
        self._user, self._setup = user, setup

    async def step_ended(self, step: Step) -> None:
        await sync_to_async(count_tokens)([step], self._setup.pk if self._setup else None)
        await record_of(step, learner=self._user, **runs_with(self._setup)).asave()


async def build_profile(user: User, introduction: str, setup: Setup | None = None) -> Profile:
    """The introduction is stored first, so it is still there if the model fails."""
    stored, _ = await LearnerProfile.objects.aupdate_or_create(
        user=user, defaults={"introduction": introduction}
    )
    if setup is None:  # a participant makes just one
        await sync_to_async(admit_profile)(user.pk)
    await sync_to_async(release_connection)()
    # The profile goes into every prompt, so it must not tell of danger.
    rest = danger.without(introduction, await off_loop(danger.passages, introduction))
    try:
        with share_for(setup, timezone.now()) as model:
            profile = await make_profile(
                rest, model, _ProfileJournal(user, setup), prompts_for(setup)
            )
    except ModelError as error:
        log.error("The profile of user %s failed: %s", user.pk, error)
        await sync_to_async(refund_profile)(user.pk)
        if isinstance(error, SelfHarmFiltered):
            await sync_to_async(found_by_filter)(user.pk, introduction)
        raise
    stored.data = profile.model_dump()
    await stored.asave(update_fields=["data", "updated_at"])
    return profile
