"""The long table of outcomes: every source's values, for everyone who was assigned."""

import pandas as pd

from survey.analysis.outcomes.plan import AnalysisPlan
from survey.design import Design
from survey.editing.outcomes import SOURCES, offered
from survey.editing.plan import wave_titles
from survey.models import Study
from survey.results.tidy import Tables

TRIAL = ["participant", "wave", "task", "position"]
COLUMNS = [
    *("participant", "arm", "class", "stratum", "wave", "task", "outcome", "item", "value"),
    *("withdrawn", "excluded", "version", "simulated"),
]


def outcome_table(study: Study, sample: Tables, plan: AnalysisPlan) -> pd.DataFrame:
    """The primary outcome has a row for everybody in each of its waves, if only an empty one."""
    people = _assigned(study, sample.participants)
    values = _values(study, sample.trials)
    present = people.participant[~people.withdrawn]
    values = values[values.participant.isin(present) & values.wave.isin(plan.waves)]
    values = values[values.outcome.isin(list(plan.labels))]  # those that the design offers
    if plan.layout == "between":
        values = values.drop(columns="arm").merge(people[["participant", "arm"]])
    rows = pd.concat([values, _empty_rows(values, people, plan)])
    rows = people.drop(columns="arm").merge(rows, on="participant")
    return _in_order(rows, people, plan)[COLUMNS]


def outcome_labels(study: Study) -> dict[str, str]:
    """A later version can add outcomes. The plan's own version names the rest."""
    planned = offered(study.planned_design())
    of_versions = (offered(version.design) for version in study.versions.all())
    return planned | {key: label for each in of_versions for key, label in each.items()} | planned


def _assigned(study: Study, participants: pd.DataFrame) -> pd.DataFrame:
    """A pilot's earlier versions are left out if they had another shape than the plan's."""
    design = study.planned_design()
    shape = _shape_of(design)
    alike = [each.number for each in study.versions.all() if _shape_of(each.design) == shape]
    people = participants[(participants.arm != "") & participants.version.isin(alike)]
    people = people.rename(columns={"cluster": "class"})
    if design.assignment.unit == "class":  # a pilot who came by the link was assigned alone
        people["class"] = people["class"].mask(people["class"] == "", people.participant)
    kept = ["participant", "arm", "class", "stratum", *COLUMNS[-4:]]
    return people[kept].astype({"withdrawn": bool, "excluded": bool})


def _shape_of(design: Design) -> tuple:
    return (
        design.layout,
        design.assignment.unit,
        set(design.reported_arms),
        list(wave_titles(design)),
    )


def _values(study: Study, trials: pd.DataFrame) -> pd.DataFrame:
    """With the arm of their trial. Prompts differ in difficulty, so each counts as a task."""
    columns = [*TRIAL, "outcome", "item", "value"]
    values = pd.concat([source.values(study).reindex(columns=columns) for source in SOURCES])
    values = values.dropna(subset="value").fillna({"wave": "", "task": "", "position": 0})
    values = values.astype({"position": int, "value": float})
    trials = trials[[*TRIAL, "condition", "prompt", "after_closing"]]
    trials = trials.astype({"position": int})
    trials["prompted"] = trials.task.astype(str) + "/" + trials.prompt.astype(str)
    rows = values.merge(trials, how="left", on=TRIAL)
    rows = rows[rows.after_closing.ne(True)]
    rows = rows.assign(arm=rows.condition.fillna(""), task=rows.prompted.fillna(rows.task))
    return rows[["participant", "arm", "wave", "task", "outcome", "item", "value"]]


def _empty_rows(values: pd.DataFrame, people: pd.DataFrame, plan: AnalysisPlan) -> pd.DataFrame:
    due = people[["participant", "arm"]]
    if plan.layout == "within":
        due = due[["participant"]].merge(pd.DataFrame({"arm": plan.arms}), how="cross")
    due = due.merge(pd.DataFrame({"wave": plan.measured}), how="cross")
    given = values.loc[values.outcome == plan.outcome, ["participant", "arm", "wave"]]
    is_given = pd.MultiIndex.from_frame(due).isin(pd.MultiIndex.from_frame(given))
    return due[~is_given].assign(task="", outcome=plan.outcome)


def _in_order(rows: pd.DataFrame, people: pd.DataFrame, plan: AnalysisPlan) -> pd.DataFrame:
    orders = {"participant": list(people.participant), "wave": list(plan.waves)}

    def rank(column: pd.Series) -> pd.Series:
        order = orders.get(str(column.name))
        return column if order is None else pd.Series(pd.Index(order).get_indexer(column))

    rows = rows.assign(item=rows["item"].astype(object).fillna(""))
    by = ["participant", "wave", "outcome", "task", "arm", "item"]
    return rows.sort_values(by, key=rank, ignore_index=True)
