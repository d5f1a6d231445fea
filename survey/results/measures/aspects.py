"""The questions at the end of a task, by aspect: preference within subjects, agreement between."""

from typing import TYPE_CHECKING

from survey.design import Design
from survey.editing.outcomes import Measure
from survey.models import Study
from survey.results.measures.answers import answers_to, trials_with_a_tutor, waves_with_a_tutor

if TYPE_CHECKING:
    import pandas as pd

PREFIX = "aspect:"


def offered(design: Design) -> dict[str, str]:
    within = design.layout == "within"
    if within and len(design.tutors) < 2:
        return {}
    wording = "Preference in {} (% of answers)" if within else "Agreement on {} (1 to 5)"
    return {PREFIX + aspect.key: wording.format(aspect.name) for aspect in design.aspects}


def measure(design: Design, outcome: str) -> Measure:
    ids = design.questionnaire.aspects[outcome.removeprefix(PREFIX)]
    wording = "comparison" if design.layout == "within" else "statement"
    asked = sorted(getattr(each, wording) for each in design.questions if each.id in ids)
    return Measure(waves_with_a_tutor(design) if asked else [], needs_tutor=True, made_of=asked)


def values(study: Study) -> "pd.DataFrame":
    """A tie is an answer that goes to no tutor."""
    import pandas as pd

    scored = _scored_questions(study)
    answers = answers_to(set(scored.question), study).merge(scored)
    trials = trials_with_a_tutor(study)
    statements = answers.dropna(subset="value").merge(trials)
    votes = answers[answers.choice != ""].drop(columns="condition").merge(trials)
    votes["value"] = 100 * (votes.choice == votes.condition)
    rows = pd.concat([each.astype({"value": float}) for each in (statements, votes)])
    by_trial = ["participant", "wave", "task", "position", "outcome"]
    return rows.groupby(by_trial).value.mean().reset_index()


def _scored_questions(study: Study) -> "pd.DataFrame":
    """An answer counts toward the aspect that its question had in its own version."""
    import pandas as pd

    rows = [
        (version.number, question, PREFIX + aspect)
        for version in study.versions.all()
        for aspect, questions in version.design.questionnaire.aspects.items()
        for question in questions
    ]
    return pd.DataFrame(rows, columns=["version", "question", "outcome"])
