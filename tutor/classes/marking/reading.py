"""The tutor reads each submission for its teachers: first for errors, then for levels.

The work is stored and tried again, and marking never waits for it. Nothing of it goes into the
pupil's conversation, which they can download.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from django.utils import timezone

from tutor.backends.database import in_database, retry_while_down, storable
from tutor.classes.marking import reading_queue
from tutor.classes.marking.notes import TutorNote
from tutor.drafts.note_making import best_errors, evidence_notes, language_note
from tutor.drafts.standing import digest
from tutor.language.proofreading import BASIC
from tutor.llm.calls import ModelError
from tutor.models import Note, TutorReading
from tutor.models.rubric import BUILT_IN, rubric_table
from tutor.models.setup import detector_runs
from tutor.pipeline.calibrated import ScorerNotReady
from tutor.pipeline.journal import Journal, Step
from tutor.pipeline.run import assess_draft
from tutor.pipeline.terms import Assessment, NoScore, Outcome, Request
from tutor.turns.detector import proofread_unstored
from tutor.turns.limits.tokens import count_tokens, day_is_spent
from tutor.turns.model import share_for
from tutor.turns.scorer import unstored_scoring

LOOK_SECONDS = 2
AT_ONCE = 3  # assessments, in one process
BEHIND_TURNS = timedelta(minutes=10)  # in the line for the model, since no learner is waiting
FIRST_PAUSE = timedelta(seconds=15)  # it doubles after each failure
MAX_TRIES = 11  # over about four hours. Opening the text then starts them again
DETECTOR_TRIES = 3  # while the detector loads, and only the rules answer

UNREACHABLE = "The tutor could not propose levels yet, and will try again. You need not wait."
TOO_SMALL = "The tutor proposes no level here, because its model is too small to be believed."

log = logging.getLogger(__name__)


@asynccontextmanager
async def reading_here() -> AsyncIterator[None]:
    working = asyncio.create_task(_keep_reading())
    try:
        yield
    finally:
        working.cancel()
        await asyncio.wait([working], timeout=LOOK_SECONDS)


async def _keep_reading() -> None:
    """A slow model holds up nobody's language notes."""
    assessing: set[asyncio.Task[None]] = set()
    async with asyncio.TaskGroup() as group:
        while True:
            reading = await _next(only_errors=len(assessing) >= AT_ONCE)
            if reading is None:
                await asyncio.sleep(LOOK_SECONDS)
            elif reading.errors_due:
                await read(reading)
            else:
                assessing.add(task := group.create_task(read(reading)))
                task.add_done_callback(assessing.discard)


async def _next(only_errors: bool) -> TutorReading | None:
    try:
        return await in_database(reading_queue.claim, only_errors)
    except Exception as error:
        log.warning("The tutor’s readings are held up by %s", type(error).__name__)
        return None


async def read(reading: TutorReading) -> None:
    """The next part of one that was claimed. It never raises."""
    try:
        try:
            changes = await (_errors(reading) if reading.errors_due else _levels(reading))
        except (ModelError, ScorerNotReady) as error:
            log.warning("Submission %s gets no levels yet: %s", reading.submission_id, error)
            changes = _later(reading) | {"no_proposal": UNREACHABLE}
        except Exception:
            log.exception("Submission %s could not be read", reading.submission_id)
            changes = _later(reading)
        on_that_rubric = TutorReading.objects.filter(id=reading.id, rubric=reading.rubric)
        await retry_while_down(on_that_rubric.update, **changes)
    except Exception as error:  # its lease will end
        log.warning("A reading was not saved, because of %s", type(error).__name__)


def _later(reading: TutorReading) -> dict[str, Any]:
    tries = reading.tries + 1
    due_at = timezone.now() + FIRST_PAUSE * 2**reading.tries
    return {"tries": tries, "due_at": due_at if tries < MAX_TRIES else None}


async def _errors(reading: TutorReading) -> dict[str, Any]:
    text = reading.submission.text
    result = await proofread_unstored(text)
    errors = [language_note(text, error) for error in best_errors(result.errors)]
    notes = {"notes": _stored(errors, Note.Kind.LANGUAGE)}
    if result.detector == BASIC and detector_runs() and reading.tries < DETECTOR_TRIES:
        return notes | _later(reading)
    return notes | {"errors_due": False, "tries": 0, "due_at": timezone.now()}


async def _levels(reading: TutorReading) -> dict[str, Any]:
    score = await in_database(_given_on_the_desk, reading) or await _assess(reading)
    done = {"levels_due": False, "tries": 0, "due_at": None}
    if isinstance(score, NoScore):
        return done | {"no_proposal": score.reason}
    outcome = Outcome(stage="reflection", reply="", assessment=score)
    evidence = evidence_notes(reading.submission.text, outcome)
    proposals, no_proposal = _proposals(score)
    return done | {
        "notes": [*reading.notes, *_stored(evidence, Note.Kind.EVIDENCE)],
        "proposals": proposals,
        "no_proposal": no_proposal,
    }


def _given_on_the_desk(reading: TutorReading) -> Assessment | None:
    """One text has one score, so the teacher sees what the pupil saw."""
    text, conversation = reading.submission.text, reading.submission.work.conversation
    same = conversation.turns.filter(assessed=digest(text, _task_of(reading), reading.rubric))
    stored = same.filter(status="done").values_list("outcome__assessment", flat=True).first()
    return Assessment.model_validate(stored) if stored else None


class _Spending(Journal):
    async def step_ended(self, step: Step) -> None:
        await in_database(count_tokens, [step], None)


async def _assess(reading: TutorReading) -> Assessment | NoScore:
    if await in_database(day_is_spent):
        raise ModelError("Today’s tokens are spent.")
    key, text = reading.rubric, reading.submission.text
    table = None if key in BUILT_IN else await in_database(rubric_table, key)
    request = Request("", draft=text, task=_task_of(reading), rubric=key, table=table)
    with share_for(None, timezone.now() + BEHIND_TURNS) as model:
        if model.small and not (table and any(each.trait for each in table.criteria)):
            return NoScore(reason=TOO_SMALL)
        return await assess_draft(request, model, _Spending(), unstored_scoring())


def _task_of(reading: TutorReading) -> str:
    """As the pupil got it. The oldest work did not record that."""
    work = reading.submission.work
    return work.given_text or (work.task.whole_text if work.task else "")


def _proposals(assessment: Assessment) -> tuple[dict[str, Any], str]:
    """By criterion, and why some have none."""
    if assessment.table:
        levels = {each.name: (each.score, each.reason) for each in assessment.criteria}
    elif assessment.language_only:  # the built-in rubrics judge ideas too
        levels = {}
    else:
        overall = BUILT_IN[assessment.rubric].criteria[0]
        levels = {overall.name: (assessment.score, " ".join(assessment.reasons))}
    proposals = {
        name: {"score": score, "reason": storable(reason)}
        for name, (score, reason) in levels.items()
        if score is not None
    }
    withheld = [reason for score, reason in levels.values() if score is None]
    return proposals, (" ".join(dict.fromkeys(withheld)) if levels else TOO_SMALL)


def _stored(notes: Iterable[Note], kind: str) -> list[dict[str, Any]]:
    """A model can write what a database refuses."""
    stored = []
    for note in notes:
        note.kind, note.hint = kind, storable(note.hint)
        stored.append(TutorNote.of(note).model_dump())
    return stored
