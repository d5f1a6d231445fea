"""Where the points of a small line chart go. A template draws them."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

MAX_POINTS = 24  # more cannot be told apart on a phone


class Line(NamedTuple):
    style: str
    points: list[tuple[str, str]]  # percentages, from the left and from the top


class Chart(NamedTuple):
    lines: list[Line]
    ticks: list[tuple[str, str]]  # a label, and its position from the top
    group: int  # how many values a point is the mean of, at most


def chart(
    series: dict[str, Sequence[float]], lowest: float, highest: float, breaks: Sequence[int] = ()
) -> Chart:
    """Takes equally long series, by style.

    A line never crosses a break, which is the index of a run's first value.
    """
    count = len(next(iter(series.values())))
    group = ceil(count / MAX_POINTS)

    def x(index: float) -> str:
        return f"{100 * index / (count - 1) if count > 1 else 50:.1f}"

    def y(value: float) -> str:
        return f"{min(100, max(0, 100 * (highest - value) / (highest - lowest or 1))):.1f}"

    runs = [range(start, end) for start, end in zip([0, *breaks], [*breaks, count], strict=True)]
    lines = [
        Line(
            style,
            [
                (x(fmean(part)), y(fmean(values[index] for index in part)))
                for part in _parts(run, group)
            ],
        )
        for style, values in series.items()
        for run in runs
    ]
    steps = int(highest - lowest) if highest - lowest in (1, 2, 3, 4, 5, 6) else 2
    ticks = [lowest + (highest - lowest) * step / steps for step in range(steps + 1)]
    return Chart(lines, [(f"{tick:g}", y(tick)) for tick in ticks], group)


def _parts(run: range, size: int) -> list[range]:
    return [run[start : start + size] for start in range(0, len(run), size)]
