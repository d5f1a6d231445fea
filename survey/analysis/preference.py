"""Which tutor people chose in the comparison questions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from survey.analysis import kappas
from survey.analysis.estimates import CONDITIONS, TIE, Result, estimate, number
from survey.analysis.questionnaire import PLACE, Questionnaire
from survey.analysis.ranks import rank_tests
from survey.analysis.resampling import (
    bootstrap_interval,
    bootstrap_samples,
    half_samples,
    order_by_content,
    ratio,
)
from tutor.lib.holm import add_holm

CHOICES = [*CONDITIONS, TIE]
COLUMNS = ["participant", "task", "question", "choice"]


def analyze(
    answers: pd.DataFrame,
    questionnaire: Questionnaire | None = None,
    *,
    tests: bool = True,
    seed: int = 0,
) -> Result:
    """`answers` has `participant, task, question, choice`.

    Questions in no aspect and blank choices are left out.

    Returns `{participants, tasks, answers, seed, not_scored: [question], aspects: {key: ASPECT}}`.

    TALLY: `{participants, votes, ties, preference: {condition: percent}, preference_interval:
    {condition: [low, high] or None}}`. `votes` leaves out ties. With no votes each percent is None
    and there is a `reason`.

    ASPECT: a TALLY with `questions: {id: TALLY}`, `sub_dimensions: {name: TALLY}`, and four
    estimates (see `estimates`): `kappa_between_tasks`, `kappa_between_participants`,
    `fleiss_kappa`, `krippendorff_alpha`. Each has `agreement` (raw, 0 to 1), `raters` (a sentence)
    and `n`; the first two also have `pairs` and `pairs_left_out`. With `tests` it has `friedman:
    {value, df, p, p_holm, n}`, `kendall_w: {value}` and `pairwise: [{first, second, value, p,
    p_holm, n}]`.
    """
    questionnaire = questionnaire or Questionnaire.of(answers)
    chosen, places = _chosen(questionnaire.scored(answers))
    aspects = {}
    for key, ids in questionnaire.aspects.items():
        its = (places["aspect"] == key).to_numpy()
        aspects[key] = _aspect(
            chosen[:, :, its], places[its], ids, questionnaire.sub_dimensions.get(key, {}), seed
        )
        if tests:
            aspects[key] |= rank_tests(chosen[:, :, its, :-1].sum(axis=(1, 2)))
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


def _chosen(scored: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """`[participant, task, place, choice]`, 1 where that choice was made, in an order that only the
    answers set.

    A place is a question in one aspect and sub-dimension. The table lists them.
    """
    rows = scored.reindex(columns=[*COLUMNS, *PLACE[1:]])
    rows = rows[rows["choice"].notna() & (rows["choice"] != "")]
    places = rows[PLACE].drop_duplicates().sort_values(PLACE)
    choice = pd.Index(CHOICES).get_indexer(rows["choice"])
    if (choice < 0).any():
        raise ValueError(
            f'The choice "{rows["choice"].iloc[choice.argmin()]}" is none of {", ".join(CHOICES)}.'
        )
    (person, people), (task, tasks) = (
        pd.factorize(rows[name], use_na_sentinel=False) for name in COLUMNS[:2]
    )
    place = pd.MultiIndex.from_frame(places).get_indexer(pd.MultiIndex.from_frame(rows[PLACE]))
    chosen = np.zeros((len(people), len(tasks), len(places), len(CHOICES)))
    chosen[person, task, place, choice] = 1
    if (twice := chosen.sum(axis=-1)[person, task, place] > 1).any():
        who, where, what, *_ = rows.iloc[twice.argmax()]
        raise ValueError(f"Participant {who} has two different answers to {what} in task {where}.")
    by_task = [sorted(person.tobytes() for person in chosen[:, task]) for task in range(len(tasks))]
    chosen = chosen[:, sorted(range(len(tasks)), key=by_task.__getitem__)]
    return chosen[order_by_content(chosen)], places


def _aspect(
    chosen: np.ndarray, places: pd.DataFrame, ids: list[str], parts: Iterable[str], seed: int
) -> Result:
    chosen = chosen[chosen.any(axis=(1, 2, 3))]
    samples, counts = bootstrap_samples(len(chosen), seed), chosen.sum(axis=1)
    asked = {id: (places["question"] == id).to_numpy() for id in ids}
    # People agree on a question, whichever sub-dimension it had in their version.
    by_question = np.zeros((*chosen.shape[:2], len(ids), len(CHOICES)))
    for index, its in enumerate(asked.values()):
        by_question[:, :, index] = chosen[:, :, its].sum(axis=2)

    def tally(its: np.ndarray) -> Result:
        return _tally(counts[:, its].sum(axis=1), samples)

    return {
        **_tally(counts.sum(axis=1), samples),
        "kappa_between_tasks": kappas.between_tasks(by_question, samples),
        **kappas.among_participants(by_question, half_samples(len(chosen), seed)),
        "questions": {id: tally(its) for id, its in asked.items()},
        "sub_dimensions": {
            name: tally((places["sub_dimension"] == name).to_numpy()) for name in parts
        },
    }


def _tally(counts: np.ndarray, samples: np.ndarray) -> Result:
    """From `counts[participant, choice]`."""
    votes = counts[:, :-1]
    sampled, voters = votes.T @ samples.T, int(votes.any(axis=1).sum())
    percents = dict(zip(CONDITIONS, 100 * ratio(sampled, sampled.sum(axis=0)), strict=True))
    found = {
        "participants": int(counts.any(axis=1).sum()),
        "votes": int(votes.sum()),
        "ties": int(counts[:, -1].sum()),
        "preference": {condition: number(values[0]) for condition, values in percents.items()},
        "preference_interval": {
            condition: estimate(values[0], bootstrap_interval(values, voters))["interval"]
            for condition, values in percents.items()
        },
    }
    if not voters:
        return found | {
            "reason": "Every answer is a tie." if found["ties"] else "There are no answers."
        }
    return found
