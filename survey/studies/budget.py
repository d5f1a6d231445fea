"""A spent budget stops only enrolment.

Stopping those who have joined would hit the costliest arm first.
"""

from django.db import transaction

from survey.models import Study
from survey.studies import versions
from survey.studies.setups import setups_in
from tutor.for_studies import day_is_spent, tokens_spent, until_tomorrow


def spent_by(study: Study) -> int:
    return tokens_spent(setup__in=setups_in(study))


def is_spent(study: Study) -> bool:
    return study.token_budget is not None and spent_by(study) >= study.token_budget


def why_nobody_can_join(study: Study) -> str:
    """For the person who tries. Empty while the budgets last."""
    if study.simulated:
        return ""
    if is_spent(study):
        return "This study is full for now. Please ask the researcher if there will be more places."
    if day_is_spent():
        return f"This study cannot take more people today. Please try again in {until_tomorrow()}."
    return ""


@transaction.atomic
def set_budget(study: Study, tokens: int | None, actor: str) -> None:
    before = Study.objects.select_for_update().get(pk=study.pk).token_budget
    if tokens != before:
        Study.objects.filter(pk=study.pk).update(token_budget=tokens)
        versions.log(
            study,
            actor,
            "changed the token budget",
            f"From {_written(before)} to {_written(tokens)}",
        )


def _written(tokens: int | None) -> str:
    return "no limit" if tokens is None else f"{tokens:,}"
