"""An outcome over time, and the flow of participants from invitation to analysis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from survey.analysis.estimates import Result
from survey.analysis.figures_canvas import COLOURS, INK, MUTED, WIDTH, Chart, label
from survey.analysis.outcomes.plan import AnalysisPlan

# Each arm has a shape and a line beside its colour, for printing in grey.
MARKERS = "os^DvX"
LINES = ("-", "--", "-.", ":", (0, (6, 1.5)), (0, (3, 1, 1, 1, 1, 1)))
GRID = "#e8e8e8"
# The flow chart's measures, in inches.
MARGIN, GAP, LINE, PADDING = 1.3, 0.22, 0.16, 0.14


@dataclass(frozen=True)
class Stage:
    """A step before assignment, such as "Invited", with the reasons why some went no further."""

    name: str
    count: int
    lost: Mapping[str, int] = field(default_factory=dict)


def planned_charts(analysis: Result, marks: str) -> dict[str, Chart]:
    """Those that have data. `analysis` also has the `plan` and the `stages`, as JSON."""
    if not analysis["participants"]:
        return {}
    plan = AnalysisPlan.from_json(analysis["plan"])
    outcome = over_time(analysis, plan, plan.outcome, marks)
    stages = [Stage(**stage) for stage in analysis["stages"]]
    return ({"outcome": outcome} if outcome else {}) | {"flow": flow(analysis, plan, stages, marks)}


def over_time(results: Result, plan: AnalysisPlan, outcome: str, marks: str = "") -> Chart | None:
    """Each arm's observed mean in each wave, or None if nobody has a value."""
    means = results["outcomes"][outcome]["means"]
    if not any(mean["n"] for mean in means):
        return None
    rows = []
    for mean in means:
        wave, arm = plan.title_of(mean["wave"]), mean["arm"]
        low, high = mean["interval"] or (None, None)
        rows.append((wave, arm, mean["value"], low, high, mean["n"]))
    table = pd.DataFrame(rows, columns=["wave", "arm", "mean", "low", "high", "participants"])
    table = table.astype(dict.fromkeys(["mean", "low", "high"], float))
    note = "Observed means, not adjusted. Lines are 95% intervals"
    note += " that allow for classes." if plan.unit == "class" else "."
    name = label(plan.label(outcome), 36, 1)
    if len(means) == len(plan.arms):
        table = table if plan.primary_wave else table.drop(columns="wave")
        return Chart(f"{name} by arm", table, note, marks, _draw_one_wave)
    return Chart(f"{name} by wave", table, note, marks, partial(_draw_waves, arms=len(plan.arms)))


def _style(arm: int) -> dict[str, Any]:
    """Some of the colours are pale, so each line and marker has a dark edge."""
    from matplotlib.patheffects import withStroke

    return {
        "color": COLOURS[arm],
        "marker": MARKERS[arm],
        "linestyle": LINES[arm],
        "linewidth": 1.6,
        "markeredgewidth": 0,
        "markersize": 7,
        "path_effects": [withStroke(linewidth=2.4, foreground=MUTED)],
    }


