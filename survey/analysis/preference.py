"""Which tutor people chose in the comparison questions."""

import numpy as np
import pandas as pd

from survey.analysis import kappas
from survey.analysis.estimates import CONDITIONS, TIE, Result, estimate, number
from survey.analysis.questionnaire import Questionnaire
from survey.analysis.ranks import rank_tests
from survey.analysis.resampling import bootstrap_interval, bootstrap_samples, half_samples, order_by_content, ratio
from tutor.holm import add_holm

CHOICES = [*CONDITIONS, TIE]
COLUMNS = ["participant", "task", "question", "choice"]


def analyze(
    answers: pd.DataFrame, questionnaire: Questionnaire | None = None, *, tests: bool = True, seed: int = 0
) -> Result:
    """`answers` has `participant, task, question, choice`. Questions in no aspect and blank choices are left out.

    Returns `{participants, tasks, answers, seed, not_scored: [question], aspects: {key: ASPECT}}`.

    TALLY: `{participants, votes, ties, preference: {condition: percent}, preference_interval: {condition: [low, high]
    or None}}`. `votes` leaves out ties. With no votes each percent is None and there is a `reason`.

    ASPECT: a TALLY with `questions: {id: TALLY}`, `sub_dimensions: {name: TALLY}`, and four estimates (see
    `estimates`): `kappa_between_tasks`, `kappa_between_participants`, `fleiss_kappa`, `krippendorff_alpha`. Each has
    `agreement` (raw, 0 to 1), `raters` (a sentence) and `n`; the first two also have `pairs` and `pairs_left_out`.
    With `tests` it has `friedman: {value, df, p, p_holm, n}`, `kendall_w: {value}` and
    `pairwise: [{first, second, value, p, p_holm, n}]`.
    """
    questionnaire = questionnaire or Questionnaire.of(answers)
    questions = sorted({question for ids in questionnaire.aspects.values() for question in ids})
    chosen = _chosen(answers, questions)
    place = {question: index for index, question in enumerate(questions)}
    aspects = {
        key: _aspect(chosen[:, :, [place[id] for id in ids]], ids, questionnaire.sub_dimensions.get(key, {}), seed)
        for key, ids in questionnaire.aspects.items()
    }
    if tests:
        for key, ids in questionnaire.aspects.items():
            aspects[key] |= rank_tests(chosen[:, :, [place[id] for id in ids], :-1].sum(axis=(1, 2)))
        add_holm(aspect["friedman"] for aspect in aspects.values())
        add_holm(pair for aspect in aspects.values() for pair in aspect["pairwise"])
    return {
        "participants": len(chosen),
        "tasks": chosen.shape[1],
        "answers": int(chosen.sum()),
        "seed": seed,
        "not_scored": sorted(str(id) for id in answers.get("question", pd.Series()).unique() if id not in place),
        "aspects": aspects,
    }


def _chosen(answers: pd.DataFrame, questions: list[str]) -> np.ndarray:
    """`[participant, task, question, choice]`, 1 where that choice was made, in an order that only the answers set."""
    rows = answers.reindex(columns=COLUMNS)
    rows = rows[rows["question"].isin(questions) & rows["choice"].notna() & (rows["choice"] != "")]
    choice = pd.Index(CHOICES).get_indexer(rows["choice"])
    if (choice < 0).any():
        raise ValueError(f'The choice "{rows["choice"].iloc[choice.argmin()]}" is none of {", ".join(CHOICES)}.')
    (person, people), (task, tasks) = (pd.factorize(rows[name], use_na_sentinel=False) for name in COLUMNS[:2])
    question = pd.Index(questions).get_indexer(rows["question"])
    chosen = np.zeros((len(people), len(tasks), len(questions), len(CHOICES)))
    chosen[person, task, question, choice] = 1
    if (twice := chosen.sum(axis=-1)[person, task, question] > 1).any():
        who, where, what, _ = rows.iloc[twice.argmax()]
        raise ValueError(f"Participant {who} has two different answers to {what} in task {where}.")
    by_task = [sorted(person.tobytes() for person in chosen[:, task]) for task in range(len(tasks))]
    chosen = chosen[:, sorted(range(len(tasks)), key=by_task.__getitem__)]
    return chosen[order_by_content(chosen)]


def _aspect(chosen: np.ndarray, ids: list[str], sub_dimensions: dict[str, list[str]], seed: int) -> Result:
    chosen = chosen[chosen.any(axis=(1, 2, 3))]
    samples, counts = bootstrap_samples(len(chosen), seed), chosen.sum(axis=1)

    def tally(questions: list[str]) -> Result:
        return _tally(counts[:, [id in questions for id in ids]].sum(axis=1), samples)

    return {
        **tally(ids),
        "kappa_between_tasks": kappas.between_tasks(chosen, samples),
        **kappas.among_participants(chosen, half_samples(len(chosen), seed)),
        "questions": {id: tally([id]) for id in ids},
        "sub_dimensions": {name: tally(questions) for name, questions in sub_dimensions.items()},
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
        return found | {"reason": "Every answer is a tie." if found["ties"] else "There are no answers."}
    return found
