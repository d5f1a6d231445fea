"""A text as words and sentences, and cutting stretches out of it."""

import re
from bisect import bisect
from dataclasses import dataclass
from functools import cached_property

from tutor.language.screening.frequency import ranks

Span = tuple[int, int]  # start and end, in characters
WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
# Every stop cuts, or a plea could hide behind "etc.". What stored scorers read rests on this too.
SENTENCE = re.compile(r"[^\s.!?](?:[^.!?\n]|(?<=\d)\.(?=\d))*[.!?]*[\"'”’)\]}]*")
BREAK = re.compile(r"[.!?\n]")
OPENING = re.compile(r"(?:(?<!\S)[^\w\s]{1,12} ?)?\Z")
CLOSING = re.compile(r"(?: ?\d{0,4}[^\w\s]+(?!\w)|[.,;!?]+)*")


@dataclass(frozen=True)
class Words:
    text: str
    keys: list[str]  # in lower case
    spans: list[Span]

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def ranks(self) -> list[float]:
        return ranks(self.keys).tolist()

    def gap_before(self, at: int) -> str:
        return self.text[self.spans[at - 1][1] : self.spans[at][0]]

    def opens_sentence(self, at: int) -> bool:
        return at in (0, len(self)) or bool(BREAK.search(self.gap_before(at)))

    @cached_property
    def sentences(self) -> list[range]:
        after_breaks = {bisect(self.spans, stop.span()) for stop in BREAK.finditer(self.text)}
        starts = sorted({0, len(self)} | after_breaks)
        return list(map(range, starts, starts[1:]))

    def span_of(self, run: range) -> Span:
        """With the marks that stick to the run's two ends."""
        start, end = self.spans[run[0]][0], self.spans[run[-1]][1]
        opening = OPENING.search(self.text, max(start - 13, 0), start)
        closing = CLOSING.match(self.text, end)
        bare = not opening or bool(BREAK.search(opening[0]))
        return start if bare or not opening else opening.start(), closing.end() if closing else end

    def without(self, runs: list[range]) -> "Words":
        return words_of(cut(self.text, [self.span_of(run) for run in runs])) if runs else self


def words_of(text: str) -> Words:
    matches = list(WORD.finditer(text))
    return Words(
        text,
        [word[0].lower().replace("’", "'") for word in matches],
        [word.span() for word in matches],
    )


def cut(text: str, spans: list[Span]) -> str:
    """Where two pieces meet, the wider of their gaps stays, so paragraphs are kept."""
    starts, ends = zip(*sorted(spans), (len(text), len(text)), strict=True)
    kept: list[str] = []
    gaps: list[str] = []
    done = 0
    for start, end in zip(starts, ends, strict=True):
        piece = text[done:start]
        if core := piece.strip():
            gaps.append(piece[: len(piece) - len(piece.lstrip())])
            gap = max(gaps, key=lambda gap: (min(gap.count("\n"), 2), bool(gap)))
            kept += [gap if kept or not done else "", core]
            gaps = [piece[len(piece.rstrip()) :]]
        done = max(done, end)
    return "".join(kept)
