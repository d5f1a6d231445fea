"""The tables of what was graded with no judge in `tutoring`."""

from collections.abc import Iterator

from tutor.evaluation.report.cells import MISSING, Cell, Table, by_model, estimate
from tutor.evaluation.report.measures import CHECKS
from tutor.evaluation.report.summary import each_result
from tutor.lib.estimates import Result

DOUBTS, REPLIES = ("found", "found_first", "spared"), ("false_quote", "other_score")


def tables(summary: Result) -> Iterator[Table]:
    yield _table(summary, "doubts", "Where the doubts are, %", DOUBTS, ("part", "flaw", "length"))
    yield _table(
        summary,
        "replies",
        "Replies that differ from the page, % (lower is better)",
        REPLIES,
        ("part",),
    )


def _table(
    summary: Result, key: str, title: str, names: tuple[str, ...], groups: tuple[str, ...]
) -> Table:
    rows = (
        (
            model,
            [Cell(result["label"]), Cell(cases), *(_cell(group["checks"][name]) for name in names)],
        )
        for model, _, result in each_result(summary)
        for cases, group in _groups(result, groups)
        if any(group["checks"][name]["n"] for name in names if "checks" in group)
    )
    header = ["Method", "Cases", *(CHECKS[name].name for name in names)]
    note = " ".join(f"{CHECKS[name].name}: {CHECKS[name].meaning}" for name in names)
    table = by_model(
        summary, key, title, header, rows, f"{note} Brackets hold 95% Wilson intervals."
    )
    table.names += 1
    return table


def _groups(result: Result, groups: tuple[str, ...]) -> Iterator[tuple[str, Result]]:
    """The whole run, and each group that is not the whole run."""
    yield "all", result
    for group in groups:
        if len(cells := result["breakdowns"].get(group, {})) > 1:
            yield from (
                (f"{group}: {value.replace('_', ' ')}", cell) for value, cell in cells.items()
            )


def _cell(check: Result) -> Cell:
    if not check["n"]:
        return Cell(MISSING)
    share = estimate(check)
    return Cell(share.text, f"{share.detail}, {check['count']:,} of {check['n']:,}")
