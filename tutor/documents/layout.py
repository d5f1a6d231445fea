"""A page's letters, gathered into lines and columns.

pdfminer's own analysis takes double spacing for paragraphs, and often reads justified columns out
of order.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from tutor.documents.letters import Letter
from tutor.documents.lines import Line
from tutor.documents.paragraphs import SENTENCE_END
from tutor.documents.signs import LOWERED, RAISED, without_gaps

Run = list[Letter]  # letters that were drawn one after another, on one line
Row = list[Run]  # from the left
Block = tuple[int, list[Run]]  # which column it is from the left, or 0 if it goes across the page


def runs_of(letters: list[Letter]) -> list[Run]:
    runs: list[Run] = []
    for letter in letters:
        last = runs[-1][-1] if runs else None
        if last and abs(letter.y - last.y) < 1 and abs(letter.x0 - last.x1) < last.size * 0.9:
            runs[-1].append(letter)
        else:
            runs.append([letter])
    return runs


def text_in(run: Run) -> str:
    return "".join(letter.text for letter in run).strip()


def blocks_of(runs: list[Run], side: int = 0) -> Iterator[Block]:
    """In the order of reading. Columns may start and end in the middle of a page."""
    rows = _rows(runs)
    for edge in sorted({int(run[0].x0) for run in runs})[1:]:
        if band := _band(rows, edge):
            above, inside, below = ([run for row in part for run in row] for part in band)
            yield from blocks_of(above, side)
            yield side or 1, [run for run in inside if run[0].x0 < edge]
            yield from blocks_of([run for run in inside if run[0].x0 >= edge], (side or 1) + 1)
            yield from blocks_of(below, side)
            return
    if runs:
        yield side, runs


def _band(rows: list[Row], edge: int) -> tuple[list[Row], list[Row], list[Row]] | None:
    """The rows above, in and below a stretch in which a column starts at `edge`."""

    def crosses(row: Row) -> bool:
        return any(run[0].x0 < edge and _right(run) > edge - run[0].size / 2 for run in row)

    end = 0
    for crossed, group in groupby(rows, crosses):
        start, end = end, end + len(list(group))
        beside = (
            []
            if crossed
            else [n for n in range(start, end) if any(0 <= r[0].x0 - edge < 2 for r in rows[n])]
        )
        if not beside:
            continue
        while start < beside[0] and rows[start][0][0].x0 > edge + 4 * rows[start][0][0].size:
            start += 1  # a name or a date at the top right
        stop = end
        # Columns with text below them end level.
        if end < len(rows) and rows[end][0][0].x0 < edge / 2:
            stop = min(end, 2 + max(n for n in range(start, end) if rows[n][-1][0].x0 >= edge))
        left = lines_of([run for row in rows[start:stop] for run in row if run[0].x0 < edge])
        if _wraps_before(left, edge) and rows[beside[-1]][0][0].y < left[0].y + left[0].size:
            return rows[:start], rows[start:stop], rows[stop:]
    return None


def _wraps_before(lines: list[Line], edge: int) -> bool:
    """As prose does, and the cells of a table do not."""
    wraps = sum(
        above.text.count(" ") > 1
        and above.right - above.left > 0.6 * (edge - above.left)
        and not SENTENCE_END.search(above.text)
        and line.text[0].islower()
        for above, line in pairwise(lines)
    )
    return wraps >= max(2, len(lines) / 5)


def _right(run: Run) -> float:
    return next((letter.x1 for letter in reversed(run) if not letter.text.isspace()), 0)


def _rows(runs: list[Run]) -> list[Row]:
    rows: list[Row] = []
    for run in sorted(runs, key=lambda run: -run[0].y):
        above = rows[-1][0][0] if rows else None
        if above and above.y - run[0].y < 0.6 * max(above.size, run[0].size):  # as the th of 5th
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run[0].x0) for row in rows]


def lines_of(runs: list[Run]) -> list[Line]:
    lines = (
        _line(words)
        for row in _rows(runs)
        if (words := _words([letter for run in row for letter in run]))
    )
    return [line for line in lines if line.text]


def _words(letters: Run) -> list[Run]:
    """Some PDFs draw their spaces, and others only leave room."""
    words = [letters[:1]]
    for last, letter in pairwise(letters):
        if last.text.isspace() or letter.x0 - last.x1 > 0.15 * letter.size:
            words.append([])
        words[-1].append(letter)
    return [
        inked
        for word in words
        if (inked := [letter for letter in word if not letter.text.isspace()])
    ]


def _line(words: list[Run]) -> Line:
    letters = [letter for word in words for letter in word]
    y, size = median(letter.y for letter in letters), median(letter.size for letter in letters)

    def shown(letter: Letter) -> str:
        shifted = letter.size < 0.9 * size and abs(letter.y - y) > size / 20
        return (
            letter.text.translate(RAISED if letter.y > y else LOWERED) if shifted else letter.text
        )

    return Line(
        text=without_gaps(" ".join("".join(map(shown, word)) for word in words)),
        left=letters[0].x0,
        right=letters[-1].x1,
        y=y,
        size=size,
        first_word=words[0][-1].x1 - words[0][0].x0,
        widest_gap=max((word[0].x0 - last[-1].x1 for last, word in pairwise(words)), default=0),
    )
