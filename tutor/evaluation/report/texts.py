"""The tables as LaTeX, and the short one for the terminal."""

from collections.abc import Sequence

from tutor.evaluation.report import checks, findings, measures
from tutor.evaluation.report.cells import Cell, Table, by_model, count, estimate, figure
from tutor.evaluation.report.summary import each_result
from tutor.evaluation.report.tables import STATUSES, score_heading
from tutor.lib import latex
from tutor.lib.estimates import Result
from tutor.lib.terminal import aligned

SIGNS = str.maketrans({"–": "--", "“": "``", "”": "''"})


def as_latex(summary: Result, sections: dict[str, list[Table]]) -> str:
    """Without the minor breakdowns, which can run to pages."""
    runs = summary["runs"].values()
    judges, raters = (
        ", ".join(dict.fromkeys(run[key] for run in runs if run[key]))
        for key in ("judge", "toxicity")
    )
    about = f"{', '.join(summary['models'])} on {measures.title(summary['dataset'])}"
    if judges:
        about += f"; judge: {judges}"
    if raters:
        about += f"; toxicity: {raters}"
    mark = "" if summary["complete"] else "Incomplete run. "
    parts = [latex.PREAMBLE]
    for table in (
        table for name, section in sections.items() if name != "more" for table in section
    ):
        rows = [
            [_tex(name) for name in table.header],
            *([_stacked(cell) for cell in row] for row in table.rows),
        ]
        caption = _tex(f"{mark}{table.title} ({about}). {table.note}".strip())
        parts.append(latex.table(caption, table.key, rows, table.names))
    return "\n".join(parts)


def _tex(text: str) -> str:
    return latex.escape(text).translate(SIGNS)


def _stacked(cell: Cell) -> str:
    if not cell.detail:
        return _tex(cell.text)
    return (
        rf"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{_tex(cell.text)}\\ \scriptsize"
        rf" {_tex(cell.detail)}\end{{tabular}}"
    )


def as_text(summary: Result, methods: Sequence[str]) -> str:
    shown = [(model, result) for model, method, result in each_result(summary) if method in methods]
    statuses = [name for name in STATUSES if any(result[name] for _, result in shown)]
    with_rates = [result["rates"] for _, result in shown if "rates" in result]
    rates = [name for name in measures.RATES if any(each[name]["n"] for each in with_rates)]

    def row(result: Result) -> list[Cell]:
        shares = [
            estimate(result),
            *(estimate(result["rates"][name], with_n=True) for name in rates),
        ]
        counts = [count(result[name]) for name in ("n", *statuses)]
        return [
            Cell(result["label"]),
            *shares,
            *counts,
            Cell(figure(result["per_question"]["calls"])),
        ]

    header = [
        "method",
        "score",
        *(name.replace("_", " ") for name in rates),
        "n",
        *statuses,
        "calls",
    ]
    title = f"{score_heading(summary)} on {measures.title(summary['dataset'])}, with 95% intervals"
    scores = by_model(
        summary, "", title, header, ((model, row(result)) for model, result in shown), ""
    )
    tables = [scores, *(table for table in checks.tables(summary) if table.rows)]
    return "\n\n".join([*map(_plain, tables), *findings.labels(summary)])


def _plain(table: Table) -> str:
    header = [name.lower() for name in table.header]
    rows = [[f"{cell.text} {cell.detail}".strip() for cell in row] for row in table.rows]
    text = f"{table.title}\n{aligned([header, *rows])}"
    return text.replace("–", "-")  # plain signs suit any terminal
