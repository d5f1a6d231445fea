"""Making a study, and freezing it."""

from django.db import transaction
from django.utils.text import slugify

from accounts.models import User
from survey.design import Design
from survey.models import Study, Version
from survey.models.study import new_code
from tutor.models import Setup
from tutor.pipeline.prompts import shipped
from tutor.turns.model import current_endpoint


def create_study(design: Design, owner: User | None, simulated: bool = False) -> Study:
    name = f"{slugify(design.title)[:60].strip('-') or 'study'}-{new_code(4).lower()}"
    return Study.objects.create(name=name, owner=owner, working_design=design.model_dump(), simulated=simulated)


@transaction.atomic
def freeze(study: Study) -> Version:
    """A new version, from the working design and the model and prompts of this moment."""
    endpoint, prompts = current_endpoint(), shipped()
    setup = Setup.objects.create(
        model=endpoint.model if endpoint else "",
        provider=endpoint.address if endpoint and not endpoint.embedded else "",
        prompts=dict(prompts.texts),
        prompt_version=prompts.version,
        even_wait=study.working_design["even_wait"],
    )
    return study.versions.create(number=study.versions.count() + 1, frozen_design=study.working_design, setup=setup)
