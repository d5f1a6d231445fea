"""Each questionnaire by arm and point, for the dashboard and results.json.

QUESTIONNAIRE  {key, title, responses, arms, scores: [SCORE], choices: [CHOICE]}
SCORE          {key, name, limits, is_subscale, rows: [{when, means: [MEAN], alphas}]},
               where `alphas` has an estimate with `n`, `items` and `versions` for each way in
               which the versions made up the subscale
CHOICE         {id, text, rows: [{when, option, counts: [{count, of, percent}]}]}

`means` and `counts` are in the order of `arms`. See `ratings` for MEAN.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from survey.analysis.ratings import cronbach_alpha, mean_of
from survey.design import Design, QuestionnaireItem, Score
from survey.models import Study
from survey.results.questionnaires.responses import Batch, batches_of
from tutor.lib.estimates import Result

EVERYBODY = "Everybody"  # within subjects, for what follows no one arm
MOMENTS = {"start": "Start", "trial": "After each arm in", "task": "After", "end": "End"}


@dataclass(frozen=True)
class Occasion:
    when: str
    batches: list[Batch]


def summary_of(
    study: Study, design: Design, people: Collection[str]
) -> tuple[list[Result], list[Result]]:
    """The questionnaires and the free texts of these participants, by their pseudonyms."""
    by_key = defaultdict(list)
    for batch in batches_of(study):
        if (kept := batch.about.participant.isin(people)).any():
            by_key[batch.questionnaire.key].append(batch.where(kept))
    texts = [text for batches in by_key.values() for batch in batches for text in _texts(batch)]
    return [_questionnaire(batches, design) for batches in by_key.values()], texts


def _texts(batch: Batch) -> Iterator[Result]:
    for item in batch.questionnaire.items:
        if item.kind == "text":
            for row, text in batch.answers[item.id].dropna().items():
                where = f"{batch.questionnaire.title}, {item.id}"
                yield {"participant": batch.about.participant[row], "task": where, "text": text}


def _questionnaire(batches: list[Batch], design: Design) -> Result:
    occasions, latest = _occasions(batches, design), batches[-1].questionnaire
    present = {arm for batch in batches for arm in batch.about.condition}
    arms = [
        arm for arm in dict.fromkeys([*design.reported_arms, *sorted(present)]) if arm in present
    ]
    versions = [batch.questionnaire for batch in batches]
    # A pilot can change a scale's points, and means on different scales cannot be pooled.
    scores = {(score.key, score.limits): score for each in versions for score in each.scores}
    choices = {item.id: item for each in versions for item in each.items if item.is_choice}
    return {
        "key": latest.key,
        "title": latest.title,
        "responses": sum(len(batch.about) for batch in batches),
        "arms": [arm or EVERYBODY for arm in arms],
        "scores": [_score(score, occasions, arms) for score in scores.values()],
        "choices": [_choice(item, occasions, arms) for item in choices.values()],
    }


def _occasions(batches: list[Batch], design: Design) -> list[Occasion]:
    """In the order in which they come."""
    waves = {wave.key: wave.title for wave in design.waves}
    tasks = {task.key: task.title for task in design.tasks}
    parts: dict[Any, list[Batch]] = defaultdict(list)
    for batch in batches:
        for point, rows in batch.about.groupby(["wave", "moment", "task"]):
            parts[point].append(Batch(batch.questionnaire, rows, batch.answers.loc[rows.index]))

    def order(point: tuple[str, str, str]) -> tuple[int, ...]:
        wave, moment, task = point
        return _index(waves, wave), moment != "start", _index(tasks, task), _index(MOMENTS, moment)

    def when(wave: str, moment: str, task: str) -> str:
        words = f"{MOMENTS[moment]} “{tasks.get(task, task)}”" if task else MOMENTS[moment]
        return f"{waves.get(wave, wave)}: {words}" if wave else words

    return [Occasion(when(*point), parts[point]) for point in sorted(parts, key=order)]


def _index(keys: Iterable[str], key: str) -> int:
    """An unknown one comes last."""
    return [*keys, key].index(key)


def _score(score: Score, occasions: list[Occasion], arms: list[str]) -> Result:
    rows = []
    for occasion in occasions:
        asked = [
            (batch, own)
            for batch in occasion.batches
            for own in batch.questionnaire.scores
            if (own.key, own.limits) == (score.key, score.limits)
        ]
        if not asked:
            continue
        values = pd.concat(batch.about.assign(value=batch.scored(own)) for batch, own in asked)
        by_arm = (values.value[values.condition == arm].to_numpy() for arm in arms)
        means = [mean_of(each, "Nobody has this score.") for each in by_arm]
        alphas = _alphas(asked) if score.is_subscale else []
        rows.append({"when": occasion.when, "means": means, "alphas": alphas})
    about = {"key": score.key, "name": score.name, "limits": score.limits}
    return about | {"is_subscale": score.is_subscale, "rows": rows}


def _alphas(asked: list[tuple[Batch, Score]]) -> list[Result]:
    """All arms are pooled. Somebody who answered after each arm counts once, by their means."""
    alike = defaultdict(list)
    for batch, score in asked:
        alike[frozenset((item.id, item.reversed) for item in score.items)].append((batch, score))
    alphas = []
    for group in alike.values():
        keyed = pd.concat(
            batch.keyed(own).set_index(batch.about.participant) for batch, own in group
        )
        by_person = keyed.dropna().groupby(level=0).mean()
        versions = [int(batch.about.version.iloc[0]) for batch, _ in group]
        alphas.append(cronbach_alpha(by_person.to_numpy()) | {"versions": versions})
    return alphas


def _choice(item: QuestionnaireItem, occasions: list[Occasion], arms: list[str]) -> Result:
    rows = []
    for occasion in occasions:
        answered: Counter[str] = Counter()
        chosen: dict[str, Counter[str]] = {}
        for batch in occasion.batches:
            if not (own := batch.questionnaire.item_of(item.id)) or not own.is_choice:
                continue
            for option in own.options:
                chosen.setdefault(option, Counter())
            given = batch.answers[item.id].dropna()
            for arm, answer in zip(batch.about.condition[given.index], given, strict=True):
                answered[arm] += 1
                for option in answer if isinstance(answer, list) else [answer]:
                    chosen[option][arm] += 1
        for option, counts in chosen.items():
            shares = [_share(counts[arm], answered[arm]) for arm in arms]
            rows.append({"when": occasion.when, "option": option, "counts": shares})
    return {"id": item.id, "text": item.text, "rows": rows}


def _share(count: int, of: int) -> Result:
    return {"count": count, "of": of, "percent": round(100 * count / of, 10) if of else None}
