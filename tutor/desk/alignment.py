"""Two wordings of a draft, side by side: which words stayed, and where a passage is now."""

import re
from bisect import bisect_right
from typing import NamedTuple

WORD = re.compile(r"""[^\s.,;:!?"“”()]+|[.,;:!?"“”()]+|\n\s*""")
MAX_WORDS = 20_000  # memory grows with the square. No prose of a draft's length has so many
PIECE = re.compile(r"\S.{0,9}", re.DOTALL)  # for a text that has
SENTENCE_END = re.compile(r"""[.!?]+["”')]*(?=\s|$)|(?=\n)""")
CHANCE_WORDS = 3  # so few words may be the same in two passages by chance


class Span(NamedTuple):
    """In code points."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Change(NamedTuple):
    """One of the two may be empty."""

    old: Span
    new: Span


class _Gap(NamedTuple):
    """A change, counted in words."""

    old: range
    new: range

    @property
    def size(self) -> int:
        return max(len(self.old), len(self.new))


def unix_lines(text: str) -> str:
    """As a browser's editor holds it."""
    return re.sub(r"\r\n?", "\n", text)


def sentence_around(span: Span, text: str) -> Span:
    ends = [0, *(found.end() for found in SENTENCE_END.finditer(text)), len(text)]
    start, end = max(at for at in ends if at <= span.start), min(at for at in ends if at >= span.end)
    return Span(min(span.start, end - len(text[start:end].lstrip())), end)


class Alignment:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        pattern = WORD if max(len(WORD.findall(text)) for text in (old, new)) <= MAX_WORDS else PIECE
        self._old_spans, self._new_spans = ([Span(*at.span()) for at in pattern.finditer(text)] for text in (old, new))
        self._old_words, self._new_words = _words(old, self._old_spans), _words(new, self._new_spans)
        self._gaps = [gap for gap in map(self._trimmed, _joined(self._differences())) if gap.size]
        self.changes = [
            Change(_span(gap.old, self._old_spans, old), _span(gap.new, self._new_spans, new)) for gap in self._gaps
        ]

    def place(self, span: Span) -> Span | None:
        """Where these words of the old text are in the new one. None if they are gone."""
        if self.old == self.new:
            return span
        return self._kept(span) or self._moved(span)

    def _kept(self, span: Span) -> Span | None:
        first, last = (
            bisect_right(self._old_spans, at, key=lambda word: word.end) for at in (span.start, span.end - 1)
        )
        if last >= len(self._old_spans) or any(gap.old.start <= last and first < gap.old.stop for gap in self._gaps):
            return None
        shift = sum(len(gap.new) - len(gap.old) for gap in self._gaps if gap.old.stop <= first)
        start = self._new_spans[first + shift].start + span.start - self._old_spans[first].start
        found = Span(start, start + span.end - span.start)
        return found if found.of(self.new) == span.of(self.old) else None

    def _moved(self, span: Span) -> Span | None:
        """With its sentence or alone, but never onto a twin that was there before."""
        for around in (sentence_around(span, self.old), span):
            pattern = re.compile(rf"(?<!\w){re.escape(around.of(self.old))}(?!\w)")
            before, now = ([at.start() for at in pattern.finditer(text)] for text in (self.old, self.new))
            if around.start in before and len(before) == len(now):
                start = now[before.index(around.start)] + span.start - around.start
                return Span(start, start + span.end - span.start)
        return None

    def _differences(self) -> list[_Gap]:
        from rapidfuzz.distance import LCSseq

        numbers: dict[str, int] = {}
        old, new = ([numbers.setdefault(w, len(numbers)) for w in each] for each in (self._old_words, self._new_words))
        gaps, old_at, new_at = [], 0, 0
        for same in LCSseq.editops(old, new).as_matching_blocks():  # the last is empty, and at the end
            gaps.append(_Gap(range(old_at, same.a), range(new_at, same.b)))
            old_at, new_at = same.a + same.size, same.b + same.size
        return [gap for gap in gaps if gap.size]

    def _trimmed(self, gap: _Gap) -> _Gap:
        old, new = gap
        while old and new and self._old_words[old[-1]] == self._new_words[new[-1]]:
            old, new = old[:-1], new[:-1]
        while old and new and self._old_words[old[0]] == self._new_words[new[0]]:
            old, new = old[1:], new[1:]
        return _Gap(old, new)


def _words(text: str, spans: list[Span]) -> list[str]:
    return [span.of(text).strip() or "\n" for span in spans]


def _joined(gaps: list[_Gap]) -> list[_Gap]:
    """A rewritten sentence is one change, though it shares a "the" with the old one."""
    joined: list[_Gap] = []
    for gap in gaps:
        while joined and _by_chance(joined[-1], gap):
            before = joined.pop()
            gap = _Gap(range(before.old.start, gap.old.stop), range(before.new.start, gap.new.stop))
        joined.append(gap)
    return joined


def _by_chance(before: _Gap, after: _Gap) -> bool:
    between = after.old.start - before.old.stop
    return between <= min(CHANCE_WORDS, before.size, after.size) and before.size + after.size > 2 * between + 1


def _span(words: range, spans: list[Span], text: str) -> Span:
    if words:
        return Span(spans[words[0]].start, spans[words[-1]].end)
    at = spans[words.start].start if words.start < len(spans) else len(text)
    return Span(at, at)