def _draw_one_wave(figure: Any, table: pd.DataFrame) -> None:
    figure.set_figheight(0.7 + 0.45 * len(table))
    axes = figure.add_subplot()
    for position, row in enumerate(table.itertuples()):
        axes.plot([row.low, row.high], [position] * 2, color=MUTED, linewidth=1.1)
        axes.plot(row.mean, position, **_style(position))
    axes.set_yticks(range(len(table)), [label(name, 18, 2) for name in table["arm"]])
    axes.set(ylim=(len(table) - 0.5, -0.5), xlabel="Mean", axisbelow=True)
    axes.grid(axis="x", color=GRID)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_waves(figure: Any, table: pd.DataFrame, arms: int) -> None:
    waves, key_height = list(table["wave"][::arms]), 0.24 * math.ceil(arms / 2)
    figure.set_figheight(2.9 + key_height)
    axes, key = figure.subplots(2, height_ratios=[2.6, key_height])
    for position in range(arms):
        rows = table[position::arms]
        # Side by side, so that no interval hides another.
        x = [wave + 0.06 * (position - (arms - 1) / 2) for wave in range(len(waves))]
        axes.vlines(x, rows["low"], rows["high"], color=MUTED, linewidth=1)
        axes.plot(x, rows["mean"], **_style(position))
    axes.set_xticks(range(len(waves)), [label(wave, max(48 // len(waves), 4)) for wave in waves])
    axes.set(xlim=(-0.35, len(waves) - 0.65), ylabel="Mean", axisbelow=True)
    axes.grid(axis="y", color=GRID)
    axes.spines[["top", "right"]].set_visible(False)
    names = [label(name, 24, 1) for name in table["arm"][:arms]]
    key.legend(axes.lines, names, loc="center", ncols=2, fontsize=9).set_in_layout(False)
    key.axis("off")


def flow(results: Result, plan: AnalysisPlan, stages: Sequence[Stage], marks: str = "") -> Chart:
    """`stages` are those before assignment, in order. The rest comes from the results."""
    rows: list[tuple[str, str, int, str]] = []
    for stage in [*stages, Stage("Assigned", results["participants"])]:
        lost = "; ".join(f"{reason}: {count}" for reason, count in stage.lost.items() if count)
        rows.append((stage.name, "", stage.count, lost))
    by_arm = [_stages_of(results["arms"][arm], plan) for arm in plan.arms]
    for step in zip(*by_arm, strict=True):
        for arm, (name, count) in zip(plan.arms, step, strict=True):
            rows.append((name, arm, count, ""))
    table = pd.DataFrame(rows, columns=["stage", "arm", "count", "went_no_further"])
    note = "Counts are for the primary outcome."
    if plan.layout == "within":
        note += " Each participant is assigned to every arm."
    return Chart("Flow of participants", table, note, marks, partial(_draw_flow, arms=len(by_arm)))


def _stages_of(arm: Result, plan: AnalysisPlan) -> list[tuple[str, int]]:
    stages = [("Participants assigned", arm["assigned"])]
    if plan.unit == "class":
        stages.insert(0, ("Classes assigned", arm["classes"]))
    if plan.exclusions:
        stages.append(("Not excluded", arm["assigned"] - arm["excluded"]))
    for wave, count in arm["with_value"].items():
        stages.append((f"Measured: {plan.title_of(wave)}" if wave else "Measured", count))
    return [*stages, ("Analysed", arm["analysed"])]


def _draw_flow(figure: Any, table: pd.DataFrame, arms: int) -> None:
    """One unit is an inch, counted down from the top."""
    axes = figure.add_subplot()
    shared, in_arms = table[table["arm"] == ""], table[table["arm"] != ""]
    width = (WIDTH - MARGIN) / arms
    centres = [MARGIN + width * (position + 0.5) for position in range(arms)]
    top = _draw_shared_stages(axes, shared)

    axes.plot([min(MARGIN, centres[0]), centres[-1]], [top, top], color=MUTED, linewidth=1)
    names = [label(name, max(int(width * 12), 9), 4) for name in in_arms["arm"][:arms]]
    height = PADDING + LINE * max(name.count("\n") + 1 for name in names)
    top = _draw_row(axes, centres, top, (width - 0.06, height), names, "#e3eef6")
    for first in range(0, len(in_arms), arms):
        step = in_arms[first : first + arms]
        size = (width - 0.06, PADDING + LINE)
        top = _draw_row(axes, centres, top, size, list(map(str, step["count"])), "white")
        name = label(step["stage"].iloc[0], 17, 3)
        axes.text(MARGIN - 0.05, top - size[1] / 2, name, ha="right", va="center", size=9)
    axes.set(xlim=(0, WIDTH), ylim=(top + 0.05, -0.05))
    axes.axis("off")
    figure.set_figheight(top + 0.2)


def _draw_shared_stages(axes: Any, stages: pd.DataFrame) -> float:
    """Returns where the line below them ends."""
    top = 0.0
    for name, _, count, lost in stages.itertuples(index=False):
        text = f"{label(name, 26, 2)}: {count}"
        height = PADDING + LINE * (text.count("\n") + 1)
        _draw_box(axes, MARGIN, top, (2.4, height), text, "white")
        reasons = label(lost, 50, 6)
        gap = GAP + (LINE * (reasons.count("\n") + 1) if reasons else 0)
        axes.plot([MARGIN] * 2, [top + height, top + height + gap], color=MUTED, linewidth=1)
        axes.text(MARGIN + 0.12, top + height + gap / 2, reasons, va="center", size=9, color=MUTED)
        top += height + gap
    return top


def _draw_row(
    axes: Any,
    centres: list[float],
    top: float,
    size: tuple[float, float],
    texts: list[str],
    colour: str,
) -> float:
    """A box for each arm, under an arrow. Returns where they end."""
    arrow = {"arrowstyle": "-|>", "color": MUTED, "shrinkA": 0, "shrinkB": 0, "linewidth": 1}
    for centre, text in zip(centres, texts, strict=True):
        axes.annotate("", (centre, top + GAP), (centre, top), arrowprops=arrow)
        _draw_box(axes, centre, top + GAP, size, text, colour)
    return top + GAP + size[1]


def _draw_box(
    axes: Any, centre: float, top: float, size: tuple[float, float], text: str, colour: str
) -> None:
    from matplotlib.patches import Rectangle

    axes.add_patch(Rectangle((centre - size[0] / 2, top), *size, facecolor=colour, edgecolor=MUTED))
    font = 9 if size[0] > 1 else 8
    axes.text(centre, top + size[1] / 2, text, ha="center", va="center", size=font, color=INK)
