"""A chat message in the parts that may each be a request, or a piece of writing."""

import re

from tutor.language.sentences import sentence_spans
from tutor.language.spans import Span

# A sentence may go on after these, but a request does not: "Thanks! can you check this: My town…".
GAP = re.compile(
    r"(?<!\s)(?:(?<=[.!?:])\s+|(?<=[.!?][\"”'])\s+|\s*\n\s*|\s+(?=[\"“][A-Z]))|(?<=：)"
)


def part_spans(message: str) -> list[Span]:
    spans: list[Span] = []
    for start, end in sentence_spans(message):
        edges = [edge for gap in GAP.finditer(message, start, end) for edge in gap.span()]
        spans += map(Span, [start, *edges[1::2]], [*edges[::2], end])
    return [span for span in spans if re.search(r"\w", span.of(message))]


def parts_of(message: str) -> list[str]:
    return [span.of(message) for span in part_spans(message)]
