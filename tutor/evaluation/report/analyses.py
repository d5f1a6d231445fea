"""The tables of the critique, and FINAL Bench's."""

from collections.abc import Iterator

from tutor.evaluation.methods import label
from tutor.evaluation.records import AXES
from tutor.evaluation.report import measures
from tutor.evaluation.report.cells import Cell, Table, by_method, count, estimate, figure
from tutor.evaluation.report.critique import FAILURES, FLAGS
from tutor.lib.estimates import Result

STRENGTH = (
    "d is 1 − the cosine between the embeddings of the raw answer and the synthesis. m and c are "
    "the same distance from the raw answer to the monitor's and the controller's output. "
    "Spearman's ρ has a 95% bootstrap interval."
)
KINDS = (
    "These are our definitions, tried in this order. Consensus collapse: nobody flagged. "
    "Reconciliation failure: the raw answer was right, and the synthesis lost it. Knowledge gap: "
    "the rest."
)


def critique(summary: Result) -> Iterator[Table]:
    def strength(result: Result) -> list[Cell] | None:
        if not (figures := result.get("critique", {}).get("strength")):
            return None
        ends = Cell(figure(figures["p10"], 3)), Cell(figure(figures["p90"], 3))
        return [
            count(figures["n"]),
            *ends,
            estimate(figures["rho_monitor"], 2),
            estimate(figures["rho_control"], 2),
        ]

    def flags(result: Result) -> list[Cell]:
        shares = result.get("critique", {}).get("by_flag", {}).values()
        return [estimate(share, with_n=True)._replace(reason="") for share in shares]

    def failures(result: Result) -> list[Cell] | None:
        if not (figures := result.get("critique", {}).get("failures")):
            return None
        return [count(sum(figures.values())), *map(count, figures.values())]

    header = ["n", "d, 10th percentile", "d, 90th percentile", "ρ(m, d)", "ρ(c, d)"]
    yield by_method(summary, "strength", "Intervention strength", header, strength, STRENGTH)
    title = (
        f"{measures.counted(summary['dataset'])[measures.main(summary['dataset'])].heading}, %, by "
        "who flagged"
    )
    yield by_method(summary, "flags", title, [*map(words, FLAGS.values())], flags, "")
    yield by_method(
        summary,
        "failures",
        "Kinds of failure",
        ["Wrong answers", *map(words, FAILURES)],
        failures,
        KINDS,
    )


def final_bench(summary: Result) -> Iterator[Table]:
    def axes(result: Result) -> list[Cell] | None:
        if result.get("gap") is None:
            return None
        return [Cell(figure(value, 3)) for value in (*result["axes"].values(), result["gap"])]

    def gain(result: Result) -> list[Cell] | None:
        if not (figures := result.get("gain")):
            return None
        over = Cell(label(figures["baseline"]))
        return [
            over,
            count(figures["n"]),
            estimate(figures, signed=True),
            estimate(figures["correlation"], 2),
        ]

    def shares(result: Result) -> list[Cell]:
        figures = result.get("gain", {"shares": {}})
        return [
            Cell(figure(share), reason=figures.get("shares_reason", ""))
            for share in figures["shares"].values()
        ]

    names = [*map(words, AXES)]
    note = (
        "Means weighted by grade. The gap is metacognitive accuracy (MA) minus error recovery (ER)."
    )
    yield by_method(summary, "axes", "Axes, from 0 to 1", [*names, "MA − ER gap"], axes, note)
    note = (
        "On the tasks that both finished, with 95% bootstrap intervals. r is Pearson's correlation "
        "of the baseline's score with the gain. Chance alone makes it negative, since a low score "
        "has more room to rise."
    )
    yield by_method(
        summary, "gain", "Gain in FINAL score", ["Baseline", "n", "Gain", "r"], gain, note
    )
    note = "A negative share moved against the total. The shares of a small gain are unsteady."
    yield by_method(summary, "shares", "Each axis's share of the gain, %", names, shares, note)


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()
