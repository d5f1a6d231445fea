"""Where the marks go in the plot of score against cost.

Each model has a panel, and all panels have the same axes.

Names stand in a column beside the plot, with a line to their mark, so that they never cover each
other.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tutor.evaluation.report.cells import figure
from tutor.evaluation.report.summary import each_result
from tutor.lib.estimates import Result

LEFT, RIGHT, TOP = 40, 300, 14  # of the plot, in pixels
LINE, LETTER = 17, 7.2  # the height of a name, and the width of a letter
Scale = Callable[[float], float]


class Mark(NamedTuple):
    label: str
    ours: bool
    x: float
    y: float
    ends: tuple[float, ...]
    label_y: float


class Chart(NamedTuple):
    x_name: str
    width: float
    bottom: float
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    panels: dict[str, list[Mark]]
    left: float = LEFT
    right: float = RIGHT


def chart(summary: Result) -> Chart | None:
    if not (shown := [each for each in each_result(summary) if each[2]["n"]]):
        return None
    name, amounts = _spent([result["per_question"] for _, _, result in shown])
    bottom = TOP + max(
        220, (LINE + 6) * max(len(results) for results in summary["models"].values())
    )
    x, x_ticks, logarithmic = _across(amounts)
    y, y_ticks = _upward(
        [end for _, _, result in shown for end in result["interval"] or [result["score"]]], bottom
    )
    panels: dict[str, list[Mark]] = {}
    for (model, method, result), amount in zip(shown, amounts, strict=True):
        ends = tuple(map(y, result["interval"] or ()))
        mark = Mark(result["label"], method == "metacrit", x(amount), y(result["score"]), ends, 0)
        panels.setdefault(model, []).append(mark)
    return Chart(
        f"{name} per question (log scale)" if logarithmic else f"{name} per question",
        RIGHT + 28 + LETTER * max(len(result["label"]) for _, _, result in shown),
        bottom,
        [(x(tick), _tick(tick)) for tick in x_ticks],
        [(y(tick), _tick(tick)) for tick in y_ticks],
        {model: _spread(marks, bottom) for model, marks in panels.items()},
    )


def _spent(uses: Sequence[Result]) -> tuple[str, list[float]]:
    """The best measure that is known for every mark."""
    costs = [use["cost"] for use in uses]
    tokens = [(use["prompt_tokens"], use["completion_tokens"]) for use in uses]
    if None not in costs and any(costs):
        return "Cost", costs
    if not any(None in counts for counts in tokens):
        return "Tokens", [sum(counts) for counts in tokens]
    return "Calls", [use["calls"] for use in uses]


def _across(amounts: Sequence[float]) -> tuple[Scale, list[float], bool]:
    if min(amounts) > 0 and max(amounts) / min(amounts) > 50:
        low, high = math.log10(min(amounts) / 1.5), math.log10(max(amounts) * 1.5)
        scale = _linear(low, high, LEFT, RIGHT)
        powers = range(math.ceil(low), math.floor(high) + 1, math.ceil((high - low) / 4))
        return lambda amount: scale(math.log10(amount)), [10.0**power for power in powers], True
    ticks = _ticks(0, max(amounts) or 1, 4)
    return _linear(0, ticks[-1], LEFT, RIGHT), ticks, False


def _upward(scores: Sequence[float], bottom: float) -> tuple[Scale, list[float]]:
    ticks = _ticks(max(0, min(scores) - 1), min(100, max(scores) + 1), 5)
    return _linear(ticks[0], ticks[-1], bottom, TOP), ticks


def _linear(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1)


def _ticks(low: float, high: float, most: int) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(size * power for size in (1, 2, 5, 10, 20) if size * power * most >= high - low)
    return [k * step for k in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _tick(value: float) -> str:
    return figure(value, 12).rstrip("0").rstrip(".")


def _spread(marks: list[Mark], bottom: float) -> list[Mark]:
    """Each name near its mark's height: midway between pushing the crowded names down, and pushing
    them up.
    """
    marks = sorted(marks, key=lambda mark: (mark.y, mark.x))
    # Where each mark would have the column start.
    tops = [mark.y - LINE * rank for rank, mark in enumerate(marks)]
    lowest = bottom - LINE * (len(marks) - 1)
    starts = (
        min(lowest, max(TOP, (max(tops[: k + 1]) + min(tops[k:])) / 2)) for k in range(len(marks))
    )
    return [marks[k]._replace(label_y=round(start + LINE * k, 1)) for k, start in enumerate(starts)]
