"""The body of a .docx as a reader sees it, with its tracked changes accepted.

python-docx leaves out insertions, content controls and text boxes, and mammoth leaves out
equations, inserted files and the numbers of lists. So this walks the XML.
"""

import email
import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from tutor.documents import open_document, refusals, rich_text
from tutor.documents.parts import Part
from tutor.documents.refusals import Unreadable
from tutor.documents.signs import GAP, LOWERED, RAISED, SYMBOL_FONTS, symbol, without_gaps
from tutor.documents.word_equations import linear
from tutor.documents.word_styles import Lists, Styles
from tutor.documents.word_xml import attribute, find, is_on, name_of
from tutor.lib import html_text
from tutor.lib.decoding import decode

MAX_XML_BYTES = 30 * 2**20
SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
NOT_TEXT = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}  # rt: a reading aid above a word
# An element is left out if it has this below it.
LEFT_OUT_BY = {"tr": "trPr/del", "tc": "tcPr/cellDel", "sdt": "sdtPr/showingPlcHdr"}
UNSEEN = {"vanish": Part.HIDDEN, "strike": Part.STRUCK, "dstrike": Part.STRUCK}
SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
PARTS = {
    "footnoteReference": Part.NOTES,
    "endnoteReference": Part.NOTES,
    "commentReference": Part.COMMENTS,
}
PARTS |= dict.fromkeys(
    ("blip", "imagedata", "chart", "relIds", "object", "contentPart"), Part.PICTURES
)


class WordTable(NamedTuple):
    rows: list[list[str]]
    # The row and column of each cell that is merged into another, and then those of the other.
    merged: list[tuple[int, int, int, int]]


def text_of(data: bytes, limit: int, parts: set[Part] | None = None) -> str:
    """Of any zip that holds a document. Adds what it leaves out to `parts`."""
    parts = set() if parts is None else parts
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if "content.xml" not in package.namelist():
            text = _Document(package, limit, parts).text()
        elif (
            sum(each.file_size for each in package.infolist() if each.filename.endswith(".xml"))
            > MAX_XML_BYTES
        ):
            raise Unreadable(refusals.TOO_HARD)
        else:
            text = open_document.text_of(data, parts)
    if len(text) > limit:
        raise Unreadable(refusals.TOO_LONG.format(limit=limit))
    return text


def tables_of(data: bytes, limit: int, parts: set[Part]) -> list[WordTable]:
    """Of a .docx. A table that only frames others gives way to them."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return _Document(package, limit, parts).tables()


def _main_part(package: zipfile.ZipFile) -> str:
    names = package.namelist()
    for kind, target in _links(package, "").values():
        if kind == "officeDocument":
            return target
    if "word/document.xml" in names:
        return "word/document.xml"
    if any(name.endswith((".iwa", "Index.zip", "index.xml")) for name in names):
        raise Unreadable(refusals.PAGES)
    raise Unreadable(refusals.OTHER)


def _links(package: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the name of each part that this one refers to, by its id."""
    folder, file = posixpath.split(part)
    names, links = set(package.namelist()), {}
    if (listing := posixpath.join(folder, "_rels", f"{file}.rels")) in names:
        for link in _xml(package, listing):
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip(
                "/"
            )
            if target in names:
                links[link.get("Id", target)] = link.get("Type", "").rpartition("/")[2], target
    return links


def _bytes(package: zipfile.ZipFile, name: str) -> bytes:
    with package.open(name) as part:
        data = part.read(MAX_XML_BYTES + 1)
    if len(data) > MAX_XML_BYTES:
        raise Unreadable(refusals.TOO_HARD)
    return data


def _xml(package: zipfile.ZipFile, name: str) -> Element:
    return fromstring(_bytes(package, name), forbid_dtd=True)


