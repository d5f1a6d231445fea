"""The tables that every data set has."""

from collections.abc import Callable, Iterator

from tutor.evaluation.methods import label
from tutor.evaluation.report import measures
from tutor.evaluation.report.cells import (
    MISSING,
    Cell,
    Table,
    by_method,
    by_model,
    count,
    estimate,
    figure,
    money,
    p_value,
)
from tutor.evaluation.report.summary import each_result, finished
from tutor.evaluation.report.tally import MAIN_GROUPS
from tutor.evaluation.report.use import TOKENS
from tutor.lib.estimates import Result

STATUSES = ("unreadable", "failed", "pending")
MOST_COLUMNS = 4  # a key with more values than this gets a row for each


def score_heading(summary: Result) -> str:
    heading = measures.score(summary["dataset"]).heading
    return heading if summary["dataset"] == measures.FINAL else f"{heading}, %"


def side_by_side(summary: Result) -> Table:
    models = summary["models"]
    labels = {method: result["label"] for _, method, result in each_result(summary)}
    rows = [
        [Cell(name), *(_if_run(results.get(method)) for results in models.values())]
        for method, name in labels.items()
    ]
    return Table(
        "models",
        f"{score_heading(summary)}, by model",
        ["Method", *models],
        rows if len(models) > 1 else [],
    )


def scores(summary: Result) -> Table:
    def row(result: Result) -> list[Cell]:
        return [estimate(result), *(count(result[name]) for name in ("n", *STATUSES))]

    interval = "bootstrap" if summary["dataset"] == measures.FINAL else "Wilson"
    note = (
        f"{measures.score(summary['dataset']).meaning} Brackets hold 95% {interval} intervals. "
        "Items that failed or are not yet run are in no score."
    )
    header = ["Score", "n", "Unreadable", "Failed", "Not yet run"]
    return by_method(summary, "scores", score_heading(summary), header, row, note)


def rates(summary: Result) -> Table:
    def row(result: Result) -> list[Cell] | None:
        shares = result.get("rates", {}).values()
        if not any(rate["n"] for rate in shares):
            return None
        return [estimate(rate, with_n=True) for rate in shares]

    note = f"Each rate is over the cases that it applies to. {measures.RATES['raised'].meaning}"
    header = [rate.heading for rate in measures.RATES.values()]
    return by_method(summary, "rates", "What the reply did, %", header, row, note)


def comparisons(summary: Result) -> Iterator[Table]:
    header = [
        "First − second",
        "n",
        "Difference",
        "Only first",
        "Only second",
        "McNemar p",
        "z",
        "z-test p",
    ]
    for name, measure in measures.counted(summary["dataset"]).items():
        rows = (
            (model, _comparison(comparison))
            for model, tests in summary["comparisons"].items()
            for comparison in tests
            if comparison["measure"] == name
            and (comparison["n"] or summary["dataset"] != measures.TUTORING)
        )
        note = measure.meaning if name == "correct" else ""
        yield by_model(
            summary,
            f"tests-{name}",
            f"{measure.heading}: differences in points",
            header,
            rows,
            note,
        )


def _comparison(comparison: Result) -> list[Cell]:
    def p(test: Result) -> Cell:
        holm = "" if test["p"] is None else f"(Holm {p_value(test['p_holm'])})"
        return Cell(p_value(test["p"]), holm, test.get("reason", ""))

    return [
        Cell(f"{label(comparison['first'])} − {label(comparison['second'])}"),
        count(comparison["n"]),
        estimate(comparison["difference"], signed=True),
        count(comparison["only_first"]),
        count(comparison["only_second"]),
        p(comparison["mcnemar"]),
        Cell(figure(comparison["z_test"]["value"], 2)),
        p(comparison["z_test"]),
    ]


def use(summary: Result, *, judging: bool = False) -> Table:
    def row(result: Result) -> list[Cell] | None:
        used = result["judge_per_question" if judging else "per_question"]
        if not finished(result) or (judging and not used["calls"]):
            return None
        unknown = "The server did not give every token count."
        return [
            Cell(figure(used["calls"])),
            *(
                Cell(figure(used[name], 0), reason=unknown if used[name] is None else "")
                for name in TOKENS
            ),
            Cell(figure(used["seconds"], 2)),
            Cell(money(used["cost"]), reason=used.get("cost_reason", "")),
        ]

    header = ["Calls", "Prompt tokens", "Of them cached", "Completion tokens", "Seconds", "Cost"]
    if judging:
        return by_method(
            summary,
            "judge",
            "The judge's use per question",
            header,
            row,
            "It is no cost of the method.",
        )
    note = (
        "Means over the finished items. Seconds add up the calls' times. Cost is in the currency "
        "of the prices."
    )
    return by_method(summary, "use", "Use per question", header, row, note)


def confidence(summary: Result) -> Table:
    def row(result: Result) -> list[Cell] | None:
        return [estimate(auroc, 3), count(auroc["n"])] if (auroc := result.get("auroc")) else None

    note = (
        "AUROC is the chance that a right answer has a higher stated confidence than a wrong one. "
        "Guessing gives 0.5."
    )
    return by_method(
        summary,
        "auroc",
        "Does the stated confidence tell right from wrong?",
        ["AUROC", "n"],
        row,
        note,
    )


def breakdowns(summary: Result, *, main: bool) -> Iterator[Table]:
    """By the keys that the data set's publishers report, or by the others."""
    keys = dict.fromkeys(
        key for _, _, result in each_result(summary) for key in result["breakdowns"]
    )
    for index, key in enumerate(keys):
        if (key in MAIN_GROUPS) != main:
            continue
        parts: dict[str, Callable[[Result], Result | None]] = {
            score_heading(summary): lambda cell: cell if cell["n"] else None
        }
        if summary["dataset"] == measures.FINAL:
            parts["Gain"] = lambda cell: cell.get("gain")
        if summary["dataset"] == measures.TUTORING:
            parts |= {f"{rate.heading}, %": _rate(name) for name, rate in measures.RATES.items()}
        for number, (title, part) in enumerate(parts.items()):
            yield _breakdown(summary, key, f"by-{index}-{number}", f"{title}, by {key}", part)


def _rate(name: str) -> Callable[[Result], Result | None]:
    return lambda cell: cell["rates"][name] if cell["rates"][name]["n"] else None


def _breakdown(
    summary: Result, key: str, name: str, title: str, part: Callable[[Result], Result | None]
) -> Table:
    def cells(result: Result) -> dict[str, Result]:
        return {
            value: figures
            for value, cell in result["breakdowns"].get(key, {}).items()
            if (figures := part(cell))
        }

    def row(result: Result) -> list[Cell] | None:
        if figures := cells(result):
            return [_if_run(figures.get(value)) for value in values]
        return None

    columns = [
        (model, result["label"], figures)
        for model, _, result in each_result(summary)
        if (figures := cells(result))
    ]
    values = sorted({value for _, _, figures in columns for value in figures})
    if len(values) <= max(MOST_COLUMNS, len(columns)):
        return by_method(summary, name, title, values, row, "")
    header = [
        f"{method}, {model}" if len(summary["models"]) > 1 else method
        for model, method, _ in columns
    ]
    rows = [
        [Cell(value), *(_if_run(figures.get(value)) for _, _, figures in columns)]
        for value in values
    ]
    return Table(name, title, [key, *header], rows)


def _if_run(result: Result | None) -> Cell:
    return estimate(result, with_n=True) if result else Cell(MISSING)
