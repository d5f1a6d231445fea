"""Giving each finished draft to the scorer and the detector, when they have nothing else to do.

The drafts are found in the database, so neither a restart nor the way that a trial ended loses one.
"""

import logging
import time
from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from survey.models import DraftMeasure, Trial
from survey.results.tidy import prompt_of
from survey.results.written import DRAFTS
from tutor.for_studies import ScorerProcess, claim_oldest, in_database
from tutor.language.alignment import unix_lines
from tutor.language.scorer import ScorerError
from tutor.models import Turn
from tutor.models.setup import detector_in_use, detector_runs, scorer_in_use
from tutor.models.turn import ACTIVE

LEASE = timedelta(seconds=60)  # at worst, two processes measure one very long draft
LOOK_SECONDS = 10  # after a look that found nothing
MAX_FAILURES = 3
BATCH = 200
SETUP = "participant__version__setup"

log = logging.getLogger(__name__)


class Measurer:
    def __init__(self) -> None:
        self._look_at = 0.0

    async def __call__(self, process: ScorerProcess) -> bool:
        """Measures one draft. False if there is none."""
        if time.monotonic() < self._look_at:
            return False
        if (row := await in_database(_claim)) is None:
            self._look_at = time.monotonic() + LOOK_SECONDS
            return False
        try:
            results = await _measure(row, process)
        except ScorerError as error:
            log.warning("%s of trial %s failed: %s", row, row.trial_id, str(error))
            results = {"failures": F("failures") + 1}
        await in_database(_save, row, results)
        return True


def _claim() -> DraftMeasure | None:
    # A study's turn waits only a moment for the scorer, and must not find it busy.
    if Turn.objects.filter(status__in=ACTIVE, setup__isnull=False).exists():
        return None
    if not _queue().filter(free_at__lte=timezone.now()).exists():
        _add_new_drafts()
    claimed = claim_oldest(_queue(), LEASE)
    with_setup = DraftMeasure.objects.select_related(f"trial__{SETUP}")
    return claimed and with_setup.filter(pk=claimed.pk).first()


def _own_scorer(path: str) -> Q:
    return Q(**{f"{path}__scorer": scorer_in_use()})


def _own_detector(path: str) -> Q:
    return Q(**{f"{path}__detector": detector_in_use()}) if detector_runs() else Q(pk__in=[])


def _queue() -> QuerySet[DraftMeasure]:
    path = f"trial__{SETUP}"
    lacks_profile = Q(profile__isnull=True) & _own_scorer(path)
    lacks_errors = Q(errors=None) & _own_detector(path)
    return DraftMeasure.objects.filter(
        lacks_profile | lacks_errors,
        failures__lt=MAX_FAILURES,
        trial__participant__withdrawn_at=None,
    )


def _add_new_drafts() -> None:
    trials = Trial.objects.filter(
        _own_scorer(SETUP) | _own_detector(SETUP),
        ~Exists(DraftMeasure.objects.filter(trial=OuterRef("pk"))),
        finished_at__isnull=False,
        participant__study__simulated=False,
    )
    rows = [
        DraftMeasure(trial=trial, draft=draft)
        for trial in trials.exclude(first_draft="", final_draft="")[:BATCH]
        for draft in DRAFTS
        if getattr(trial, f"{draft}_draft")
    ]
    DraftMeasure.objects.bulk_create(rows, ignore_conflicts=True)


async def _measure(row: DraftMeasure, process: ScorerProcess) -> dict[str, Any]:
    """Only with what the study recorded. Weights can be replaced under a running server."""
    trial, version = row.trial, row.trial.participant.version
    text, setup = unix_lines(getattr(trial, f"{row.draft}_draft")), version.setup
    results: dict[str, Any] = {}
    if row.profile is None and setup.scorer == scorer_in_use():
        profile = await process.score(text, prompt_of(version.design, trial.task, trial.prompt)[0])
        if profile.scorer != setup.scorer:
            raise ScorerError("The scorer is no longer the study’s.")
        results["profile"] = profile.model_dump()
    if row.errors is None and detector_runs() and setup.detector == detector_in_use():
        proofreading = await process.proofread(text)
        if proofreading.detector != setup.detector:
            return results | {"failures": F("failures") + 1}
        results["errors"] = len(proofreading.errors)
    return results


def _save(row: DraftMeasure, results: dict[str, Any]) -> None:
    DraftMeasure.objects.filter(pk=row.pk).update(**results)
