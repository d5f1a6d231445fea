"""Agreement in the comparison questions.

`chosen[participant, task, question, choice]` is 1 where that choice was made. A tie is a choice
like any other.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from survey.analysis.estimates import TINY, Result, estimate, number, undefined
from survey.analysis.resampling import bootstrap_interval, mean_of_defined, pairs_interval, ratio
from tutor.language.agreement import Weights, kappa_of_tables

# Participants compared with all the rest at once, so that memory does not grow with the pairs.
BLOCK = 256
ONE_ANSWER = "The raters always gave the same one answer, so chance alone explains their agreement."
NO_PAIR = "No two participants answered the same question."
EVERYONE = "The raters are all the participants, and what they rate is each question in each task."


def between_tasks(chosen: np.ndarray, samples: np.ndarray) -> Result:
    pairs = list(combinations(range(chosen.shape[1]), 2))
    raters = (
        "The two raters are the same participant in one task and in the other, answering the same "
        "question."
    )
    if len(pairs) > 1:
        raters += " This is the mean over all pairs of tasks."
    tables = [np.einsum("pqa,pqb->pab", chosen[:, one], chosen[:, other]) for one, other in pairs]
    return mean_kappa(
        tables, samples, None, "No participant answered the same question in two tasks."
    ) | {"raters": raters}


def mean_kappa(
    tables: list[np.ndarray],
    samples: np.ndarray,
    weights: Weights,
    if_empty: str,
    interval_of: Callable[[np.ndarray, int], tuple[float, float] | None] = bootstrap_interval,
) -> Result:
    """Cohen's κ, or its mean over pairs of raters.

    Each pair brings one table of counts for each participant.
    """
    tables = [table for table in tables if table.any()]
    if not tables:
        return undefined(if_empty) | {"agreement": None, "n": 0, "pairs": 0, "pairs_left_out": 0}
    kappas = np.array(
        [kappa_of_tables(np.tensordot(samples, table, 1), weights) for table in tables]
    )
    exists, total = np.isfinite(kappas[:, 0]), np.sum(tables, axis=0)
    values = mean_of_defined(kappas[exists], axis=0)
    interval = interval_of(values, int(total.any(axis=(1, 2)).sum()))
    return (estimate(values[0], interval) if exists.any() else undefined(ONE_ANSWER)) | {
        "agreement": number(np.trace(total.sum(axis=0)) / total.sum()),
        "n": int(total.sum()),
        "pairs": int(exists.sum()),
        "pairs_left_out": int((~exists).sum()),
    }


def among_participants(chosen: np.ndarray, halves: np.ndarray) -> Result:
    """The three statistics whose raters are different people.

    Everyone in `chosen` has answered something.
    """
    people, tasks, questions, choices = chosen.shape
    cells = chosen.reshape(people, tasks * questions, choices)
    counts = np.tensordot(halves, cells, 1)
    agreement = number(mean_of_defined(_agreeing_pairs(counts[0])))
    shared = {"agreement": agreement, "n": people, "raters": EVERYONE}
    reason = NO_PAIR if agreement is None else ONE_ANSWER
    return {
        "kappa_between_participants": _between_participants(cells, halves),
        "fleiss_kappa": _from_halves(fleiss_kappa(counts), people, reason) | shared,
        "krippendorff_alpha": _from_halves(nominal_alpha(counts), people, reason) | shared,
    }


def fleiss_kappa(counts: np.ndarray) -> np.ndarray:
    """From `counts[..., subject, category]`.

    Subjects may differ in their raters; one with under two is left out.
    """
    counts = _pairable(counts)
    by_chance = (
        mean_of_defined(ratio(counts, counts.sum(axis=-1, keepdims=True)), axis=-2) ** 2
    ).sum(axis=-1)
    return ratio(mean_of_defined(_agreeing_pairs(counts)) - by_chance, 1 - by_chance)


def nominal_alpha(counts: np.ndarray) -> np.ndarray:
    """Krippendorff's α, from the same counts.

    The `krippendorff` package takes only one sample at a time.
    """
    counts = _pairable(counts)
    raters = counts.sum(axis=-1)
    observed = ratio(
        np.nansum(raters * (1 - _agreeing_pairs(counts)), axis=-1), raters.sum(axis=-1)
    )
    return 1 - ratio(observed, 1 - _agreeing_pairs(counts.sum(axis=-2)))


def _pairable(counts: np.ndarray) -> np.ndarray:
    return counts * (counts.sum(axis=-1, keepdims=True) > 1)


def _agreeing_pairs(counts: np.ndarray) -> np.ndarray:
    raters = counts.sum(axis=-1)
    return ratio((counts * (counts - 1)).sum(axis=-1), raters * (raters - 1))


def _from_halves(values: np.ndarray, people: int, reason: str) -> Result:
    return (
        estimate(values[0], pairs_interval(values, people))
        if np.isfinite(values[0])
        else undefined(reason)
    )


def _between_participants(cells: np.ndarray, halves: np.ndarray) -> Result:
    people = len(cells)
    total, pairs = np.zeros(len(halves)), np.zeros(len(halves))
    agreeing, overlapping = 0.0, 0
    for start in range(0, people, BLOCK):
        kappa, agreement = _with_later_participants(cells[start : start + BLOCK], cells[start:])
        block, later = halves[:, start : start + BLOCK], halves[:, start:]
        total += (later @ np.nan_to_num(kappa).T * block).sum(axis=1)
        pairs += (later @ np.isfinite(kappa).T.astype(float) * block).sum(axis=1)
        agreeing, overlapping = (
            agreeing + np.nansum(agreement),
            overlapping + int(np.isfinite(agreement).sum()),
        )
    return _from_halves(ratio(total, pairs), people, ONE_ANSWER if overlapping else NO_PAIR) | {
        "agreement": number(agreeing / overlapping) if overlapping else None,
        "n": people,
        "pairs": int(pairs[0]),
        "pairs_left_out": people * (people - 1) // 2 - int(pairs[0]),
        "raters": (
            "The two raters are two participants, on the questions that both answered. "
            "This is the mean over all pairs of participants."
        ),
    }


def _with_later_participants(block: np.ndarray, later: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's κ and raw agreement. `later` starts with `block`, and a pair is counted once."""
    asked, asked_later = block.sum(axis=-1), later.sum(axis=-1)
    both = np.triu(asked @ asked_later.T, 1)
    agreement = ratio(np.tensordot(block, later, ([1, 2], [1, 2])), both)
    margins = sum(
        (block[..., k] @ asked_later.T) * (asked @ later[..., k].T) for k in range(block.shape[-1])
    )
    by_chance = ratio(np.asarray(margins), both**2)
    return ratio(agreement - by_chance, np.where(by_chance < 1 - TINY, 1 - by_chance, 0)), agreement
