"""The two raters.

Each gives one mark for each essay, and an essay that it cannot score stops nothing.
"""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import BaseModel

from tutor.language.scorer.terms import Estimate, ScorerError
from tutor.llm.calls import ModelError
from tutor.pipeline.terms import MAX_TASK_CHARS

if TYPE_CHECKING:
    from tutor.language.scorer.scoring import Scorer
    from tutor.llm.client import Client
    from tutor.marking.saved import SavedMarks

MAX_ESSAY_CHARS = 200_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Essay:
    text: str
    task: str = ""


class Mark(BaseModel):
    score: float | None = None  # None: the essay could not be scored
    range: tuple[float, float] | None = None
    traits: dict[str, Estimate] = {}
    scale: tuple[float, float] = (0, 5)
    reason: str = ""  # for a 0, for no score, or the model's for its score
    cautions: list[str] = []
    too_short: bool = False


def by_scorer(essay: Essay, scorer: "Scorer") -> Mark:
    """Raises ScorerError, which no essay causes."""
    if problem := _too_long(essay):
        return Mark(reason=problem)
    try:
        profile = scorer.score(essay.text, essay.task)
    except ScorerError:
        raise
    except Exception as error:
        return _fault(error)
    return Mark(
        score=profile.score.value,
        range=(profile.score.low, profile.score.high),
        traits=profile.traits,
        scale=(profile.lowest, profile.highest),
        reason=profile.zero_reason,
        cautions=profile.cautions,
        too_short=profile.too_short and not profile.zero_reason,
    )


async def by_model(
    essays: Sequence[Essay],
    model: "Client",
    rubric: str,
    saved: "SavedMarks",
    progress: Callable[[int], None],
) -> list[Mark]:
    """`progress` gets the number of rows that have ended.

    A failure is not saved, so the next run tries it again.
    """
    keys = _keys(essays, model, rubric)
    marks = {key: saved.marks[key] for key in keys if key in saved.marks}
    waiting: dict[str, list[Essay]] = {}  # copies of an essay share one call
    for key, essay in zip(keys, essays, strict=True):
        if key not in marks:
            waiting.setdefault(key, []).append(essay)
    line, ended = iter(waiting.items()), sum(key in marks for key in keys)
    progress(ended)

    async def work() -> None:
        nonlocal ended
        for key, copies in line:
            marks[key] = await _ask(copies[0], model, rubric)
            if marks[key].score is not None:
                saved.add(key, marks[key])
            ended += len(copies)
            progress(ended)

    await asyncio.gather(*(work() for _ in range(model.endpoint.max_in_flight)))
    return [marks[key] for key in keys]


def _keys(essays: Sequence[Essay], model: "Client", rubric: str) -> list[str]:
    """Each names all that could change a mark."""
    from tutor.pipeline.prompts import shipped

    endpoint = model.endpoint
    # The embedded model has a new port each time.
    server = "" if endpoint.embedded else endpoint.address
    rater = (
        server,
        endpoint.model,
        endpoint.context_tokens,
        endpoint.extra_body,
        shipped().version,
        rubric,
    )
    return [
        hashlib.sha256(repr((rater, essay.task, essay.text)).encode()).hexdigest()
        for essay in essays
    ]


async def _ask(essay: Essay, model: "Client", rubric: str) -> Mark:
    from tutor.pipeline.run import assess_essay

    if problem := _too_long(essay):
        return Mark(reason=problem)
    try:
        assessment = await assess_essay(essay.text, model, task=essay.task, rubric=rubric)
    except (ModelError, ValueError) as error:  # the second: the task lacks what the rubric needs
        return Mark(reason=str(error))
    except Exception as error:
        return _fault(error)
    return Mark(score=assessment.score, reason=" ".join(assessment.reasons))


def _too_long(essay: Essay) -> str:
    for name, text, limit in (
        ("text", essay.text, MAX_ESSAY_CHARS),
        ("task", essay.task, MAX_TASK_CHARS),
    ):
        if len(text) > limit:
            return f"The {name} has {len(text):,} characters. The limit is {limit:,}."
    return ""


def _fault(error: Exception) -> Mark:
    log.error("An essay could not be scored", exc_info=error)
    return Mark(
        reason=f"A fault in the tutor ({type(error).__name__}) kept this essay from being scored."
    )
