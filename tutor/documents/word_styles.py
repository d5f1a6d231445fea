"""The formats that change what a .docx says: those that a style lends, and the numbers of lists."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from tutor.documents.signs import BULLET, numeral
from tutor.documents.word_xml import attribute, find

NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
DEEPEST = 9  # levels in a list, and styles that are followed back


def _by(key: str, parent: Element | None, name: str) -> dict[str, Element]:
    if parent is None:
        return {}
    return {attribute(each, key): each for each in parent.iterfind(f"{{*}}{name}")}


class Styles:
    def __init__(self, styles: Element | None) -> None:
        self.styles = _by("styleId", styles, "style")

    def setting(self, element: Element, path: str) -> Element | None:
        """A paragraph's or a run's own, or else its style's."""
        style = attribute(find(element, "pPr/pStyle")) or attribute(find(element, "rPr/rStyle"))
        own = find(element, path)
        for _ in range(DEEPEST):
            if own is not None or style not in self.styles:
                break
            own = find(self.styles[style], path)
            style = attribute(find(self.styles[style], "basedOn"))
        return own


class Lists:
    """Word stores no item's number, so they are counted as it counts them."""

    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self.styles = styles
        self.lists = _by("numId", numbering, "num")
        self.kinds = _by("abstractNumId", numbering, "abstractNum")
        self.counts: dict[str, dict[int, int]] = defaultdict(dict)
        self.begun: set[tuple[str, int]] = set()

    def marker(self, paragraph: Element) -> str:
        """Such as "2.1. ". Ask once for each paragraph, in order."""
        key, level = (
            attribute(self.styles.setting(paragraph, f"pPr/numPr/{each}"))
            for each in ("numId", "ilvl")
        )
        if key not in self.lists:
            return ""
        depth = int(level or 0)
        form = attribute(find(self._level(key, depth), "numFmt"), default="decimal")
        counts = self._count(key, depth)

        def number(match: re.Match[str]) -> str:
            above = self._level(key, named_depth := int(match[1]) - 1)
            like = NUMERALS.get(attribute(find(above, "numFmt")), "1")
            return numeral(counts.get(named_depth, self._start(key, named_depth)), like)

        pattern = attribute(find(self._level(key, depth), "lvlText"), default=BULLET)
        text = (
            BULLET
            if form == "bullet"
            else ""
            if form == "none"
            else re.sub(r"%(\d)", number, pattern)
        )
        return text and f"{text.strip()} "

    def _count(self, key: str, depth: int) -> dict[int, int]:
        """Lists of one kind count on from each other, unless one says where it starts."""
        counts = self.counts[attribute(find(self.lists[key], "abstractNumId"))]
        restart = attribute(find(self._override(key, depth), "startOverride"))
        if restart and (key, depth) not in self.begun:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else self._start(key, depth)
        self.begun.add((key, depth))
        for deeper in range(depth + 1, DEEPEST):
            counts.pop(deeper, None)
        return counts

    def _start(self, key: str, depth: int) -> int:
        return int(attribute(find(self._level(key, depth), "start")) or 1)

    def _override(self, key: str, depth: int) -> Element | None:
        return _by("ilvl", self.lists[key], "lvlOverride").get(str(depth))

    def _level(self, key: str, depth: int) -> Element | None:
        own = find(self._override(key, depth), "lvl")
        kind = self.kinds.get(attribute(find(self.lists[key], "abstractNumId")))
        return own if own is not None else _by("ilvl", kind, "lvl").get(str(depth))
