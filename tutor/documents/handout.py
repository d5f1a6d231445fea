"""A draft with its feedback, as it goes into a .docx or onto paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Remark:
    """A note, on `draft[start:end]`."""

    number: int
    start: int
    end: int
    quote: str
    label: str
    texts: Sequence[str]


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    points: Sequence[str] = ()
    markdown: str = ""


@dataclass(frozen=True)
class Piece:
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
        cuts = sorted({at for remark in self.remarks for at in (remark.start, remark.end)})
        found = []
        for line in re.finditer(r"[^\r\n]+", self.draft):
            if line[0].strip():
                inside = [at for at in cuts if line.start() < at < line.end()]
                found.append([self._piece(*span) for span in pairwise([line.start(), *inside, line.end()])])
        return found

    def _piece(self, start: int, end: int) -> Piece:
        under = [remark for remark in self.remarks if remark.start <= start < remark.end]
        closes = [remark for remark in under if not self.draft[end : remark.end].strip()]
        return Piece(self.draft[start:end], under, closes)
