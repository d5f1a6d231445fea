"""Drafts for human raters, who must not learn the condition, the participant, or which
draft it is.
"""

from dataclasses import dataclass

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from survey.models import DraftScore, Study, Trial
from survey.results.tidy import counted, prompt_of
from survey.results.written import DRAFTS
from tutor.language.rubrics import RUBRICS, Rubric


@dataclass(frozen=True)
class Item:
    token: str  # all that a page may say about which draft this is
    trial: int
    draft: str


@dataclass(frozen=True)
class Script:
    """All that a rater sees."""

    prompt: str
    rubric: Rubric
    text: str


class Pile:
    """One rater's drafts.

    Sorting by token shuffles them for that rater, and the order survives new drafts.
    """

    def __init__(self, study: Study, rater: str) -> None:
        self.rater = rater
        # Only finished trials, or a first draft would give itself away by coming early.
        trials = Trial.objects.filter(participant__in=counted(study), finished_at__isnull=False)
        trials = trials.exclude(_has_a_stored_rubric(study))
        items = [
            Item(
                salted_hmac("rating", f"{rater} {trial} {draft}", algorithm="sha256").hexdigest()[
                    :24
                ],
                trial,
                draft,
            )
            for draft in DRAFTS
            for trial in trials.filter(**{f"{draft}_draft__regex": r"\S"}).values_list(
                "id", flat=True
            )
        ]
        self.items = sorted(items, key=lambda item: item.token)
        by_draft = {(item.trial, item.draft): item for item in items}
        scores = DraftScore.objects.filter(trial__in=trials, rater=rater).order_by("created_at")
        rows = scores.values_list("trial", "draft", "score")
        self.scores = {
            by_draft[trial, draft]: score
            for trial, draft, score in rows
            if (trial, draft) in by_draft
        }

    def find(self, token: str) -> Item | None:
        return next((item for item in self.items if item.token == token), None)

    def next_unscored(self) -> Item | None:
        return next((item for item in self.items if item not in self.scores), None)

    def last_scored(self) -> Item | None:
        return next(reversed(self.scores), None)

    def score(self, item: Item, score: int) -> None:
        values = {"score": score, "created_at": timezone.now()}
        DraftScore.objects.update_or_create(
            trial_id=item.trial, draft=item.draft, rater=self.rater, defaults=values
        )


def _has_a_stored_rubric(study: Study) -> Q:
    """Such a task has no scale from 0 to 5, so only invited raters rate it."""
    condition = Q()
    for version in study.versions.all():
        for task in version.design.raters_rubrics:
            if prompt_of(version.design, task, 1)[1] not in RUBRICS:
                condition |= Q(participant__version=version, task=task)
    return condition


def script_of(item: Item) -> Script:
    trial = Trial.objects.select_related("participant__version").get(id=item.trial)
    prompt, rubric = prompt_of(trial.participant.version.design, trial.task, trial.prompt)
    return Script(prompt, RUBRICS[rubric], getattr(trial, f"{item.draft}_draft").strip())
