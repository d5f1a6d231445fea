"""Making a learner's profile from their introduction."""

import logging

from accounts.models import User
from tutor.llm.calls import ModelError
from tutor.models import LearnerProfile
from tutor.pipeline.journal import Journal, Step
from tutor.pipeline.prompts import shipped
from tutor.pipeline.run import make_profile
from tutor.pipeline.terms import Profile
from tutor.turns.model import current_model, model_name
from tutor.turns.store import record_of

log = logging.getLogger(__name__)


class _ProfileJournal(Journal):
    def __init__(self, user: User) -> None:
        self._user = user

    async def step_ended(self, step: Step) -> None:
        await record_of(step, learner=self._user, model=model_name(), prompt_version=shipped().version).asave()


async def build_profile(user: User, introduction: str) -> Profile:
    """The introduction is stored first, so it is still there if the model fails."""
    stored, _ = await LearnerProfile.objects.aupdate_or_create(user=user, defaults={"introduction": introduction})
    try:
        profile = await make_profile(introduction, current_model(), _ProfileJournal(user))
    except ModelError as error:
        log.error("The profile of user %s failed: %s", user.pk, error)
        raise
    stored.data = profile.model_dump()
    await stored.asave(update_fields=["data", "updated_at"])
    return profile
