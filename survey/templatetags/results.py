"""Filters for showing results. What does not exist shows as a dash, never as 0."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from survey.analysis.arms import THEN
from survey.analysis.figures import arms_in

register = template.Library()
NONE = "–"


@register.filter
def at(mapping: Mapping[str, Any] | None, key: str) -> Any:
    return mapping.get(key) if mapping else None


@register.filter
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """A template's `.items` would give an arm of that name."""
    return list(mapping.items())


@register.filter
def arms_of(aspects: Mapping[str, Any]) -> list[str]:
    """Every aspect has the same ones."""
    return next(map(arms_in, aspects.values()), [])


@register.filter
def fixed(value: float | None, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−") if isinstance(value, int | float) else NONE


@register.filter
def signed(value: float | None, digits: int = 2) -> str:
    return ("+" if value and round(value, digits) > 0 else "") + fixed(value, digits)


@register.filter
def interval(ends: Sequence[float] | None, digits: int = 2) -> str:
    return f"[{fixed(ends[0], digits)}, {fixed(ends[1], digits)}]" if ends else ""


@register.filter
def percent(value: float | None) -> str:
    return NONE if value is None else f"{fixed(value, 1)}%"


@register.filter
def share(fraction: float | None) -> str:
    return percent(100 * fraction) if isinstance(fraction, int | float) else NONE


@register.filter
def p_value(p: float | None) -> str:
    return "< 0.001" if isinstance(p, float) and p < 0.001 else fixed(p, 3)


@register.filter
def order(arm: str) -> str:
    return arm.replace(THEN, " → ") or "Not yet assigned"


@register.filter
def marked(text: str, words: str) -> SafeString:
    """The text, escaped, with each occurrence of the words marked."""
    parts = re.split(f"({re.escape(words)})", text, flags=re.IGNORECASE) if words else [text]
    return SafeString(
        "".join(
            format_html("<mark>{}</mark>", p) if n % 2 else escape(p) for n, p in enumerate(parts)
        )
    )


@register.inclusion_tag("survey/results/whisker.html")
def whisker(estimate: Mapping[str, Any], low: float, high: float) -> dict[str, Any]:
    """An estimate and its interval, drawn on a scale from `low` to `high`."""

    def position(value: float) -> str:
        return f"{3 + 94 * (min(max(value, low), high) - low) / (high - low):.1f}%"

    if estimate["value"] is None:
        return {}
    ticks = [
        {"at": position(tick), "label": fixed(tick, 0), "zero": tick == 0}
        for tick in range(int(low), int(high) + 1)
    ]
    return {
        "dot": position(estimate["value"]),
        "ends": [position(end) for end in estimate["interval"] or ()],
        "ticks": ticks,
    }


@register.inclusion_tag("survey/results/numbers.html")
def numbers_of(chart: Any) -> dict[str, Any]:
    table = chart.table
    numeric = [kind.kind in "if" for kind in table.dtypes]
    digits = 1 if "percent" in table else 2
    header = [name.replace("sub_", "sub-").replace("_", " ").capitalize() for name in table]
    rows = [[_cell(value, digits) for value in row] for row in table.itertuples(index=False)]
    cells = [list(zip(row, numeric, strict=True)) for row in (header, *rows)]
    return {"title": chart.title, "header": cells[0], "rows": cells[1:]}


def _cell(value: Any, digits: int) -> str:
    return (
        fixed(None if math.isnan(value) else value, digits)
        if isinstance(value, float)
        else str(value)
    )
