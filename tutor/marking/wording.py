"""A report in words. The command prints these tables, and the page shows the same ones."""

from tutor.lib.terminal import aligned
from tutor.marking.report import MOST_ROWS_NAMED, Report

Rows = list[list[str]]  # the first is the header
MOST_GROUPS_SHOWN = 100
BIAS = "Bias is the machine’s score minus the human score. Brackets hold 95% intervals."


def as_text(report: Report) -> str:
    summary = f"Scored {report['scored']:,} of {report['rows']:,} essays."
    if report["scored"]:
        summary += f" The mean is {report['mean']:.2f}, and {report['zeros']:,} got 0."
    if report["empty"]:
        summary += f" Rows with no essay are left out: {report['empty']:,} of them."
    failures = [
        f"Row {one['row']}: {one['reason']}" for one in report["not_scored"][:MOST_ROWS_NAMED]
    ]
    parts = ["\n".join([summary, *failures])]
    if agreement := report["agreement"]:
        parts += [aligned(agreement_rows(agreement)), "\n".join(agreement_notes(agreement))]
    if report["groups"]:
        parts.append("\n".join([aligned(group_rows(report)), *group_notes(report)]))
    return "\n\n".join(parts + report["warnings"])


def fit_as_text(report: Report) -> str:
    """What `calibrate` found."""
    compared = report | {"human": "the mean of the traits"}
    ranges = ["In range", *(f"{one['in_range']['value']:.0%}" for _, one in _compared(compared))]
    rows = [[*row, share] for row, share in zip(agreement_rows(compared), ranges, strict=True)]
    left_out = [
        f"Row {one['row']} was left out: {one['reason']}"
        for one in report["left_out"][:MOST_ROWS_NAMED]
    ]
    summary = f"Fitted to {report['n']:,} essays, with {len(report['left_out']):,} left out."
    notes = [f"Mean RMSE over the traits: {report['mean_rmse']:.3f}.", *agreement_notes(compared)]
    heading = f"Agreement by {report['folds']}-fold cross-validation:"
    return "\n".join([summary, *left_out, "", heading, aligned(rows), "", *notes])


def agreement_rows(agreement: Report) -> Rows:
    rows = [["Score", "Essays", "Weighted κ", "Exact", "Adjacent", "RMSE", "Bias"]]
    for name, one in _compared(agreement):
        shares = [_shown(one[share]["value"], ".0%") for share in ("exact", "adjacent")]
        kappa, rmse = _shown(one["kappa"]["value"], ".3f"), _shown(one["rmse"]["value"], ".3f")
        rows.append([name, f"{one['n']:,}", kappa, *shares, rmse, _bias(one["bias"])])
    return rows


def agreement_notes(agreement: Report) -> list[str]:
    scale = agreement["scale"]
    steps, apart = (
        ("whole points", "one point") if agreement["step"] == 1 else ("half points", "half a point")
    )
    notes = (
        [f"The overall score is compared with {agreement['human']}."] if agreement["human"] else []
    )
    notes += [
        (
            f"For quadratic weighted κ and agreement, scores are rounded to {steps} from "
            f"{scale[0]:g} to {scale[-1]:g}."
        ),
        f"Adjacent means the same or {apart} apart.",
        BIAS,
    ]
    undefined = [
        (name, one["kappa"]) for name, one in _compared(agreement) if one["kappa"]["value"] is None
    ]
    return notes + [f"No κ for {name}: {kappa['reason']}" for name, kappa in undefined]


def count_rows(agreement: Report) -> Rows:
    scale = [f"{score:g}" for score in agreement["scale"]]
    rows = [
        [f"Machine {score}", *map(str, row)]
        for score, row in zip(scale, agreement["counts"], strict=True)
    ]
    return [["Essays", *(f"Human {score}" for score in scale)], *reversed(rows)]


def group_rows(report: Report) -> Rows:
    compared = _has_bias(report)
    rows = [["Group", "Essays", "Mean score", "Compared", "Human mean", "Bias"]]
    for one in report["groups"][:MOST_GROUPS_SHOWN]:
        name = " ".join(one["group"].split())[:60]
        means = [_shown(one[of], ".2f") for of in ("mean", "human_mean")]
        rows.append(
            [name, f"{one['rows']:,}", means[0], f"{one['n']:,}", means[1], _bias(one["bias"])]
        )
    return rows if compared else [row[:3] for row in rows]


def group_notes(report: Report) -> list[str]:
    notes = [
        "A machine pulls scores toward the middle, so compare groups whose human means are alike."
        if _has_bias(report)
        else "There is no bias to report without an overall human score."
    ]
    if len(report["groups"]) > MOST_GROUPS_SHOWN:
        notes.append(
            f"These are the {MOST_GROUPS_SHOWN} largest of {len(report['groups']):,} groups."
        )
    return notes


def _has_bias(report: Report) -> bool:
    return any(one["n"] for one in report["groups"])


def _compared(agreement: Report) -> list[tuple[str, Report]]:
    return [
        *([("overall", agreement["score"])] if agreement["human"] else []),
        *agreement["traits"].items(),
    ]


def _bias(bias: Report) -> str:
    interval = " [{:+z.2f}, {:+z.2f}]".format(*bias["interval"]) if bias.get("interval") else ""
    return _shown(bias["value"], "+z.2f") + interval


def _shown(value: float | None, pattern: str) -> str:
    return "–" if value is None else format(value, pattern)
