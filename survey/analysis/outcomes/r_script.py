"""analysis.R: the primary result from outcomes.csv, with base R and lme4."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

from survey.analysis.outcomes.description import describe
from survey.analysis.outcomes.plan import FEWEST_CLASSES, AnalysisPlan
from tutor.lib.spreadsheets import csv_cell

PARTS = Path(__file__).with_name("r")
NEEDS_ESCAPE = re.compile(r"[^ -~]")


def analysis_script(plan: AnalysisPlan, marks: str = "", *, tests: bool = True) -> str:
    """outcomes.csv is the table that `analyze_outcomes` got, written by `spreadsheets.to_csv`.

    `marks`, such as "Simulated", is printed above the result. The script is all ASCII, so that it
    means the same in every locale.
    """
    method = "t_test.R" if plan.model in ("paired", "welch") else "model.R"
    code = [(PARTS / name).read_text() for name in ("reading.R", method, "printing.R")]
    return "\n".join([_heading(plan), _settings(plan, marks, tests), *code])


def _heading(plan: AnalysisPlan) -> str:
    """It has none of the researcher's words: those stand only inside strings."""
    words = describe(plan)
    paragraphs = [
        "The study's primary result. In the folder that holds outcomes.csv, run:",
        "Rscript analysis.R",
        words["inference"],
        words["missing"],
    ]
    comments = [
        textwrap.fill(text, 98, initial_indent="# ", subsequent_indent="# ") for text in paragraphs
    ]
    return "\n#\n".join(comments) + "\n"


def _settings(plan: AnalysisPlan, marks: str, tests: bool) -> str:
    title = plan.label(plan.outcome)
    if plan.primary_wave:
        title += f" at {plan.title_of(plan.primary_wave)}"
    names = {
        "outcome": _cells([plan.outcome]),
        "arms": _cells(plan.arms),
        "first_arms": _cells(contrast.first for contrast in plan.contrasts),
        "second_arms": _cells(contrast.second for contrast in plan.contrasts),
        "baseline": _cells([] if plan.baseline is None else [plan.baseline]),
        "follow_ups": _cells(plan.follow_ups),
        "primary_wave": _cells([plan.primary_wave]),
    }
    others = {
        "title": _strings(filter(None, [marks, title])),
        "method": _strings([describe(plan)["model"].replace("“", '"').replace("”", '"')]),
        "contrast_names": _strings(map(plan.name_of, plan.contrasts)),
        "unit": _strings([plan.unit]),
        "covariates": _strings(plan.covariates),
        "random_intercepts": _strings(plan.random_intercepts),
        "exclusions": "TRUE" if plan.exclusions else "FALSE",
        "tests": "TRUE" if tests else "FALSE  # until the study is closed",
        "fewest_in_an_arm": plan.fewest_in_an_arm,
        "fewest_classes": FEWEST_CLASSES,
    }
    lines = [
        "# Names as outcomes.csv spells them. It puts ' before one that looks like a formula.",
        *(f"{name} <- {value}" for name, value in names.items()),
        "",
        *(f"{name} <- {value}" for name, value in others.items()),
    ]
    return "\n".join(lines) + "\n"


def _cells(names: Iterable[str]) -> str:
    return _strings(csv_cell(name) or "" for name in names)


def _strings(texts: Iterable[str]) -> str:
    quoted = [_quoted(text) for text in texts]
    if len(quoted) == 1:
        return quoted[0]
    return f"c({', '.join(quoted)})" if quoted else "character()"


def _quoted(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\0", " ")
    return '"' + NEEDS_ESCAPE.sub(lambda match: f"\\U{{{ord(match[0]):x}}}", text) + '"'
