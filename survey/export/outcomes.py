"""The long table of outcomes, for a spreadsheet, SPSS and R."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from survey.analysis.outcomes.plan import AnalysisPlan
from survey.analysis.outcomes.r_script import analysis_script
from survey.export.tables import Frames
from survey.results.results import Results

if TYPE_CHECKING:
    import pandas as pd

_OUTCOME = "The key of what was measured. outcome_labels.csv says what each is."
# Where a column's meaning is not the one that it has in the other files.
MEANINGS = {
    "outcomes.csv": {
        "arm": (
            "The arm that the participant was assigned. Within subjects, the arm that the value is "
            "about; a value that is about none is not analysed."
        ),
        "class": "The pseudonym of the participant's class, if they took part in one.",
        "stratum": "The group within which the arms were balanced, if the design had strata.",
        "wave": "The wave's key. Empty in a study of one pass.",
        "task": "The task's key, then / and the number of its prompt. Empty if there is no task.",
        "outcome": _OUTCOME,
        "item": "The question, where each answer has its own row. The analysis takes their mean.",
        "value": (
            "The value, as it stood at closing. Everyone who was assigned has rows of the "
            "primary outcome, which are empty where they have no value."
        ),
        "excluded": (
            "TRUE if the participant withdrew or meets a rule for exclusion. methods.txt says "
            "whether the main analysis leaves them out."
        ),
    },
    "outcome_labels.csv": {
        "outcome": "The key in outcomes.csv.",
        "label": "What the outcome is.",
        "primary": "TRUE for the plan's primary outcome.",
    },
}


def frames(table: "pd.DataFrame", results: Results) -> Frames:
    import pandas as pd

    plan = results["analysis"]["plan"]
    rows = [(key, label, key == plan["outcome"]) for key, label in plan["labels"].items()]
    labels = pd.DataFrame(rows, columns=["outcome", "label", "primary"])
    return {
        "outcomes": table,
        "outcome_labels": labels.assign(simulated=results["study"]["simulated"]),
    }


def files(table: "pd.DataFrame", results: Results) -> Iterator[tuple[str, bytes | str]]:
    from survey.analysis.outcomes.spss import outcomes_sav

    study, plan = results["study"], AnalysisPlan.from_json(results["analysis"]["plan"])
    marks = {"Simulated data.": study["simulated"], "Pilot data.": study["pilot"]}
    mark = " ".join(words for words, applies in marks.items() if applies)
    yield "outcomes.sav", outcomes_sav(table, plan, f"{mark} {study['title']}".strip())
    yield "analysis.R", analysis_script(plan, mark, tests=results["tests"])