class _Document:
    def __init__(self, package: zipfile.ZipFile, limit: int, parts: set[Part]) -> None:
        self.package, self.limit, self.parts = package, limit, parts
        self.main = _main_part(package)
        self.links = _links(package, self.main)
        self.styles = Styles(next(self._linked("styles"), None))
        self.lists = Lists(next(self._linked("numbering"), None), self.styles)

    def text(self) -> str:
        if (body := find(_xml(self.package, self.main), "body")) is None:
            raise Unreadable(refusals.OTHER)  # a workbook or slides
        self.parts |= {PARTS[name] for each in body.iter() if (name := name_of(each)) in PARTS}
        margins = (
            each.text or ""
            for part in self._linked("header", "footer")
            for each in part.iterfind(".//{*}t")
        )
        if any(map(str.isalpha, "".join(margins))):
            self.parts.add(Part.HEADERS)
        return "\n\n".join(self._paragraphs(body))

    def tables(self) -> list[WordTable]:
        if (body := find(_xml(self.package, self.main), "body")) is None:
            raise Unreadable(refusals.OTHER)
        return [self._table(table) for table in _innermost_tables(body)]

    def _table(self, element: Element) -> WordTable:
        table = WordTable([], [])
        for number, row in enumerate(_below(element, {"tr"})):
            cells = [""] * _columns(row, "trPr/gridBefore", 0)
            for cell in _below(row, {"tc"}):
                merge, first = find(cell, "tcPr/vMerge"), len(cells)
                if number and merge is not None and attribute(merge) != "restart":
                    table.merged.append((number, first, number - 1, first))
                cells.append("\n".join(self._paragraphs(cell)))
                for column in range(first + 1, first + _columns(cell, "tcPr/gridSpan", 1)):
                    table.merged.append((number, column, number, first))
                    cells.append("")
            table.rows.append(cells)
        return table

    def _linked(self, *kinds: str) -> Iterator[Element]:
        return (_xml(self.package, target) for kind, target in self.links.values() if kind in kinds)

    def _paragraphs(self, parent: Element) -> list[str]:
        texts, text = [], ""
        boxes: list[str] = []
        for block in _below(parent, {"p", "tr", "altChunk"}):
            if name_of(block) != "p":
                texts += [
                    text,
                    *boxes,
                    *(self._row(block) if name_of(block) == "tr" else [self._inserted(block)]),
                ]
            else:
                text += without_gaps("".join(self._words(block, boxes)))
                if _runs_on(block):
                    continue
                marker = self.lists.marker(block)
                texts += [marker + text if text.strip() else "", *boxes]
            text, boxes = "", []
        return [each.rstrip().lstrip("\n") for each in [*texts, text, *boxes] if each.strip()]

    def _row(self, row: Element) -> list[str]:
        """One line with each cell in its place, unless the table only frames longer writing."""
        cells: list[list[str]] = [[]] * _columns(row, "trPr/gridBefore", 0)
        for cell in _below(row, {"tc"}):
            cells += [self._paragraphs(cell), *[[]] * (_columns(cell, "tcPr/gridSpan", 1) - 1)]
        if any(len(cell) > 1 for cell in cells):
            return [each for cell in cells for each in cell]
        return ["\t".join("".join(cell) for cell in cells)]

    def _inserted(self, chunk: Element) -> str:
        """A file that Word takes in when it opens this one.

        Web editors export their text in this way.
        """
        if (link := self.links.get(attribute(chunk, "id"))) is None:
            self.parts.add(Part.INSERTED)
            return ""
        data = _bytes(self.package, link[1])
        if data.startswith(b"PK\x03\x04"):
            return text_of(data, self.limit, self.parts)
        if data.startswith(rich_text.START):
            return rich_text.text_of(data, self.parts)
        if re.search(rb"(?im)^MIME-Version:", data[:1000]):
            pages = (
                each
                for each in email.message_from_bytes(data).walk()
                if each.get_content_type() == "text/html"
            )
            data = bytes(next(pages).get_payload(decode=True))
        text = decode(data)
        if link[1].lower().endswith(".txt"):
            return text
        marks = {Part.PICTURES: r"<img\b", Part.STRUCK: r"<(s|strike|del)[ >]"}
        self.parts |= {part for part, mark in marks.items() if re.search(mark, text, re.I)}
        return html_text.text_of(text)

    def _words(self, paragraph: Element, boxes: list[str]) -> Iterator[str]:
        """Adds the paragraphs of its text boxes to `boxes`."""
        # Those that are open. One is in its code from "begin" until "separate".
        fields: list[str] = []
        for run in _below(paragraph, {"r", "oMath"}):
            if name_of(run) == "oMath":
                self.parts.add(Part.CHECK_EQUATIONS)
                yield linear(run)
                continue
            text = ""
            for each in _below(run, {"t", "sym", "fldChar", "txbxContent", *SIGNS}):
                if name_of(each) == "txbxContent":
                    boxes += self._paragraphs(each)
                elif name_of(each) == "fldChar":
                    fields = _open_fields(fields, attribute(each, "fldCharType"))
                elif "begin" not in fields:
                    text += _letters(each)
            yield text and self._as_shown(text, run, paragraph)

    def _as_shown(self, text: str, run: Element, paragraph: Element) -> str:
        def setting(name: str) -> Element | None:
            own = self.styles.setting(run, f"rPr/{name}")
            return self.styles.setting(paragraph, f"rPr/{name}") if own is None else own

        if unseen := {part for name, part in UNSEEN.items() if is_on(setting(name))}:
            self.parts |= unseen if text.strip() else set()
            return GAP
        if (font := attribute(setting("rFonts"), "ascii")) in SYMBOL_FONTS and find(
            run, "sym"
        ) is None:
            return "".join(each if each.isspace() else symbol(font, ord(each)) for each in text)
        return text.translate(SHIFTS.get(attribute(setting("vertAlign")), {}))


