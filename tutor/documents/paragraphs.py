"""A PDF's lines, joined into the paragraphs that were written."""

import re
from dataclasses import dataclass
from itertools import pairwise

from tutor.documents.lines import WIDER, Column, Line, usual_spacing

SENTENCE_END = re.compile(r"[.!?:…。！？][\"'”’)\]]*$")
BULLET = re.compile(r"[•●○◦▪■]")
ITEM = re.compile(r"(\d{1,2}[.)]|[-–*]) ")
BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)[-‐]$")
WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Join:
    """Where one line ends and the next begins."""

    above: Line
    line: Line
    gap: float  # 0 at a new page or column
    indent: float  # how much further in the line starts
    room: float  # what would be left of the line above, had the next word been put on it
    width: float  # of the text

    @property
    def ends_sentence(self) -> bool:
        return bool(SENTENCE_END.search(self.above.text))

    @property
    def runs_on(self) -> bool:
        return not self.ends_sentence and self.line.text[0].islower() and self.room < self.width / 4


def paragraphs_of(columns: list[Column]) -> list[str]:
    if not columns:
        return []
    joins, spacing = _joins(columns), usual_spacing(columns)
    # Some programs wrap by counting letters, so their full lines leave room too.
    rooms = sorted(join.room for join in joins if join.runs_on)
    slack = max(0, rooms[len(rooms) * 9 // 10]) * 1.5 if rooms else 0
    whole = " ".join(line.text for column in columns for line in column.lines).lower()
    texts = [columns[0].lines[0].text]
    for join in joins:
        if _starts_paragraph(join, spacing, slack):
            texts.append(join.line.text)
        else:
            texts[-1] = _continued(texts[-1], join, whole)
    return texts


def _joins(columns: list[Column]) -> list[Join]:
    margins = {
        side: _margins([each for each in columns if each.side == side])
        for side in {c.side for c in columns}
    }
    joins = []
    placed = [(each, line) for each in columns for line in each.lines]
    for (before, above), (column, line) in pairwise(placed):
        left, right = margins[before.side]
        joins.append(
            Join(
                above,
                line,
                gap=max(0, above.y - line.y) if column.page == before.page else 0,
                indent=(line.left - margins[column.side][0]) - (above.left - left),
                room=right - above.right - line.first_word - line.size / 2,
                width=right - left,
            )
        )
    return joins


def _margins(columns: list[Column]) -> tuple[float, float]:
    lines = [line for column in columns for line in column.lines]
    left, rights = min(line.left for line in lines), sorted(line.right for line in lines)
    right = rights[-1 - len(rights) // 20]  # a long address may stick out
    wraps = any(
        above.text.count(" ") > 4 and not SENTENCE_END.search(above.text) and line.text[0].islower()
        for above, line in pairwise(lines)
    )
    if not (wraps or columns[0].side) and right < 0.6 * columns[0].width:  # no line is full
        right = max(right, columns[0].width - left)
    return left, right


def _starts_paragraph(join: Join, spacing: float, slack: float) -> bool:
    line, above = join.line, join.above
    if BULLET.match(line.text) or join.gap > 1.5 * spacing:
        return True
    if join.runs_on and join.room <= slack:
        return False  # though an emoji may have made the line higher, or a list have set it in
    if join.gap > WIDER * spacing or abs(line.size - above.size) > 0.12 * above.size:
        return True
    short = join.room > slack
    if join.indent > 0.8 * line.size or ITEM.match(line.text):
        return join.ends_sentence or short
    return short and (join.ends_sentence or join.room > join.width / 4)


def _continued(text: str, join: Join, whole: str) -> str:
    end, rest = join.above.text, join.line.text
    broken, following = BROKEN_WORD.search(end), WORD.match(rest)
    if (
        broken
        and following
        and rest[0].islower()
        and _is_one_word(broken[1].lower(), following[0].lower(), whole)
    ):
        return text[:-1] + rest
    if end.endswith("\xad"):
        return text[:-1] + rest
    return text + rest if re.search(r"\w[-‐–—/]$", end) else f"{text} {rest}"


def _is_one_word(first: str, second: str, whole: str) -> bool:
    """As "impor-tant" is, and "well-known" is not.

    The writer's own spelling elsewhere decides first.
    """
    if f"{first}-{second}" in whole:
        return False
    from tutor.language.screening.frequency import UNKNOWN, ranks

    joined, *halves = ranks([first + second, first, second]) < UNKNOWN
    return bool(first + second in whole or joined or not all(halves))
