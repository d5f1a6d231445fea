"""What the ratings and the aspects share: the answers about tutors, as they stood at closing."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from survey.design import Design, Question
from survey.models import Answer, Study, Trial
from survey.results.tidy import counted
from survey.studies import closing

if TYPE_CHECKING:
    import pandas as pd

ANSWER = ["wave", "task", "condition", "question", "choice", "value"]
TRIAL = ["wave", "task", "condition", "position"]
NO_WORK = closing.Work([], [])  # their record from closing is all that is needed


def waves_with_a_tutor(design: Design) -> list[str]:
    if not design.waves:
        return [""]
    return [wave.key for wave in design.waves if wave.tutor and wave.tasks]


def questions_asked(design: Design) -> list[Question]:
    """Within subjects they compare tutors, so they need two."""
    can_be_asked = design.layout == "between" or len(design.tutors) > 1
    return design.questions if can_be_asked and waves_with_a_tutor(design) else []


def answers_to(questions: Collection[str], study: Study) -> "pd.DataFrame":
    """With `participant` and `version`, a number."""
    import pandas as pd

    people = counted(study)
    stored = Answer.objects.filter(
        participant__in=people.filter(at_closing__isnull=True), question__in=questions
    )
    if study.closed_at:
        stored = stored.filter(created_at__lte=study.closed_at)
    rows = list(stored.values_list("participant__pseudonym", "version__number", *ANSWER))
    under_way = people.filter(at_closing__isnull=False).select_related("version")
    for person in under_way.defer("version__frozen_design"):
        rows += [
            (person.pseudonym, person.version.number, *(answer[name] for name in ANSWER))
            for answer in closing.then_and_now(person, NO_WORK)[0].answers
            if answer["question"] in questions
        ]
    return pd.DataFrame(rows, columns=["participant", "version", *ANSWER])


def trials_with_a_tutor(study: Study) -> "pd.DataFrame":
    import pandas as pd

    trials = Trial.objects.filter(participant__in=counted(study)).exclude(label="")
    rows = list(trials.values_list("participant__pseudonym", *TRIAL))
    return pd.DataFrame(rows, columns=["participant", *TRIAL])
