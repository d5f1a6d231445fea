"""Tables as SPSS files, with labels for variables and values."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from survey.analysis.outcomes.plan import AnalysisPlan

ValueLabels = Mapping[Any, str]
# SPSS's limits, in bytes.
NAME, FILE_LABEL, VALUE_LABEL, VARIABLE_LABEL, TEXT = 64, 64, 120, 255, 32_767
RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
VARIABLES = {
    "participant": "Participant's pseudonym",
    "arm": "Arm",
    "class": "Class",
    "stratum": "Stratum of the assignment",
    "wave": "Wave",
    "task": "Task",
    "outcome": "What was measured",
    "item": "Question, where each answer has its own row",
    "value": "Value of the outcome",
    "withdrawn": "Withdrew, so their values are erased",
    "version": "Version of the study that the participant joined",
    "excluded": "Meets a rule for exclusion",
    "simulated": "Simulated: no person gave this value",
}


def outcomes_sav(table: pd.DataFrame, plan: AnalysisPlan, title: str = "") -> bytes:
    """The long table. Arms and waves are numbered from 1 in the plan's order, since SPSS's
    procedures want numbers for their factors.
    """
    orders = {"arm": plan.arms, "wave": plan.waves, "outcome": [plan.outcome]}
    labels = {"wave": plan.wave_titles, "outcome": plan.labels}
    coded, value_labels = table.copy(), {}
    for column in ("arm", "class", "stratum", "wave", "task", "outcome"):
        texts = table[column].astype("str").fillna("")
        names = [
            name for name in dict.fromkeys([*orders.get(column, []), *sorted(set(texts))]) if name
        ]
        codes = {name: code for code, name in enumerate(names, 1)}
        coded[column] = texts.map(codes).astype(float)
        words = labels.get(column, {})
        value_labels[column] = {code: words.get(name, name) for name, code in codes.items()}
    coded["value"] = pd.to_numeric(table["value"]).astype(float)
    return to_sav(coded, VARIABLES, value_labels, title)


def to_sav(
    table: pd.DataFrame,
    labels: Mapping[str, str],
    value_labels: Mapping[str, ValueLabels],
    title: str = "",
) -> bytes:
    """Both kinds of labels are by column. A name that SPSS would refuse is changed, and stays as
    the variable's label if it has no other. A text or label that is too long for SPSS ends in "…".
    """
    import pyreadstat

    names = dict(zip(table.columns, _variable_names(table.columns), strict=True))
    columns, values = {}, {}
    for column, name in names.items():
        columns[name], own_labels = _variable(table[column])
        if given := value_labels.get(column, own_labels):
            values[name] = {code: _cut(text, VALUE_LABEL) for code, text in given.items()}
    numeric = [name for name, column in columns.items() if column.dtype == float]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.sav")
        pyreadstat.write_sav(
            pd.DataFrame(columns),
            path,
            file_label=_cut(title, FILE_LABEL),
            column_labels=[_cut(labels.get(column, column), VARIABLE_LABEL) for column in names],
            variable_value_labels=values,
            variable_measure={
                name: "scale" if name in numeric and name not in values else "nominal"
                for name in columns
            },
            variable_format={
                name: "F8.3" if (columns[name] % 1).any() else "F8.0" for name in numeric
            },
            row_compress=True,
        )
        return path.read_bytes()


def _variable(column: pd.Series) -> tuple[pd.Series, ValueLabels]:
    kind = pd.api.types.infer_dtype(column)
    if kind == "boolean":
        return column.astype("Float64").astype(float), {0: "No", 1: "Yes"}
    if kind in ("integer", "floating", "mixed-integer-float"):
        return column.astype("Float64").astype(float), {}
    texts = column.astype("str").fillna("")
    return texts.map({text: _cut(text, TEXT) for text in set(texts)}).astype("str"), {}


def _variable_names(columns: Iterable[str]) -> list[str]:
    names: dict[str, str] = {}  # by their lower case, since SPSS ignores case
    for column in columns:
        stem = re.sub(r"[^A-Za-z0-9]+", "_", column).strip("_")
        if not stem[:1].isalpha() or stem.lower() in RESERVED:
            stem = f"v{stem}"
        name, copy = stem[:NAME].rstrip("_"), 1
        while name.lower() in names:
            copy += 1
            name = f"{stem[: NAME - 6]}_{copy}"
        names[name.lower()] = name
    return list(names.values())


def _cut(text: str, limit: int) -> str:
    data = text.replace("\0", " ").encode(errors="replace")
    if len(data) <= limit:
        return data.decode()
    return data[: limit - len("…".encode())].decode(errors="ignore") + "…"
