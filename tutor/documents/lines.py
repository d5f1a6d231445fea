"""A PDF's lines, and which of them are only page numbers, headers and footers.

Lengths are in points.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*((page|p\.) ?)?(\d{1,3}|[ivx]{1,4})( ?(of|/) ?\d+| ?\| ?[page ]++)?[-–—\]) ]*", re.I
)
FOOTNOTE = re.compile(r"[¹²³⁴-⁹]|\d+[A-Z][a-z]")
WIDER = 1.18  # than the usual spacing: a gap that is meant
MARGIN = 0.08  # of a page's height
LETTER_HEIGHT = 792


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    right: float
    y: float  # of its baseline, from the foot of the page
    size: float
    first_word: float  # its width
    widest_gap: float = 0  # between two words


@dataclass(frozen=True)
class Column:
    page: int  # from 1
    side: int  # from the left, or 0 if it goes across the page
    width: float
    height: float
    lines: list[Line]  # from the top


def usual_spacing(columns: list[Column]) -> float:
    """From one line to the next inside a paragraph, which is where a line starts with a small
    letter.
    """
    pairs = [pair for column in columns for pair in pairwise(column.lines)]
    inside = sorted(above.y - line.y for above, line in pairs if line.text[0].islower())
    if inside:
        return inside[len(inside) // 3]
    return min((above.y - line.y for above, line in pairs), default=0)


def without_headers(columns: list[Column]) -> list[Column]:
    columns = [column for column in columns if column.lines]
    if not columns:
        return []
    headers = _Headers(columns)
    for_each = ((column, column.lines[headers.count(column, column.lines) :]) for column in columns)
    kept = [
        replace(column, lines=lines[: len(lines) - headers.count(column, lines[::-1])])
        for column, lines in for_each
    ]
    return [column for column in kept if column.lines]


class _Headers:
    def __init__(self, columns: list[Column]) -> None:
        self.spacing = usual_spacing(columns)
        self.size = median(line.size for column in columns for line in column.lines)
        # Odd and even pages may differ, and so may the first.
        self.enough = max(2, columns[-1].page // 3)
        self.pages_with: dict[tuple[str, int], set[int]] = defaultdict(set)
        for column in columns:
            for line in column.lines:
                self.pages_with[_pattern(line)].add(column.page)

    def count(self, column: Column, lines: list[Line]) -> int:
        """How many of the first lines are not the writer's text. They must stand apart from it."""
        total = 0
        for index, line in enumerate(lines[:3]):
            if not self._may_be_one(column, line):
                break
            last = index + 1 == len(lines)
            apart = last or abs(line.y - lines[index + 1].y) > WIDER * self.spacing
            numbered = self._repeats(line) and _ends_with_page(column, line)
            if apart or numbered or (_edge(column, line) < MARGIN and line.left > column.width / 3):
                total = index + 1
        return total

    def _may_be_one(self, column: Column, line: Line) -> bool:
        edge = _edge(column, line)
        if edge < 2.5 * MARGIN and PAGE_NUMBER.fullmatch(line.text):
            return True
        if FOOTNOTE.match(line.text):  # “Ibid.” may stand on every page
            return False
        if edge < 1.6 * MARGIN and self._repeats(line):
            return True
        # One page shows no repeats. But a name with the page's number, or small print, is far out
        # for a reason.
        named = _ends_with_page(column, line) and line.left > column.width / 2
        return edge < MARGIN and bool(named or line.size < 0.85 * self.size)

    def _repeats(self, line: Line) -> bool:
        return len(self.pages_with[_pattern(line)]) >= self.enough


def _ends_with_page(column: Column, line: Line) -> bool:
    return line.text.rpartition(" ")[2] == str(column.page)


def _pattern(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.y / 3)


def _edge(column: Column, line: Line) -> float:
    # Margins do not shrink.
    return min(line.y, column.height - line.y) / max(column.height, LETTER_HEIGHT)
