"""The scores of a researcher's own questionnaires: subscales, single scales and numbers.

A score is one outcome over all the waves. But one that is asked at two moments of a wave is an
outcome for each moment, since a mean of before and after would measure neither.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from survey.design import Design, OwnQuestionnaire, Score
from survey.editing.outcomes import Measure
from survey.models import Study
from survey.results.questionnaires.responses import batches_of
from survey.taking_part.progress import Step, steps_of

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ["participant", "wave", "task", "position", "outcome", "value"]
CHANGE = "change"
APART = {
    "start": "at the start",
    "trial": "after each arm",
    "task": "after a task",
    "end": "at the end",
    CHANGE: "change from start to end",
}


@dataclass(frozen=True)
class Outcome:
    questionnaire: OwnQuestionnaire
    score: Score
    moment: str  # a key of APART, or empty for every moment
    steps: list[Step]  # those that give it a value

    @property
    def key(self) -> str:
        parts = ["questionnaire", self.questionnaire.key, self.score.key, self.moment]
        return ":".join(filter(None, parts))

    @property
    def label(self) -> str:
        name = f"{self.questionnaire.title}: {self.score.name}"
        if self.moment:
            name += f", {APART[self.moment]}"
        limits = self.score.limits.removeprefix("from ")
        return f"{name} ({limits})" if limits and self.moment != CHANGE else name


def offered(design: Design) -> dict[str, str]:
    return {each.key: each.label for each in _outcomes(design)}


def measure(design: Design, outcome: str) -> Measure:
    own = next(each for each in _outcomes(design) if each.key == outcome)
    items = sorted(own.score.items, key=lambda item: item.text)
    return Measure(
        list(dict.fromkeys(step.wave for step in own.steps)),
        of_a_trial=all(step.moment == "trial" for step in own.steps),
        made_of=[f"{item.text} (reversed)" if item.reversed else item.text for item in items],
        scoring=[*(item.labels for item in items), *(step.key for step in own.steps)],
    )


def values(study: Study) -> "pd.DataFrame":
    import pandas as pd

    batches, latest = batches_of(study), study.versions.last()
    frames = []
    for outcome in _outcomes(latest.design) if latest else []:
        for batch in batches:
            if batch.questionnaire.key != outcome.questionnaire.key:
                continue
            for own in batch.questionnaire.scores:
                if (own.key, own.limits) == (outcome.score.key, outcome.score.limits):
                    frames.append(_of(outcome, batch.about.assign(value=batch.scored(own))))
    if not frames:
        return pd.DataFrame(columns=COLUMNS).astype({"position": int, "value": float})
    return pd.concat(frames, ignore_index=True).dropna(subset="value")[COLUMNS]


def _of(outcome: Outcome, scored: "pd.DataFrame") -> "pd.DataFrame":
    import pandas as pd

    points = {(step.wave, step.moment, step.task) for step in outcome.steps}
    rows = scored.merge(pd.DataFrame(list(points), columns=["wave", "moment", "task"]))
    if outcome.moment == CHANGE:
        before = scored[scored.moment == "start"][["participant", "wave", "value"]]
        rows = rows.merge(before.rename(columns={"value": "before"}))
        rows["value"] -= rows.before
    return rows.assign(outcome=outcome.key)


def _outcomes(design: Design) -> Iterator[Outcome]:
    all_steps = steps_of(design) if design.questionnaires else []
    for each in design.questionnaires:
        by_moment = _by_moment([step for step in all_steps if step.questionnaire == each.key])
        for score in each.scores:
            yield from (Outcome(each, score, moment, steps) for moment, steps in by_moment.items())


def _by_moment(steps: list[Step]) -> dict[str, list[Step]]:
    by_moment: dict[str, list[Step]] = defaultdict(list)
    in_wave = defaultdict(set)
    for step in steps:
        by_moment[step.moment].append(step)
        in_wave[step.wave].add(step.moment)
    # What follows one arm is never pooled with what follows none.
    mixes_arms = "trial" in by_moment and len(by_moment) > 1
    if not mixes_arms and all(len(moments) == 1 for moments in in_wave.values()):
        return {"": steps} if steps else {}
    ends = [step for step in steps if step.moment == "end" and "start" in in_wave[step.wave]]
    return by_moment | ({CHANGE: ends} if ends else {})
