"""Making a learner's profile from their introduction."""

import logging

from accounts.models import User
from tutor.llm.calls import ModelError
from tutor.models import LearnerProfile, Setup
from tutor.pipeline.journal import Journal, Step
from tutor.pipeline.run import make_profile
from tutor.pipeline.terms import Profile
from tutor.turns.model import model_for, prompts_for, runs_with
from tutor.turns.store import record_of

log = logging.getLogger(__name__)


class _ProfileJournal(Journal):
    def __init__(self, user: User, setup: Setup | None) -> None:
        self._user, self._setup = user, setup

    async def step_ended(self, step: Step) -> None:
        await record_of(step, learner=self._user, **runs_with(self._setup)).asave()


async def build_profile(user: User, introduction: str, setup: Setup | None = None) -> Profile:
    """The introduction is stored first, so it is still there if the model fails."""
    stored, _ = await LearnerProfile.objects.aupdate_or_create(user=user, defaults={"introduction": introduction})
    try:
        profile = await make_profile(introduction, model_for(setup), _ProfileJournal(user, setup), prompts_for(setup))
    except ModelError as error:
        log.error("The profile of user %s failed: %s", user.pk, error)
        raise
    stored.data = profile.model_dump()
    await stored.asave(update_fields=["data", "updated_at"])
    return profile
