"""Starting the rating, and drawing the drafts for practice and for double rating."""

import hashlib
import math

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from survey.design import Design, RatingRules
from survey.models import PooledDraft, RatingScheme, Study, Trial
from survey.results.written import DRAFTS, finished_trials
from survey.studies.versions import Refused, log
from tutor.models.rubric import rubric_tables

ALREADY_STARTED = "Rating has already started, so its rules cannot change."
NOTHING_YET = (
    "There is no draft to rate yet. Drafts come when their writer has finished the whole study, "
    "or when you close it. Check too which drafts you have chosen."
)


def scheme_of(study: Study) -> RatingScheme | None:
    return study.rating_schemes.filter(pilot=study.status == Study.Status.PILOT).first()


def pool_of(scheme: RatingScheme) -> QuerySet[PooledDraft]:
    return scheme.pool.filter(trial__participant__withdrawn_at=None)


@transaction.atomic
def start(study: Study, design: Design, actor: str) -> RatingScheme:
    """Freezes the design's rules and rubrics. Raises Refused."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if scheme_of(study):
        raise Refused(ALREADY_STARTED)
    rubric_by_task = design.raters_rubrics
    tables = rubric_tables(rubric_by_task.values())
    scheme = study.rating_schemes.create(
        pilot=study.status == Study.Status.PILOT,
        frozen_rules=design.raters.model_dump(),
        rubric_by_task=rubric_by_task,
        frozen_rubrics={key: table.model_dump() for key, table in tables.items()},
    )
    fill(scheme)
    if not scheme.pool.exists():
        raise Refused(NOTHING_YET)
    log(study, actor, "started the rating", ", ".join(table.name for table in tables.values()))
    return scheme


@transaction.atomic
def fill(scheme: RatingScheme) -> None:
    """Adds the drafts that have become ready, and locks the scheme until the transaction ends."""
    RatingScheme.objects.select_for_update().get(pk=scheme.pk)
    new = sorted(new_drafts(scheme), key=lambda pooled: _lot(scheme.study, pooled))
    if not new:
        return
    pool, rules = pool_of(scheme), scheme.rules
    size, doubled = pool.count(), pool.filter(ratings_needed__gt=1).count()
    due = math.ceil((size + len(new)) * rules.double_percent / 100) - doubled
    for pooled in new[: max(0, due)]:
        pooled.ratings_needed = 2
    if not size:
        # From the other end, since a draft that was practised on says nothing about agreement.
        for pooled in new[::-1][: rules.practice_drafts]:
            pooled.for_practice = True
    PooledDraft.objects.bulk_create(new, batch_size=500)


def new_drafts(scheme: RatingScheme) -> list[PooledDraft]:
    """Those that are ready, and join the pool when a rater next asks for work."""
    trials = _ready(scheme.study).filter(task__in=scheme.rubric_by_task)
    if scheme.rules.drafts == "tests":
        trials = trials.filter(condition="")
    unpooled = trials.exclude(Exists(PooledDraft.objects.filter(trial=OuterRef("pk"))))
    return [
        pooled
        for trial in unpooled.select_related("participant")
        for draft in _rated_drafts(scheme.rules)
        if (pooled := PooledDraft(scheme=scheme, trial=trial, draft=draft)).text
    ]


def _rated_drafts(rules: RatingRules) -> tuple[str, ...]:
    return DRAFTS if rules.drafts == "all" else ("final",)


def _ready(study: Study) -> QuerySet[Trial]:
    """A person's drafts come all at once, or a pre-test would stand out by being early."""
    trials = finished_trials(study).exclude(first_draft="", final_draft="")
    return trials if study.closed_at else trials.filter(participant__finished_at__isnull=False)


def _lot(study: Study, pooled: PooledDraft) -> bytes:
    trial = pooled.trial
    name = (trial.participant.pseudonym, trial.wave, trial.task, trial.position, pooled.draft)
    return hashlib.sha256(repr((study.seed, *name)).encode()).digest()
