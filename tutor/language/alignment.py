"""Two wordings of a draft, side by side: which words stayed, and where a passage is now."""

import re
from bisect import bisect_right
from typing import NamedTuple

from tutor.language.sentences import sentence_around
from tutor.language.spans import Span

# "home,they" is one word and " ," one mark, so that a mended space shows as a change.
WORD = re.compile(r"""\n\s*| ?[.,;:!?]+|["“”()]|[^\s.,;:!?"“”()]+(?:[.,;:!?]+[^\s.,;:!?"“”()]+)*""")
MAX_WORDS = 20_000  # memory grows with the square. No prose of a draft's length has so many
PIECE = re.compile(r"\S.{0,9}", re.DOTALL)  # for a text that has more
CHANCE_WORDS = 3  # so few words may be the same in two passages by chance
SLIDE_WORDS = 12
LONG_SENTENCE_CHARS = 600  # a search costs the length of the words times that of the text
LONG_WORD_CHARS = 30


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


def words_around(span: Span, text: str, count: int) -> Span:
    """With the rest of its own words, and up to so many more on each side in its paragraph."""
    reach, more = LONG_WORD_CHARS * (count + 1), re.compile(rf"\S*(?:[^\S\n]+\S+){{0,{count}}}")
    sides = text[max(0, span.start - reach) : span.start][::-1], text[span.end : span.end + reach]
    before, after = (match.end() if (match := more.match(side)) else 0 for side in sides)
    return Span(span.start - before, span.end + after)


class Alignment:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        pattern = (
            WORD if max(len(WORD.findall(text)) for text in (old, new)) <= MAX_WORDS else PIECE
        )
        self._old_spans, self._new_spans = (
            [Span(*at.span()) for at in pattern.finditer(text)] for text in (old, new)
        )
        self._gaps = _gaps(_words(old, self._old_spans), _words(new, self._new_spans))
        self.changes = [
            Change(_span(gap.old, self._old_spans, old), _span(gap.new, self._new_spans, new))
            for gap in self._gaps
        ]

    def place(self, span: Span) -> Span | None:
        """Where these very words of the old text are in the new one. None if they are gone."""
        return span if self.old == self.new else self._kept(span) or self._moved(span)

    def follow(self, span: Span) -> Span | None:
        """The same, or else the words that took their place, if there are about as many."""
        if located := self.place(span):
            return located
        old = self._words_in(span)
        new = range(self._now(old.start).start, self._now(old.stop - 1).stop)
        if old and 0 < len(new) <= len(old) + CHANCE_WORDS:
            return _span(new, self._new_spans, self.new)
        return None

    def _words_in(self, span: Span) -> range:
        first = bisect_right(self._old_spans, span.start, key=lambda word: word.end)
        return range(
            first, bisect_right(self._old_spans, span.end - 1, key=lambda word: word.start)
        )

    def _now(self, word: int) -> range:
        """What has become of an old word."""
        passed = bisect_right(self._gaps, word, key=lambda gap: gap.old.start)
        gap = self._gaps[passed - 1] if passed else _Gap(range(0), range(0))
        at = gap.new.stop + word - gap.old.stop
        return gap.new if word in gap.old else range(at, at + 1)

    def _kept(self, span: Span) -> Span | None:
        words = self._words_in(span)
        if not words or any(
            gap.old.start < words.stop and words.start < gap.old.stop for gap in self._gaps
        ):
            return None
        start = (
            self._new_spans[self._now(words[0]).start].start
            + span.start
            - self._old_spans[words[0]].start
        )
        now = Span(start, start + span.end - span.start)
        return now if now.of(self.new) == span.of(self.old) else None

    def _moved(self, span: Span) -> Span | None:
        """With its sentence or alone, but never onto a twin that was there before."""
        sentence = sentence_around(span, self.old)
        for around in (
            (sentence, span) if sentence.end - sentence.start <= LONG_SENTENCE_CHARS else (span,)
        ):
            pattern = re.compile(rf"(?<!\w){re.escape(around.of(self.old))}(?!\w)")
            before, now = (
                [at.start() for at in pattern.finditer(text)] for text in (self.old, self.new)
            )
            if around.start in before and len(before) == len(now):
                start = now[before.index(around.start)] + span.start - around.start
                return Span(start, start + span.end - span.start)
        return None


def _words(text: str, spans: list[Span]) -> list[str]:
    return [span.of(text) if span.of(text).strip() else "\n" for span in spans]


def _span(words: range, spans: list[Span], text: str) -> Span:
    if words:
        return Span(spans[words[0]].start, spans[words[-1]].end)
    at = spans[words.start].start if words.start < len(spans) else len(text)
    return Span(at, at)


def _gaps(old: list[str], new: list[str]) -> list[_Gap]:
    """The fewest changes, tidied into those that a writer would say they made."""
    gaps = [gap for rough in _joined(_fewest(old, new)) if (gap := _trimmed(rough, old, new)).size]
    for at, gap in enumerate(gaps):
        free = range(
            gaps[at - 1].old.stop if at else 0,
            gaps[at + 1].old.start if at + 1 < len(gaps) else len(old),
        )
        gaps[at] = gap if gap.old and gap.new else _slid(gap, new if gap.new else old, free)
    return gaps


def _fewest(old: list[str], new: list[str]) -> list[_Gap]:
    from rapidfuzz.distance import LCSseq

    numbers: dict[str, int] = {}
    first, second = (
        [numbers.setdefault(word, len(numbers)) for word in words] for words in (old, new)
    )
    gaps, old_at, new_at = [], 0, 0
    # The last is empty, and at the end.
    for same in LCSseq.editops(first, second).as_matching_blocks():
        gaps.append(_Gap(range(old_at, same.a), range(new_at, same.b)))
        old_at, new_at = same.a + same.size, same.b + same.size
    return [gap for gap in gaps if gap.size]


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
    return (
        between <= min(CHANCE_WORDS, before.size, after.size)
        and before.size + after.size > 2 * between + 1
    )


def _trimmed(gap: _Gap, old_words: list[str], new_words: list[str]) -> _Gap:
    old, new = gap
    while old and new and old_words[old[-1]] == new_words[new[-1]]:
        old, new = old[:-1], new[:-1]
    while old and new and old_words[old[0]] == new_words[new[0]]:
        old, new = old[1:], new[1:]
    return _Gap(old, new)


def _slid(gap: _Gap, words: list[str], free: range) -> _Gap:
    """In "The dog ran. The cat sat." the added words are the first sentence, and not
    "dog ran. The".
    """
    own = gap.new or gap.old
    for by in range(
        min(SLIDE_WORDS, free.stop - gap.old.stop),
        max(-SLIDE_WORDS, free.start - gap.old.start) - 1,
        -1,
    ):
        back, on = min(by, 0), max(by, 0)
        fits = words[own.start + back : own.start + on] == words[own.stop + back : own.stop + on]
        if fits and (own.start + by == 0 or words[own.start + by - 1][-1] in ".!?\n"):
            return _Gap(*(range(side.start + by, side.stop + by) for side in gap))
    return gap
