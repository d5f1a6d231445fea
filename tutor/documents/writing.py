"""A handout as a .docx, whose remarks are Word's own comments."""

import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from html import escape
from typing import Any

import docx
from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from markdown_it.token import Token

from tutor.documents.handout import Handout, Section
from tutor.lib import markdown

AUTHOR = "MetaCrit Tutor"
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Lxml is slow to move a large element whose namespace is its parent's.
PARAGRAPH = f"<w:p {nsdecls('w')}>"
TEXT = '<w:t xml:space="preserve">'


def as_docx(handout: Handout) -> bytes:
    document = _blank(handout.title)
    _add_draft(document, handout)
    for index, section in enumerate(handout.sections):
        document.add_heading(section.title, 2).paragraph_format.page_break_before = index == 0
        _add_section(document, section)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _safe(text: str) -> str:
    return NOT_IN_XML.sub(lambda match: " " if match[0].isspace() else "", text)


def _blank(title: str) -> Document:
    document = docx.Document()
    about, page, normal = document.core_properties, document.sections[0], document.styles["Normal"]
    about.title, about.author, about.last_modified_by, about.comments = _safe(title), "", AUTHOR, ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(25)
    normal.font.name, normal.font.size = "Calibri", Pt(12)
    document.styles["Heading 2"].font.color.rgb = RGBColor(0x17, 0x66, 0x5C)
    # Not in the body, which is the learner's text alone.
    page.header.paragraphs[0].text = _safe(title)
    return document


def _add_draft(document: Document, handout: Handout) -> None:
    paragraphs = handout.paragraphs()
    added = _add_plain(document, ([piece.text for piece in pieces] for pieces in paragraphs))
    runs: dict[int, list[Run]] = {}
    for pieces, element in zip(paragraphs, added, strict=True):
        for at, piece in enumerate(pieces):
            for remark in piece.under:
                runs.setdefault(remark.number, []).append(Run(element[at], document))
    for remark in handout.remarks:
        if remark.number in runs:
            author, initials = (_safe(remark.teacher), "") if remark.teacher else (AUTHOR, "MT")
            comment = document.add_comment(runs[remark.number], author=author, initials=initials)
            comment.paragraphs[0].add_run(_safe(remark.label)).bold = True
            for text in remark.texts:
                comment.add_paragraph(_safe(text))


def _add_plain(document: Document, paragraphs: Iterable[list[str]]) -> list[Any]:
    """Paragraphs of runs, as their elements.

    `add_paragraph` would look through the whole document for each.
    """
    xml = "".join([f"{PARAGRAPH}{''.join(map(_run, texts))}</w:p>" for texts in paragraphs])
    added, body = list(parse_xml(f"<all>{_safe(xml)}</all>")), document.element.body
    body[-1:] = [*added, body[-1]]  # the last holds the page's size
    return added


def _run(text: str) -> str:
    inside = (
        escape(text, quote=False)
        .replace("\t", f"</w:t><w:tab/>{TEXT}")
        .replace("\n", f"</w:t><w:br/>{TEXT}")
    )
    return f"<w:r>{TEXT}{inside}</w:t></w:r>".replace(f"{TEXT}</w:t>", "")


def _add_section(document: Document, section: Section) -> None:
    _add_plain(document, ([text] for text in section.paragraphs))
    for text in section.points:
        document.add_paragraph(_safe(text), "List Bullet")
    _add_markdown(document, markdown.parse(section.markdown))


def _add_markdown(document: Document, tokens: list[Token]) -> None:
    """Items carry their numbers as text, since Word's own would run on from one list
    to the next.
    """
    marker, depth, opened = "", 0, ""
    for token in tokens:
        if token.type in ("list_item_open", "list_item_close"):
            marker = "" if token.nesting < 0 else f"{token.info}. " if token.info else "• "
            depth += token.nesting
        elif token.type == "tr_open":
            paragraph = document.add_paragraph()
        elif token.type == "inline" and opened in ("td", "th"):
            _add_inline(paragraph, token.children or [], bold=opened == "th")
            paragraph.add_run("\t")
        elif token.content:
            paragraph = document.add_paragraph(marker)
            paragraph.paragraph_format.left_indent = Mm(6 * depth)
            _add_inline(paragraph, token.children or [token], bold=opened.startswith("h"))
            marker = ""
        opened = token.tag if token.nesting > 0 else ""


def _add_inline(paragraph: Paragraph, tokens: Iterable[Token], bold: bool) -> None:
    inside = {"strong": int(bold), "em": 0, "s": 0}
    for token in tokens:
        if token.tag in inside:
            inside[token.tag] += token.nesting
        elif text := "\n" if token.tag == "br" else token.content:
            run = paragraph.add_run(_safe(text))
            run.bold, run.italic = inside["strong"] > 0, inside["em"] > 0
            run.font.strike = inside["s"] > 0 or None
