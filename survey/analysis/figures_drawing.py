"""Bars, a heatmap and two rings.

Each draws its chart's table, and sets the height that it needs.
"""

import math
from itertools import cycle
from typing import TYPE_CHECKING, Any

from survey.analysis.figures_canvas import COLOURS, INK, MUTED, label, title_of

if TYPE_CHECKING:
    import pandas as pd

SCALES = {"percent": (0, 100), "mean": (1, 5)}
RISING = (
    "secondary",
    "bachelor",
    "master",
    "doctor",
    "beginner",
    "intermediate",
    "advanced",
    "native",
)
BESIDE = {"ha": "right", "va": "center", "size": 9.5, "annotation_clip": False}
LEVEL_COLOURS = (
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#f0e442",
    "#d55e00",
    "#444444",
    "#bbbbbb",
    "#882255",
)


def _arms(table: "pd.DataFrame") -> list[str]:
    return list(dict.fromkeys(table["condition"]))


def bars(figure: Any, table: "pd.DataFrame", measure: str) -> None:
    arms, (start, end) = _arms(table), SCALES[measure]
    groups, spacing = table.iloc[:: len(arms)], 0.81 / len(arms)
    figure.set_figheight(0.7 + 0.24 * len(table))
    axes = figure.add_subplot()
    for index, (arm, colour) in enumerate(zip(arms, cycle(COLOURS))):
        rows = table[table["condition"] == arm]
        heights = [group + (index - (len(arms) - 1) / 2) * spacing for group in range(len(groups))]
        lengths = rows[measure].fillna(start) - start
        name = label(title_of(arm), 22, 2)
        axes.barh(heights, lengths, 0.92 * spacing, start, color=colour, label=name)
        axes.hlines(heights, rows["low"], rows["high"], color=INK, linewidth=1.1)
        for height, value in zip(heights, rows[measure], strict=True):
            text = _shown(value, "{:.1f}" if measure == "percent" else "{:.2f}")
            axes.annotate(
                text, (1, height), (30, 0), axes.get_yaxis_transform(), "offset points", **BESIDE
            )
    if measure == "percent":
        end = min(100, 10 * math.ceil(table[[measure, "high"]].max(axis=None) / 10))
        axes.axvline(100 / len(arms), color=MUTED, linestyle=":", linewidth=1, label="Equal")
        axes.xaxis.set_major_formatter("{x:.0f}%")
    else:
        axes.set_xticks(range(1, 6))
    names = groups["sub_dimension" if "sub_dimension" in groups else "aspect"]
    axes.set_yticks(range(len(groups)), [label(name, 16) for name in names])
    axes.set(xlim=(start, end), ylim=(len(groups) - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="x", color="#e8e8e8")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    _key_above(figure, axes)


def _key_above(figure: Any, axes: Any) -> None:
    from matplotlib.transforms import blended_transform_factory

    handles = [*axes.containers, *axes.lines]
    names = [handle.get_label() for handle in handles]
    columns = 4 if max(map(len, names)) <= 11 else 2
    lines = math.ceil(len(names) / columns) + sum(name.count("\n") for name in names)
    axes.set_title(" ", pad=12 + 17 * (lines - 1))  # keeps the room
    figure.set_figheight(figure.get_figheight() + 0.24 * (lines - 1))
    figure.legend(
        handles=handles,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        bbox_transform=blended_transform_factory(figure.transFigure, axes.transAxes),
        borderaxespad=0.2,
        ncols=columns,
        handlelength=1.2,
        columnspacing=1.2,
    )


def heatmap(figure: Any, table: "pd.DataFrame", measure: str) -> None:
    arms = _arms(table)
    values = table[measure].to_numpy().reshape(-1, len(arms))
    questions = table.iloc[:: len(arms)]
    names = [label(title_of(arm), 22, 2) for arm in arms]
    is_crowded = max(map(len, names)) * len(arms) > 33
    figure.set_figheight((1.9 if is_crowded else 0.45) + 0.235 * max(len(questions), 3))
    axes, (low, high) = figure.add_subplot(), SCALES[measure]
    mesh = axes.pcolormesh(
        values, cmap="Blues", vmin=low, vmax=high, edgecolors="white", linewidth=0.8
    )
    for row, cells in enumerate(values):
        for column, value in enumerate(cells):
            ink = "white" if (value - low) / (high - low) > 0.66 else INK
            text = _shown(value, "{:.0f}%" if measure == "percent" else "{:.1f}")
            axes.text(column + 0.5, row + 0.54, text, ha="center", va="center", size=9.5, color=ink)
    middles = [column + 0.5 for column in range(len(arms))]
    axes.set_xticks(middles, names, size=9.5, rotation=90 if is_crowded else 0)
    axes.set_yticks(
        [row + 0.5 for row in range(len(values))], [label(id, 8, 1) for id in questions["question"]]
    )
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.set_ylim(len(values), 0)
    axes.spines[:].set_visible(False)
    _name_aspects(axes, list(questions["aspect"]))
    figure.colorbar(mesh, fraction=0.05, aspect=35).outline.set_visible(False)


def _name_aspects(axes: Any, aspects: list[str]) -> None:
    offset = -14 - 7 * max(len(tick.get_text()) for tick in axes.get_yticklabels())
    for name in dict.fromkeys(aspects):
        first, count = aspects.index(name), aspects.count(name)
        if first:
            axes.axhline(first, color=INK, linewidth=1)
        point, across = (0, first + count / 2), axes.get_yaxis_transform()
        axes.annotate(
            label(name, 15, min(count, 3)), point, (offset, 0), across, "offset points", **BESIDE
        )


def rings(figure: Any, table: "pd.DataFrame") -> None:
    from matplotlib import colormaps

    levels, skills = _counts(table, "academic_level"), _counts(table, "proficiency")
    level_colours = {
        name: LEVEL_COLOURS[index % len(LEVEL_COLOURS)] for index, name in enumerate(levels.index)
    }
    shades = {
        name: colormaps["Blues"](0.2 + 0.75 * index / max(len(skills) - 1, 1))
        for index, name in enumerate(skills.index)
    }
    outer = table.sort_values(["academic_level", "proficiency"], key=lambda names: names.map(_rank))
    key_height = 0.35 + 0.22 * max(len(levels), len(skills))
    figure.set_figheight(3.3 + key_height)
    axes, keys = figure.subplots(2, height_ratios=[3.3, key_height])
    _ring(axes, list(levels), list(level_colours.values()), 0.7)
    _ring(axes, list(outer["count"]), [shades[name] for name in outer["proficiency"]], 1)
    axes.text(0, 0, f"n = {levels.sum()}", ha="center", va="center", size=12, weight="bold")
    axes.set(xlim=(-1.02, 1.02), ylim=(-1.02, 1.02))
    keys.axis("off")
    _key(figure, "Academic level", levels, level_colours, (0.03, 1), keys)
    _key(figure, "English proficiency", skills, shades, (0.54, 1), keys)


def _counts(table: "pd.DataFrame", column: str) -> "pd.Series":
    counts = table.groupby(column)["count"].sum()
    return counts[sorted(counts.index, key=_rank)]


def _rank(option: str) -> str:
    """The usual options from low to high, then any others by name."""
    ranks = (rank for rank, start in enumerate(RISING) if option.casefold().startswith(start))
    return f"{next(ranks, 99):02}{option}"


def _ring(axes: Any, counts: list[int], colours: list[Any], radius: float) -> None:
    from matplotlib.colors import to_rgb

    style = {"width": 0.29, "edgecolor": "white", "linewidth": 1.2}
    axes.pie(
        counts, radius=radius, colors=colours, startangle=90, counterclock=False, wedgeprops=style
    )
    for wedge, count in zip(axes.patches[-len(counts) :], counts, strict=True):
        if count / sum(counts) * radius > 0.018:  # room for the number
            angle, middle = math.radians((wedge.theta1 + wedge.theta2) / 2), radius - 0.145
            red, green, blue = to_rgb(wedge.get_facecolor())
            ink = "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.45 else "black"
            axes.text(
                middle * math.cos(angle),
                middle * math.sin(angle),
                count,
                ha="center",
                va="center",
                color=ink,
            )


def _key(
    figure: Any,
    title: str,
    counts: Any,
    colours: dict[str, Any],
    corner: tuple[float, float],
    axes: Any,
) -> None:
    from matplotlib.patches import Patch

    figure.legend(
        [Patch(color=colours[name]) for name in counts.index],
        [f"{label(name, 20, 1)} ({count})" for name, count in counts.items()],
        title=title,
        title_fontproperties={"weight": "bold"},
        alignment="left",
        loc="upper left",
        bbox_to_anchor=corner,
        bbox_transform=axes.transAxes,
        borderaxespad=0,
        handlelength=1,
    )


def _shown(value: float, pattern: str) -> str:
    return "–" if math.isnan(value) else pattern.format(value)
