"""A PDF holds letters and their places.

This gives the text that they make, and names whatever else is there.
"""

import io
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import mode
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTCurve, LTFigure, LTImage, LTPage
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, list_value

from tutor.documents import refusals
from tutor.documents.footnotes import without_footnotes
from tutor.documents.layout import Run, blocks_of, lines_of, runs_of, text_in
from tutor.documents.letters import is_level, letters_of
from tutor.documents.lines import PAGE_NUMBER, Column, without_headers
from tutor.documents.paragraphs import paragraphs_of
from tutor.documents.parts import Part
from tutor.documents.refusals import Unreadable
from tutor.documents.signs import GAP

STAMP_LETTERS = 100  # a scanner's app may write this much on its picture
ANNOTATIONS = {
    "Link": None,
    "Popup": None,
    "FreeText": Part.BOXES,
    "Widget": Part.BOXES,
    "Ink": Part.PICTURES,
}


def text_of(
    data: bytes, limit: int, left_out: list[int] | None = None, parts: set[Part] | None = None
) -> str:
    """Adds the numbers of its scanned pages to `left_out`, and whatever else it leaves out to
    `parts`.
    """
    # Or a download that broke off would give a part, unnoticed.
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-4096:]:
        raise Unreadable(refusals.DAMAGED)
    parts = set() if parts is None else parts
    pages, scans, count = [], [], 0
    for page in _pages(data, parts):
        runs, is_scan = _content(page, parts)
        if (
            count := count + sum(not each.text.isspace() for run in runs for each in run)
        ) > 2 * limit:
            raise Unreadable(refusals.TOO_LONG.format(limit=limit))
        scans.append(is_scan)
        pages.append((page.width, page.height, runs))
    if not scans:
        raise Unreadable(refusals.DAMAGED)
    if sum(scans) >= len(scans) / 2:
        raise Unreadable(refusals.SCAN)
    if left_out is not None:
        left_out += [number for number, is_scan in enumerate(scans, 1) if is_scan]
    text = "\n\n".join(paragraphs_of(_body(_columns(pages, parts), parts)))
    if text.count("\ufffd") > len(text) / 10:
        raise Unreadable(refusals.BAD_LETTERS)
    return text


def _pages(data: bytes, parts: set[Part]) -> Iterator[LTPage]:
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    try:
        for number, page in enumerate(PDFPage.get_pages(io.BytesIO(data)), 1):
            if number > refusals.MAX_PAGES:
                raise Unreadable(refusals.TOO_MANY_PAGES)
            kinds = (
                getattr(dict_value(each).get("Subtype"), "name", "Link")
                for each in list_value(page.annots or [])
            )
            parts.update(filter(None, (ANNOTATIONS.get(kind, Part.COMMENTS) for kind in kinds)))
            PDFPageInterpreter(resources, device).process_page(page)
            yield device.get_result()
    except PDFEncryptionError:
        raise Unreadable(refusals.LOCKED) from None


def _items(container: Iterable[Any]) -> Iterator[Any]:
    for each in container:
        yield from _items(each) if isinstance(each, LTFigure) else [each]


def _content(page: LTPage, parts: set[Part]) -> tuple[list[Run], bool]:
    """Its text, and whether it is a scan."""
    items = list(_items(page))
    chars = [each for each in items if isinstance(each, LTChar)]
    letters = letters_of(
        filter(is_level, chars), (each for each in items if isinstance(each, LTCurve))
    )
    pictured = sum(each.width * each.height for each in items if isinstance(each, LTImage))
    is_scan = len(letters) < STAMP_LETTERS and pictured > page.width * page.height / 5
    met = {
        Part.PICTURES: pictured and not is_scan,
        Part.TURNED: not all(map(is_level, chars)),
        Part.STRUCK: any(letter.text == GAP for letter in letters),
    }
    parts.update(part for part, is_met in met.items() if is_met)
    return [run for run in runs_of(letters) if text_in(run)], is_scan


def _columns(pages: list[tuple[float, float, list[Run]]], parts: set[Part]) -> list[Column]:
    if numbers := _line_numbers([runs for *_, runs in pages]):
        parts.add(Part.LINE_NUMBERS)
    return [
        Column(page, side, width, height, lines_of(block))
        for page, (width, height, runs) in enumerate(pages, 1)
        for side, block in blocks_of([run for run in runs if tuple(run) not in numbers])
    ]


def _line_numbers(pages: list[list[Run]]) -> set[tuple[object, ...]]:
    """They stand in a margin, outside all the text, and count in even steps."""
    words = [run for runs in pages for run in runs if not text_in(run).isdecimal()]
    left = min((run[0].x0 for run in words), default=0)
    right = max((run[-1].x1 for run in words), default=0)
    for outside in (lambda run: run[-1].x1 < left, lambda run: run[0].x0 > right):
        numbers = [sorted(filter(outside, runs), key=lambda run: -run[0].y) for runs in pages]
        steps = [int(text_in(b)) - int(text_in(a)) for page in numbers for a, b in pairwise(page)]
        prose = any(len(run) > 30 for run in words)  # or it may be the first column of a table
        if (
            prose
            and steps
            and mode(steps) in (1, 2, 5, 10)
            and steps.count(mode(steps)) > 0.7 * len(steps)
        ):
            return {tuple(run) for page in numbers for run in page}
    return set()


def _body(columns: list[Column], parts: set[Part]) -> list[Column]:
    body = without_headers(columns)
    kept = {id(line) for column in body for line in column.lines}
    if any(
        id(line) not in kept and not PAGE_NUMBER.fullmatch(line.text)
        for each in columns
        for line in each.lines
    ):
        parts.add(Part.HEADERS)
    body = without_footnotes(body)
    if sum(len(column.lines) for column in body) < len(kept):
        parts.add(Part.NOTES)
    cells = sum(line.widest_gap > 2.5 * line.size for column in body for line in column.lines)
    if cells > 1 or any(column.side for column in body):
        parts.add(Part.CHECK_ORDER)
    return body
