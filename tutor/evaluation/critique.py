"""What MetaCrit's agents did to an answer."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from tutor.evaluation.records import Critique
from tutor.llm.embeddings import EmbeddingsUnavailable, embed
from tutor.metacrit import Examination

# The calls need the other core.
_encoding = ThreadPoolExecutor(max_workers=1, thread_name_prefix="distances")


async def critique_of(examination: Examination, raw_correct: bool | None) -> Critique:
    distances = await asyncio.get_running_loop().run_in_executor(_encoding, _distances, examination)
    return Critique(
        monitor_flag=examination.monitor.flag,
        control_flag=examination.control.flag,
        raw_correct=raw_correct,
        **distances,
    )


def _distances(examination: Examination) -> dict[str, float]:
    """Answer is set against answer, so that d is 0 when the synthesis changes nothing."""
    others = {
        "d": examination.answer,
        "m": examination.monitor.as_text(),
        "c": examination.control.as_text(),
    }
    # An answer that stands is encoded once.
    texts = list({examination.raw_answer.answer, *others.values()})
    try:
        vectors = dict(zip(texts, embed(texts), strict=True))
    except EmbeddingsUnavailable:
        return {}
    first = vectors[examination.raw_answer.answer]
    return {
        name: round(max(0.0, 1 - float(first @ vectors[text])), 5) for name, text in others.items()
    }
