"""The charts of a study's results."""

from functools import partial
from typing import TYPE_CHECKING, Any

from survey.analysis import figures_drawing as drawing
from survey.analysis.figures_canvas import Chart

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Chart", "arms_in", "charts", "named_aspects"]

Results = dict[str, Any]
Group = tuple[dict[str, str], Results]  # the columns that name it, and its numbers
MEASURES = {
    "percent": ("Preference", "Share of the votes that are not ties (%)"),
    "mean": ("Mean rating", "Mean rating, from 1 (disagree) to 5 (agree)"),
}


def charts(results: Results) -> dict[str, Chart]:
    """Those of `outcome`, `flow`, `preference`, `heatmap`, `sub_dimensions` and `background` that
    have data.

    Nothing is drawn yet.
    """
    marks = _marks(results)
    measure = "percent" if results.get("preference") else "mean"
    what, axis = MEASURES[measure]
    named = named_aspects(results)
    bars, intervals = partial(drawing.bars, measure=measure), f"{axis}. Lines are 95% intervals."
    plans = {
        "preference": (
            f"{what} by aspect",
            intervals,
            bars,
            [({"aspect": name}, it) for name, it in named.values()],
        ),
        "heatmap": (
            f"{what} by question",
            f"{axis}.",
            partial(drawing.heatmap, measure=measure),
            _parts(named, "questions", "question"),
        ),
        "sub_dimensions": (
            f"{what} by sub-dimension",
            intervals,
            bars,
            _parts(named, "sub_dimensions", "sub_dimension"),
        ),
    }
    with_data = _planned(results)
    for key, (title, note, draw, groups) in plans.items():
        table = _table(groups, measure)
        if len(table) and table[measure].notna().any():
            with_data[key] = Chart(title, table, note, marks, draw)
    if len(table := _background(results)):
        note = "Inner ring: academic level. Outer ring: proficiency within each level."
        with_data["background"] = Chart(
            "Academic level and English proficiency", table, note, marks, drawing.rings
        )
    return with_data


def _planned(results: Results) -> dict[str, Chart]:
    from survey.analysis.outcomes.figures import planned_charts

    if "analysis" not in results:  # answers from elsewhere have no plan
        return {}
    keeps_everyone = results["study"]["keeps_everyone"]
    marks = _marks(results | {"exclusions": None} if keeps_everyone else results)
    return planned_charts(results["analysis"], marks)


def named_aspects(results: Results) -> dict[str, tuple[str, Results]]:
    """Each aspect's name and numbers, in the design's order."""
    aspects = (results.get("preference") or results.get("statements") or {}).get("aspects", {})
    names = results.get("aspect_names") or {}
    keys = [key for key in names | aspects if key in aspects]
    return {key: (names.get(key) or key.replace("_", " ").title(), aspects[key]) for key in keys}


def arms_in(numbers: Results) -> list[str]:
    """Those of a tally or of a set of means, in the order of reporting."""
    return list(numbers.get("means") or numbers["preference"])


def _marks(results: Results) -> str:
    study = results.get("study") or {}
    marks = {
        "Simulated: no person gave these answers": study.get("simulated"),
        "Pilot": study.get("pilot"),
        "Before exclusions": results.get("exclusions") is False,
    }
    return " · ".join(mark for mark, applies in marks.items() if applies)


def _parts(named: dict[str, tuple[str, Results]], key: str, column: str) -> list[Group]:
    return [
        ({"aspect": name, column: part}, numbers)
        for name, aspect in named.values()
        for part, numbers in aspect[key].items()
    ]


def _table(groups: list[Group], measure: str) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        names | {"condition": tutor} | _numbers(numbers, tutor)
        for names, numbers in groups
        for tutor in arms_in(numbers)
    ]
    return pd.DataFrame(rows).astype(dict.fromkeys([measure, "low", "high"] if rows else [], float))


def _numbers(group: Results, condition: str) -> Results:
    if "means" in group:
        mean = group["means"][condition]
        low, high = mean["interval"] or (None, None)
        return {"mean": mean["value"], "low": low, "high": high, "participants": mean["n"]}
    low, high = group["preference_interval"][condition] or (None, None)
    percent = group["preference"][condition]
    return {
        "percent": percent,
        "low": low,
        "high": high,
        "votes": group["votes"],
        "ties": group["ties"],
    }


def _background(results: Results) -> "pd.DataFrame":
    import pandas as pd

    rows = [
        row
        for row in results.get("background") or []
        if row["academic_level"] or row["proficiency"]
    ]
    return pd.DataFrame(rows, columns=["academic_level", "proficiency", "count"]).replace(
        "", "Not given"
    )
