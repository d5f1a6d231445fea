"""A draft with its feedback, as it goes into a .docx or onto paper."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

LINE = re.compile(r"(?<![^\r\n])[^\S\r\n]*+[^\r\n]+")  # that is not blank
INK = re.compile(r"\S")


@dataclass(frozen=True)
class Remark:
    """A note, on `draft[start:end]`."""

    number: int
    start: int
    end: int
    quote: str
    label: str
    texts: Sequence[str]
    teacher: str = ""  # its author, unless that is the tutor


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    points: Sequence[str] = ()
    markdown: str = ""


class Piece(NamedTuple):
    """A stretch of a paragraph in which no remark starts or ends."""

    text: str
    under: list[Remark]
    closes: list[Remark]


@dataclass(frozen=True)
class Handout:
    title: str
    draft: str
    remarks: Sequence[Remark] = ()
    sections: Sequence[Section] = ()

    def paragraphs(self) -> list[list[Piece]]:
        cuts = sorted(
            {
                0,
                len(self.draft),
                *(at for remark in self.remarks for at in (remark.start, remark.end)),
            }
        )
        under = [
            [remark for remark in self.remarks if remark.start <= at < remark.end] for at in cuts
        ]
        split_up = []
        for line in LINE.finditer(self.draft):
            (start, end), pieces = line.span(), []
            while start < end:
                after = bisect_right(cuts, start)
                pieces.append(self._piece(start, min(cuts[after], end), under[after - 1]))
                start = cuts[after]
            split_up.append(pieces)
        return split_up

    def _piece(self, start: int, end: int, under: list[Remark]) -> Piece:
        closes = (
            [remark for remark in under if not INK.search(self.draft, end, remark.end)]
            if under
            else []
        )
        return Piece(self.draft[start:end], under, closes)
