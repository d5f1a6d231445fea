"""The body of an .odt as a reader sees it, by odfdo."""

import io
from collections.abc import Iterator
from functools import cache
from typing import Any

from tutor.documents import refusals
from tutor.documents.parts import Part
from tutor.documents.refusals import Unreadable
from tutor.documents.signs import BULLET, GAP, LOWERED, RAISED, numeral, without_gaps

PARTS = {"text:note": Part.NOTES, "office:annotation": Part.COMMENTS, "draw:image": Part.PICTURES}
PARTS |= {"draw:object": Part.PICTURES, "draw:object-ole": Part.PICTURES}
NOT_TEXT = {
    *PARTS,
    "text:tracked-changes",
    "text:number",
    "text:ruby-text",
    "svg:title",
    "svg:desc",
}
SIGNS = {"text:tab": "\t", "text:line-break": "\n"}
MOST_REPEATS = 100  # of a space or a cell


def text_of(data: bytes, parts: set[Part]) -> str:
    from odfdo import Document

    try:
        document = Document(io.BytesIO(data))
    except (KeyError, ValueError):
        raise Unreadable(refusals.OPEN_DOCUMENT) from None
    if b"encryption-data" in document.container.get_part("META-INF/manifest.xml"):  # type: ignore[operator,union-attr]
        raise Unreadable(refusals.LOCKED)
    if document.body.tag != "office:text":  # a workbook or slides
        raise Unreadable(refusals.OPEN_DOCUMENT)
    parts |= {
        part for tag, part in PARTS.items() if document.body.get_elements(f"descendant::{tag}")
    }
    if any(
        map(str.isalpha, "".join(map(str, document.styles.xpath("//style:master-page//text()"))))
    ):
        parts.add(Part.HEADERS)
    return "\n\n".join(_Body(document, parts).paragraphs(document.body))


class _Body:
    def __init__(self, document: Any, parts: set[Part]) -> None:
        self.parts, self.style = parts, cache(document.get_style)
        self.counts: dict[tuple[str, int], int] = {}

    def paragraphs(self, parent: Any, lists: tuple[str, ...] = ()) -> list[str]:
        """`lists` are the styles of those that it is in."""
        texts = []
        for child in parent.children:
            if child.tag in ("text:p", "text:h"):
                boxes: list[str] = []
                texts += [without_gaps("".join(self._words(child, {}, boxes))), *boxes]
            elif child.tag == "text:list":
                texts += self._items(
                    child, (*lists, child.get_attribute("text:style-name") or "".join(lists[-1:]))
                )
            elif child.tag == "table:table-row":
                texts += self._row(child)
            elif child.tag not in NOT_TEXT:
                texts += self.paragraphs(child)
        return [each.rstrip() for each in texts if each.strip()]

    def _items(self, element: Any, lists: tuple[str, ...]) -> Iterator[str]:
        style, key = self.style("list", lists[-1]), (lists[-1], len(lists))
        level = style and style.get_level_style(len(lists))
        form = level.attributes if level is not None else {}
        if not {"text:continue-numbering", "text:continue-list"} & element.attributes.keys():
            self.counts.pop(key, None)
        for item in element.children:
            texts = self.paragraphs(item, lists)
            if texts and item.tag == "text:list-item" and item.children[0].tag != "text:list":
                following = (
                    self.counts[key] + 1 if key in self.counts else form.get("text:start-value", 1)
                )
                self.counts[key] = int(item.get_attribute("text:start-value") or following)
                texts[0] = _marker(self.counts[key], form) + texts[0]
            yield from texts

    def _row(self, row: Any) -> list[str]:
        """One line with each cell in its place, unless the table only frames longer writing."""
        cells = [each for cell in row.children for each in [self.paragraphs(cell)] * _times(cell)]
        if any(len(cell) > 1 for cell in cells):
            return [each for cell in cells for each in cell]
        return ["\t".join("".join(cell) for cell in cells)]

    def _words(self, element: Any, formats: dict[str, str], boxes: list[str]) -> Iterator[str]:
        if name := element.get_attribute("text:style-name"):
            style = self.style("paragraph" if element.tag in ("text:p", "text:h") else "text", name)
            formats = formats if style is None else formats | (style.get_properties("text") or {})
        yield self._as_shown(element.text, formats)
        for child in element.children:
            if child.tag == "text:s" or child.tag in SIGNS:
                yield SIGNS.get(child.tag, " ") * _times(child)
            elif child.tag.startswith("draw:") and child.tag != "draw:a":
                boxes += self.paragraphs(child)
            elif child.tag not in NOT_TEXT:
                yield from self._words(child, formats, boxes)
            yield self._as_shown(child.tail, formats)

    def _as_shown(self, text: str | None, formats: dict[str, str]) -> str:
        if not text:
            return ""
        struck = formats.get("style:text-line-through-style", "none") != "none"
        if struck or formats.get("text:display") == "none":
            self.parts.add(Part.STRUCK if struck else Part.HIDDEN)
            return GAP
        shift = formats.get("style:text-position", "0")
        if shift[0] == "0":
            return text
        return text.translate(LOWERED if shift.startswith(("sub", "-")) else RAISED)


def _times(element: Any) -> int:
    times = element.get_attribute("text:c") or element.get_attribute(
        "table:number-columns-repeated"
    )
    return min(int(times or 1), MOST_REPEATS)


def _marker(number: int, form: dict[str, str]) -> str:
    if (like := form.get("style:num-format")) is None:
        return f"{BULLET} "
    text = (
        form.get("style:num-prefix", "") + numeral(number, like) + form.get("style:num-suffix", "")
    )
    return like and f"{text.strip()} "