def _innermost_tables(parent: Element) -> Iterator[Element]:
    for table in _below(parent, {"tbl"}):
        is_a_frame = len(list(_below(table, {"tr"}))) == 1 and table.find(".//{*}tbl") is not None
        yield from _innermost_tables(table) if is_a_frame else [table]


def _letters(element: Element) -> str:
    if name_of(element) == "sym":
        return symbol(attribute(element, "font"), int(attribute(element, "char"), 16))
    return SIGNS.get(name_of(element), element.text or "")


def _columns(element: Element, path: str, usual: int) -> int:
    return min(int(attribute(find(element, path)) or usual), 63)  # Word's limit


def _runs_on(paragraph: Element) -> bool:
    """Into the next paragraph: its mark was deleted, or it is only the large first letter."""
    deleted = any(find(paragraph, f"pPr/rPr/{gone}") is not None for gone in ("del", "moveFrom"))
    return deleted or attribute(find(paragraph, "pPr/framePr"), "dropCap") in ("drop", "margin")


def _below(parent: Element, wanted: set[str]) -> Iterator[Element]:
    """Looks through whatever wraps them: links, insertions, content controls, smart tags."""
    for child in _children(parent):
        name = name_of(child)
        if name in NOT_TEXT or (name in LEFT_OUT_BY and is_on(find(child, LEFT_OUT_BY[name]))):
            continue
        if name in wanted:
            yield child
        else:
            yield from _below(child, wanted)


def _children(parent: Element) -> Iterable[Element]:
    # The same text box or emoji, once for each age of Word.
    if name_of(parent) == "AlternateContent":
        return [each for each in parent if each.find(".//{*}t") is not None][:1]
    return parent


def _open_fields(fields: list[str], step: str | None) -> list[str]:
    """The last step of each field that is still open."""
    if step == "begin":
        return [*fields, step]
    return [*fields[:-1], step] if step == "separate" else fields[:-1]
