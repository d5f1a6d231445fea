"""A PDF holds letters and their places. This gathers them into lines."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTFigure, LTImage, LTPage
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from tutor.documents import refusals
from tutor.documents.lines import Column, Line, without_headers
from tutor.documents.paragraphs import paragraphs_of
from tutor.documents.refusals import Unreadable

# The last three are what some PDF printers make of Calibri's ligatures.
LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
LIGATURES |= {"Ɵ": "ti", "Ʃ": "tt", "ƞ": "tf"}
SIGNS = str.maketrans(LIGATURES | {"\uf0b7": "•", "\uf0a7": "•"})  # Word's bullets
UNKNOWN = re.compile(r"\(cid:\d+\)|[\x00-\x08\x0e-\x1f\ue000-\uf8ff]")
STAMP_LETTERS = 100  # a scanner's app may write this much on its picture

Run = list[LTChar]  # letters that were drawn one after another, on one line


def text_of(data: bytes, limit: int, left_out: list[int] | None = None) -> str:
    """Adds the numbers of its scanned pages to `left_out`."""
    if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-4096:]:  # or a download that broke off would give a part, unnoticed
        raise Unreadable(refusals.DAMAGED)
    columns, scans, count = [], [], 0
    for page in _pages(data):
        items = list(_items(page))
        letters = [each for each in items if isinstance(each, LTChar) and _is_level(each)]
        if (count := count + sum(not each.get_text().isspace() for each in letters)) > 2 * limit:
            raise Unreadable(refusals.TOO_LONG.format(limit=limit))
        pictured = sum(each.width * each.height for each in items if isinstance(each, LTImage))
        scans.append(len(letters) < STAMP_LETTERS and pictured > page.width * page.height / 5)
        columns += _columns(page, _runs(letters))
    if not scans:
        raise Unreadable(refusals.DAMAGED)
    if sum(scans) >= len(scans) / 2:
        raise Unreadable(refusals.SCAN)
    if left_out is not None:
        left_out += [number for number, is_scan in enumerate(scans, 1) if is_scan]
    text = "\n\n".join(paragraphs_of(without_headers(columns)))
    if text.count("\ufffd") > len(text) / 10:
        raise Unreadable(refusals.BAD_LETTERS)
    return text


def _pages(data: bytes) -> Iterator[LTPage]:
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)  # with no layout analysis, which takes double spacing for paragraphs
    try:
        for number, page in enumerate(PDFPage.get_pages(io.BytesIO(data)), 1):
            if number > refusals.MAX_PAGES:
                raise Unreadable(refusals.TOO_MANY_PAGES)
            PDFPageInterpreter(resources, device).process_page(page)
            yield device.get_result()
    except PDFEncryptionError:
        raise Unreadable(refusals.LOCKED) from None


def _items(container: Iterable[Any]) -> Iterator[Any]:
    for each in container:
        yield from _items(each) if isinstance(each, LTFigure) else [each]


def _is_level(letter: LTChar) -> bool:
    """A watermark is not."""
    return abs(letter.matrix[1]) < abs(letter.matrix[0]) / 5


def _baseline(letter: LTChar) -> float:
    return letter.matrix[5]


def _runs(letters: list[LTChar]) -> list[Run]:
    runs: list[Run] = []
    for letter in letters:
        last = runs[-1][-1] if runs else None
        if last and abs(_baseline(letter) - _baseline(last)) < 1 and abs(letter.x0 - last.x1) < last.size * 0.9:
            runs[-1].append(letter)
        else:
            runs.append([letter])
    return runs


def _columns(page: LTPage, runs: list[Run]) -> list[Column]:
    middle = page.width / 2
    left, right = [run for run in runs if run[0].x0 < middle], [run for run in runs if run[0].x0 >= middle]
    long_on_the_right = sum(run[-1].x1 - run[0].x0 > middle / 2 for run in right)
    across = sum(run[-1].x1 > middle for run in left)
    if long_on_the_right > max(3, 2 * across):
        return [Column(page.pageid, side, middle, page.height, _lines(part)) for side, part in [(1, left), (2, right)]]
    return [Column(page.pageid, 0, page.width, page.height, _lines(runs))]


def _lines(runs: list[Run]) -> list[Line]:
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: -_baseline(run[0])):
        above = rows[-1][0][0] if rows else None
        if above and _baseline(above) - _baseline(run[0]) < 0.6 * max(above.size, run[0].size):  # as the th of 5th
            rows[-1].append(run)
        else:
            rows.append([run])
    in_order = ([letter for run in sorted(row, key=lambda run: run[0].x0) for letter in run] for row in rows)
    return [_line(words) for letters in in_order if (words := _words(letters))]


def _words(letters: Run) -> list[Run]:
    """Some PDFs draw their spaces, and others only leave room."""
    words = [letters[:1]]
    for last, letter in pairwise(letters):
        if last.get_text().isspace() or letter.x0 - last.x1 > 0.15 * letter.size:
            words.append([])
        words[-1].append(letter)
    return [inked for word in words if (inked := [letter for letter in word if not letter.get_text().isspace()])]


def _line(words: list[Run]) -> Line:
    letters = [letter for word in words for letter in word]
    text = " ".join("".join(letter.get_text() for letter in word) for word in words)
    return Line(
        text=UNKNOWN.sub("\ufffd", text.translate(SIGNS)),
        left=letters[0].x0,
        right=letters[-1].x1,
        y=median(map(_baseline, letters)),
        size=median(letter.size for letter in letters),
        first_word=words[0][-1].x1 - words[0][0].x0,
    )
