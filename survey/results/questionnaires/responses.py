"""Responses as tables. Each is scored by the version that asked it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from survey.design import OwnQuestionnaire, Score
from survey.models import Response, Study, Trial
from survey.results.tidy import counted

if TYPE_CHECKING:
    import pandas as pd

POINT = ["wave", "moment", "task", "position"]
ABOUT = ["participant", "condition", *POINT, "version", "after_closing"]


@dataclass(frozen=True)
class Batch:
    """The responses to one questionnaire of one version. Both frames have a row for each."""

    questionnaire: OwnQuestionnaire
    about: "pd.DataFrame"  # the columns ABOUT; `condition` is empty if no one arm is meant
    answers: "pd.DataFrame"  # a column for each item

    def where(self, kept: "pd.Series") -> "Batch":
        return Batch(self.questionnaire, self.about[kept], self.answers[kept])

    def keyed(self, score: Score) -> "pd.DataFrame":
        """The score's items, with the reversed ones turned round."""
        keyed = self.answers[[item.id for item in score.items]].astype(float)
        for item in score.items:
            if item.reversed:
                keyed[item.id] = item.points[0] + item.points[-1] - keyed[item.id]
        return keyed

    def scored(self, score: Score) -> "pd.Series":
        """The mean of the answered items, if they are at least half of all."""
        keyed = self.keyed(score)
        answered = keyed.notna().sum(axis="columns")
        return keyed.mean(axis="columns").where(2 * answered >= len(score.items))


def batches_of(study: Study, with_late: bool = False) -> list[Batch]:
    """By version, oldest first, as they stood at closing.

    `with_late` adds a row for each response that was given or changed after it.
    """
    import pandas as pd

    designs = {version.number: version.design for version in study.versions.all()}
    if not any(design.questionnaires for design in designs.values()):
        return []
    rows = defaultdict(list)
    for row in _rows_of(study, between={n for n in designs if designs[n].layout == "between"}):
        if with_late or not row["after_closing"]:
            rows[row["version"], row["questionnaire"]].append(row)
    return [
        Batch(
            each,
            pd.DataFrame(own, columns=ABOUT),
            pd.DataFrame(
                [row["answers"] for row in own],
                columns=[item.id for item in each.items],
                dtype=object,
            ),
        )
        for number, design in designs.items()
        for each in design.questionnaires
        if (own := rows[number, each.key])
    ]


def _rows_of(study: Study, between: set[int]) -> Iterator[dict[str, Any]]:
    """`between` has the numbers of the versions in which a participant has one arm."""
    people = counted(study)
    trials = Trial.objects.filter(participant__in=people)
    arms = {
        tuple(trial): arm
        for *trial, arm in trials.values_list(
            "participant__pseudonym", "wave", "task", "position", "condition"
        )
    }
    for row in Response.objects.filter(participant__in=people).values(
        *("participant__pseudonym", "participant__arm", "version__number"),
        *("questionnaire", *POINT, "answers", "at_closing"),
    ):
        who, version = row["participant__pseudonym"], row["version__number"]
        of_trial = arms.get((who, row["wave"], row["task"], row["position"]), "")
        arm = row["participant__arm"] if version in between else of_trial
        about = {**row, "participant": who, "version": version, "condition": arm}
        in_time = row["answers"] if row["at_closing"] is None else row["at_closing"]
        if in_time:
            yield about | {"answers": in_time, "after_closing": False}
        if row["answers"] != in_time:
            yield about | {"after_closing": True}
