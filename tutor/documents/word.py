"""The body of a .docx, with its tracked changes accepted.

python-docx leaves out insertions, content controls and text boxes, and refuses strict files, so this walks the XML.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from tutor.documents import refusals
from tutor.documents.refusals import Unreadable

MAX_XML_BYTES = 30 * 2**20
SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
NOT_TEXT = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}  # rt: a reading aid above a word
# An element is left out if it has this below it.
LEFT_OUT_BY = {"tr": "{*}trPr/{*}del", "tc": "{*}tcPr/{*}cellDel", "sdt": "{*}sdtPr/{*}showingPlcHdr"}
LEFT_OUT_BY |= {"r": "{*}rPr/{*}vanish"}


def text_of(data: bytes, limit: int) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        body = _xml(package, _main_part(package)).find("{*}body")
    if body is None:
        raise Unreadable(refusals.OTHER)  # a workbook or slides
    text = "\n\n".join(_paragraphs(body))
    if len(text) > limit:
        raise Unreadable(refusals.TOO_LONG.format(limit=limit))
    if not text and body.find(".//{*}blip") is not None:
        raise Unreadable(refusals.PICTURE)
    return text


def _main_part(package: zipfile.ZipFile) -> str:
    names = package.namelist()
    if "_rels/.rels" in names:
        for link in _xml(package, "_rels/.rels"):
            if link.get("Type", "").endswith("/officeDocument"):
                return link.get("Target", "").lstrip("./")
    if "word/document.xml" in names:
        return "word/document.xml"
    if "content.xml" in names:
        raise Unreadable(refusals.OPEN_DOCUMENT)
    if any(name.endswith((".iwa", "Index.zip", "index.xml")) for name in names):
        raise Unreadable(refusals.PAGES)
    raise Unreadable(refusals.OTHER)


def _xml(package: zipfile.ZipFile, name: str) -> Element:
    with package.open(name) as part:
        xml = part.read(MAX_XML_BYTES + 1)
    if len(xml) > MAX_XML_BYTES:
        raise Unreadable(refusals.TOO_HARD)
    return fromstring(xml, forbid_dtd=True)


def _paragraphs(parent: Element) -> list[str]:
    found, text = [], ""
    boxes: list[str] = []
    for block in _below(parent, {"p", "tr"}):
        if _name(block) == "tr":
            found += [text, *boxes, *_row(block)]
        else:
            text += "".join(_words(block, boxes))
            if any(block.find(f"{{*}}pPr/{{*}}rPr/{{*}}{gone}") is not None for gone in ("del", "moveFrom")):
                continue  # its mark was deleted, so it runs on into the next
            found += [text, *boxes]
        text, boxes = "", []
    return [each.rstrip().lstrip("\n") for each in [*found, text, *boxes] if each.strip()]


def _row(row: Element) -> list[str]:
    """One line, unless the table only frames longer writing."""
    cells = [_paragraphs(cell) for cell in _below(row, {"tc"})]
    paragraphs = [each for cell in cells for each in cell]
    return paragraphs if any(len(cell) > 1 for cell in cells) else ["\t".join(paragraphs)]


def _words(paragraph: Element, boxes: list[str]) -> Iterator[str]:
    """Adds the paragraphs of its text boxes to `boxes`."""
    fields: list[str] = []  # those that are open. One is in its code from "begin" until "separate"
    for each in _below(paragraph, {"t", "fldChar", "txbxContent", *SIGNS}):
        name = _name(each)
        if name == "txbxContent":
            boxes += _paragraphs(each)
        elif name == "fldChar":
            step = _attribute(each, "fldCharType")
            fields = [*fields, step] if step == "begin" else fields[:-1] + [step] * (step == "separate")
        elif "begin" not in fields:
            yield SIGNS.get(name, each.text or "")


def _below(parent: Element, wanted: set[str]) -> Iterator[Element]:
    """Looks through whatever wraps them: links, insertions, content controls, smart tags."""
    for child in _children(parent):
        name = _name(child)
        if name in NOT_TEXT or (name in LEFT_OUT_BY and _is_on(child.find(LEFT_OUT_BY[name]))):
            continue
        if name in wanted:
            yield child
        else:
            yield from _below(child, wanted)


def _children(parent: Element) -> Iterable[Element]:
    if _name(parent) == "AlternateContent":  # the same text box or emoji, once for each age of Word
        return [each for each in parent if each.find(".//{*}t") is not None][:1]
    return parent


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _attribute(switch, "val") not in ("0", "false", "off")


def _name(element: Element) -> str:
    """Without its namespace, which is another in a strict file."""
    return element.tag.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")
