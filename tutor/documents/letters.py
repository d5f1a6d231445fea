"""A PDF's letters as a reader sees them, in the order in which they were drawn."""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from statistics import median
from typing import NamedTuple

from pdfminer.layout import LTChar, LTCurve

from tutor.documents.signs import GAP, SYMBOL_FONTS, symbol

# The last three are what some PDF printers make of Calibri's ligatures.
LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
LIGATURES |= {"Ɵ": "ti", "Ʃ": "tt", "ƞ": "tf"}
SIGNS = str.maketrans(LIGATURES | {"\uf0b7": "•", "\uf0a7": "•"})  # Word's bullets
UNKNOWN = re.compile(r"\(cid:\d+\)|[\x00-\x08\x0e-\x1f\ue000-\uf8ff]")
ACCENTS = {sign: unicodedata.normalize("NFKD", sign)[-1] for sign in "´¨¸¯˜˘˙˚˛˝"}
ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "~": "\u0303", "ˇ": "\u030c"}
MOST_DROP_CAPS = 50  # large letters that are tried on a page


class Letter(NamedTuple):
    text: str
    x0: float
    x1: float
    y: float  # of its baseline
    size: float


def is_level(char: LTChar) -> bool:
    """A watermark is not."""
    return abs(char.matrix[1]) < abs(char.matrix[0]) / 5


def letters_of(chars: Iterable[LTChar], strokes: Iterable[LTCurve]) -> list[Letter]:
    """Those that are crossed out become gaps."""
    letters = _with_accents(
        list(_once_each(Letter(_text(c), c.x0, c.x1, _baseline(c), c.size) for c in chars))
    )
    _raise_drop_caps(letters)
    struck = _struck(letters, strokes)
    return [letter._replace(text=GAP) if letter in struck else letter for letter in letters]


def _baseline(char: LTChar) -> float:
    """A raised letter may keep its line's matrix.

    No font's letters reach that far below their baseline.
    """
    return max(char.matrix[5], char.y0)


def _text(char: LTChar) -> str:
    text = char.get_text().translate(SIGNS)
    if len(text) == 1 and ord(text) >> 8 == 0xF0:
        text = symbol(
            next((font for font in SYMBOL_FONTS if font in str(char.fontname)), ""), ord(text)
        )
    return UNKNOWN.sub("\ufffd", text)


def _once_each(letters: Iterable[Letter]) -> Iterator[Letter]:
    """Bold and shadows can be made by drawing a word again, a little to the side."""
    drawn: dict[tuple[str, int, int], list[Letter]] = defaultdict(list)
    for letter in letters:
        x, y, near = int(letter.x0 // 4), int(letter.y // 4), letter.size / 9
        around = (
            each
            for at in product((x - 1, x, x + 1), (y - 1, y, y + 1))
            for each in drawn.get((letter.text, *at), ())
        )
        if not any(abs(each.x0 - letter.x0) < near > abs(each.y - letter.y) for each in around):
            drawn[letter.text, x, y].append(letter)
            yield letter


def _with_accents(letters: list[Letter]) -> list[Letter]:
    """TeX draws an accent by itself, just before or after its letter."""
    for index, accent in enumerate(letters):
        for other in (index + 1, index - 1) if accent.text in ACCENTS else ():
            base = letters[other % len(letters)]
            over = (
                base.x0 < (accent.x0 + accent.x1) / 2 < base.x1
                and abs(base.y - accent.y) < base.size / 2
            )
            if over and base.text[:1].isalpha() and base is not accent:
                text = unicodedata.normalize(
                    "NFC", base.text.replace("ı", "i") + ACCENTS[accent.text]
                )
                letters[other % len(letters)] = base._replace(text=text)
                letters[index] = accent._replace(text="")
                break
    return [letter for letter in letters if letter.text]


def _raise_drop_caps(letters: list[Letter]) -> None:
    """A large first letter stands on a later line than its word."""
    usual = median(letter.size for letter in letters) if letters else 0
    drop_caps = [(index, each) for index, each in enumerate(letters) if each.size > 2 * usual]
    for index, large in drop_caps[:MOST_DROP_CAPS]:
        beside = (
            each
            for each in letters
            if usual < each.y - large.y < large.size and abs(each.x0 - large.x1) < usual
        )
        if first := max(beside, key=lambda each: (each.y, -each.x0), default=None):
            letters[index] = large._replace(x1=first.x0, y=first.y, size=first.size)


def _struck(letters: list[Letter], strokes: Iterable[LTCurve]) -> set[Letter]:
    """A stroke through words ends where they do, and a ruled line does not."""
    struck: set[Letter] = set()
    upward = sorted(letters, key=lambda letter: letter.y)
    heights = [letter.y for letter in upward]
    for stroke in (each for each in strokes if each.height < 1.5 < each.width):
        y = (stroke.y0 + stroke.y1) / 2
        crossed = [
            each
            for each in upward[bisect(heights, y - 20) : bisect(heights, y)]
            if 0.15 < (y - each.y) / (each.size or 1) < 0.45
            and stroke.x0 < (each.x0 + each.x1) / 2 < stroke.x1
        ]
        if (
            crossed
            and max(abs(crossed[0].x0 - stroke.x0), abs(crossed[-1].x1 - stroke.x1))
            < crossed[0].size / 3
        ):
            struck.update(each for each in crossed if not each.text.isspace())
    return struck
