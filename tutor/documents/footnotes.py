"""A PDF's footnotes, which would stand in the middle of a sentence that runs on to
the next page.
"""

import re
from dataclasses import replace
from itertools import groupby

from tutor.documents.lines import Column, Line
from tutor.documents.paragraphs import ITEM, SENTENCE_END
from tutor.documents.signs import RAISED

MARK = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[*∗†‡]+")
OWN_MARK = re.compile(rf"{MARK.pattern}|\d+")  # a note's own number is not always raised
SMALLER = 0.95


def without_footnotes(columns: list[Column]) -> list[Column]:
    kept: list[Column] = []
    unfinished = None  # the last line of a note that goes on below the next page's text
    for _, group in groupby(columns, lambda column: column.page):
        page = list(group)
        # A note may not fit on its own page.
        before = [column for column in kept if column.page == page[0].page - 1]
        sizes = {
            mark: line.size
            for column in before + page
            for line in column.lines
            for mark in _references(line)
        }
        ends = [_end_of_text(column.lines, sizes, unfinished) for column in page]
        notes = [
            line for column, end in zip(page, ends, strict=True) for line in column.lines[end:]
        ]
        unfinished = notes[-1] if notes and not SENTENCE_END.search(notes[-1].text) else None
        page = [
            replace(column, lines=column.lines[:end])
            for column, end in zip(page, ends, strict=True)
        ]
        kept += page
        _remove_marks(before + page, [mark for line in notes if (mark := _own_mark(line)) in sizes])
    return [column for column in kept if column.lines]


def _references(line: Line) -> list[str]:
    return [mark[0] for mark in MARK.finditer(line.text) if mark.start()]


def _own_mark(line: Line) -> str:
    return mark[0].translate(RAISED) if (mark := OWN_MARK.match(line.text)) else ""


def _end_of_text(lines: list[Line], sizes: dict[str, float], unfinished: Line | None) -> int:
    """Notes start with a mark that the page's text has, in small print or raised, and no larger
    text follows.
    """
    end, largest = len(lines), 0.0
    for index in reversed(range(len(lines))):
        line, mark = lines[index], _own_mark(lines[index])
        if line.size < SMALLER * largest:
            break
        largest = max(largest, line.size)
        if mark in sizes and (
            line.size < SMALLER * sizes[mark] or (mark.isdigit() and line.text.startswith(mark))
        ):
            end = index
    if (
        lines[end:] and ITEM.match(lines[end].text) and lines[end].text[0].isdigit()
    ):  # under a heading, it is a list of its own
        under_text = end and SMALLER * lines[end - 1].size < sizes[_own_mark(lines[end])]
        end = end if under_text else len(lines)
    return _before_the_rest(lines, end, unfinished) if unfinished else end


def _before_the_rest(lines: list[Line], end: int, unfinished: Line) -> int:
    """The rest of a note has no mark, only its small print."""
    rest = end
    while rest and abs(lines[rest - 1].size - unfinished.size) < 0.1:
        rest -= 1
    return rest if rest and unfinished.size < SMALLER * lines[rest - 1].size else end


def _remove_marks(page: list[Column], marks: list[str]) -> None:
    """Each note takes one mark with it.

    Where there are two, the one after a single letter or a number is a power.
    """
    for mark in marks:
        referring = [
            (
                bool(re.search(r"(\d|\b[^\W\d]|[ck]m)$", line.text[: at.start()])),
                number,
                index,
                at.span(),
            )
            for number, column in enumerate(page)
            for index, line in enumerate(column.lines)
            for at in MARK.finditer(line.text)
            if at[0] == mark and at.start()
        ]
        if referring:
            _, number, index, (start, end) = min(referring)
            line = page[number].lines[index]
            page[number].lines[index] = replace(
                line, text=line.text[:start].rstrip() + line.text[end:]
            )
