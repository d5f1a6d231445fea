"""Which tutor people chose in the comparison questions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from survey.analysis import kappas
from survey.analysis.arms import PAPER_ORDER, Arms
from survey.analysis.estimates import TIE, Result, estimate, number
from survey.analysis.questionnaire import GROUPING, Questionnaire
from survey.analysis.ranks import rank_tests
from survey.analysis.resampling import (
    bootstrap_interval,
    bootstrap_samples,
    half_samples,
    order_by_content,
    ratio,
)
from tutor.lib.holm import add_holm

COLUMNS = ["participant", "task", "question", "choice"]


def analyze(
    answers: pd.DataFrame,
    questionnaire: Questionnaire | None = None,
    *,
    tests: bool = True,
    seed: int = 0,
    arms: Arms = PAPER_ORDER,
) -> Result:
    """`answers` has `participant, task, question, choice`.

    Questions in no aspect and blank choices are left out.

    Returns `{participants, tasks, answers, seed, not_scored: [question], aspects: {key: ASPECT}}`.

    TALLY: `{participants, votes, ties, preference: {arm: percent}, preference_interval:
    {arm: [low, high] or None}}`. `votes` leaves out ties. With no votes each percent is None
    and there is a `reason`.

    ASPECT: a TALLY with `questions: {id: TALLY}`, `sub_dimensions: {name: TALLY}`, and four
    estimates (see `estimates`): `kappa_between_tasks`, `kappa_between_participants`,
    `fleiss_kappa`, `krippendorff_alpha`. Each has `agreement` (raw, 0 to 1), `raters` (a sentence)
    and `n`; the first two also have `pairs` and `pairs_left_out`. With `tests` it has `friedman:
    {value, df, p, p_holm, n}`, `kendall_w: {value}` and `pairwise: [{first, second, value, p,
    p_holm, n}]`.
    """
    questionnaire = questionnaire or Questionnaire.of(answers)
    chosen, groupings = _chosen(questionnaire.scored(answers), [*arms, TIE])
    aspects = {}
    for key, ids in questionnaire.aspects.items():
        its = (groupings["aspect"] == key).to_numpy()
        parts = questionnaire.sub_dimensions.get(key, {})
        aspects[key] = _aspect(chosen[:, :, its], groupings[its], ids, parts, seed, arms)
        if tests:
            aspects[key] |= rank_tests(chosen[:, :, its, :-1].sum(axis=(1, 2)), arms)
    if tests:
        add_holm(aspect["friedman"] for aspect in aspects.values())
        add_holm(pair for aspect in aspects.values() for pair in aspect["pairwise"])
    return {
        "participants": len(chosen),
        "tasks": chosen.shape[1],
        "answers": int(chosen.sum()),
        "seed": seed,
        "not_scored": sorted(
            map(str, set(answers.get("question", [])).difference(*questionnaire.aspects.values()))
        ),
        "aspects": aspects,
    }


def _chosen(scored: pd.DataFrame, choices: list[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """`[participant, task, grouping, choice]`, 1 where that choice was made, in an order that only
    the answers set.

    A grouping is a question in one aspect and sub-dimension. The table lists them.
    """
    rows = scored.reindex(columns=[*COLUMNS, *GROUPING[1:]])
    rows = rows[rows["choice"].notna() & (rows["choice"] != "")]
    groupings = rows[GROUPING].drop_duplicates().sort_values(GROUPING)
    choice = pd.Index(choices).get_indexer(rows["choice"])
    if (choice < 0).any():
        raise ValueError(
            f'The choice "{rows["choice"].iloc[choice.argmin()]}" is none of {", ".join(choices)}.'
        )
    person, people = pd.factorize(rows["participant"], use_na_sentinel=False)
    task, tasks = pd.factorize(rows["task"], use_na_sentinel=False)
    grouping = pd.MultiIndex.from_frame(groupings).get_indexer(
        pd.MultiIndex.from_frame(rows[GROUPING])
    )
    chosen = np.zeros((len(people), len(tasks), len(groupings), len(choices)))
    chosen[person, task, grouping, choice] = 1
    if (twice := chosen.sum(axis=-1)[person, task, grouping] > 1).any():
        who, where, what, *_ = rows.iloc[twice.argmax()]
        raise ValueError(f"Participant {who} has two different answers to {what} in task {where}.")
    by_task = [sorted(person.tobytes() for person in chosen[:, task]) for task in range(len(tasks))]
    chosen = chosen[:, sorted(range(len(tasks)), key=by_task.__getitem__)]
    return chosen[order_by_content(chosen)], groupings


def _aspect(
    chosen: np.ndarray,
    groupings: pd.DataFrame,
    ids: list[str],
    parts: Iterable[str],
    seed: int,
    arms: Arms,
) -> Result:
    chosen = chosen[chosen.any(axis=(1, 2, 3))]
    samples, counts = bootstrap_samples(len(chosen), seed), chosen.sum(axis=1)
    asked = {id: (groupings["question"] == id).to_numpy() for id in ids}
    # People agree on a question, whichever sub-dimension it had in their version.
    by_question = np.zeros((*chosen.shape[:2], len(ids), chosen.shape[-1]))
    for index, its in enumerate(asked.values()):
        by_question[:, :, index] = chosen[:, :, its].sum(axis=2)

    def tally(its: np.ndarray) -> Result:
        return _tally(counts[:, its].sum(axis=1), samples, arms)

    return {
        **_tally(counts.sum(axis=1), samples, arms),
        "kappa_between_tasks": kappas.between_tasks(by_question, samples),
        **kappas.among_participants(by_question, half_samples(len(chosen), seed)),
        "questions": {id: tally(its) for id, its in asked.items()},
        "sub_dimensions": {
            name: tally((groupings["sub_dimension"] == name).to_numpy()) for name in parts
        },
    }


def _tally(counts: np.ndarray, samples: np.ndarray, arms: Arms) -> Result:
    """From `counts[participant, choice]`."""
    votes = counts[:, :-1]
    sampled, voters = votes.T @ samples.T, int(votes.any(axis=1).sum())
    percents = dict(zip(arms, 100 * ratio(sampled, sampled.sum(axis=0)), strict=True))
    tally = {
        "participants": int(counts.any(axis=1).sum()),
        "votes": int(votes.sum()),
        "ties": int(counts[:, -1].sum()),
        "preference": {arm: number(values[0]) for arm, values in percents.items()},
        "preference_interval": {
            arm: estimate(values[0], bootstrap_interval(values, voters))["interval"]
            for arm, values in percents.items()
        },
    }
    if not voters:
        return tally | {
            "reason": "Every answer is a tie." if tally["ties"] else "There are no answers."
        }
    return tally
