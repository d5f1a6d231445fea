"""A stretch of a text."""

from typing import NamedTuple


class Span(NamedTuple):
    """In code points."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def shared_with(self, other: "Span") -> int:
        return max(0, min(self.end, other.end) - max(self.start, other.start))
