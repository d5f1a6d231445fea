"""Every part of a draft's file is read as a reader sees it, or named as left out."""

from pathlib import Path

import pytest

from tests.support.document_kit import (
    ESSAY,
    PARAGRAPHS,
    PHOTO,
    USUAL,
    p,
    pdf_file,
    row,
    typeset,
    word_file,
)
from tutor.documents import process
from tutor.documents.reading import read_draft

FILES = Path(__file__).parents[2] / "data" / "files"
PATH = (FILES / "essay_1.expected.txt").read_text().strip()


@pytest.fixture(autouse=True)
def _no_child(monkeypatch):
    monkeypatch.setattr(process, "read", process.read_here)


def check(data, text, said=""):
    opened = read_draft(data, 5000)
    assert opened.text == text
    assert said in opened.notice and bool(said) == bool(opened.notice)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("pdf_two_columns.pdf", PATH, "right order"),
        ("pdf_footnote.pdf", PATH, "footnotes"),
        ("pdf_line_numbers.pdf", PATH, "line numbers"),
        ("pdf_double_drawn_bold.pdf", f"A Path by the River\n\n{PATH}", ""),
        ("pdf_tex_accents.pdf", "My friend José works in a café near the station.", ""),
        ("docx_embedded_html.docx", f"My essay\n\n{PATH}", ""),
        ("docx_drop_cap.docx", "Cycling to school should be safe for every child.", ""),
        ("docx_symbol.docx", "Pupils who sleep ≥ 8 hours do better in a room at 20°C.", ""),
        ("docx_struck_out.docx", "Yesterday I went to the market.", "crossed out"),
        (
            "docx_list.docx",
            "My plan:\n\n1. First reason: the road is narrow\n\n2. Second reason: the air is dirty",
            "",
        ),
    ],
    ids=lambda value: value[:26],
)
def test_a_file_reads_as_it_looks(name, text, said):
    check((FILES / name).read_bytes(), text, said)


def formatted(text, setting):
    return f"<w:r><w:rPr>{setting}</w:rPr><w:t>{text}</w:t></w:r>"


def tag(name, *inside):
    content = "".join(each if each[0] == "<" else f"<w:t>{each}</w:t>" for each in inside)
    return f"<w:{name}>{content}</w:{name}>"


def part(content):
    return f'<w:part xmlns:w="{USUAL}">{content}</w:part>'


WORD = {
    "footnote": (p("One", "<w:r><w:footnoteReference/></w:r>"), "One", "footnotes"),
    "picture": (p("One", "<w:r><w:drawing><w:chart/></w:drawing></w:r>"), "One", "charts"),
    "fraction": (
        p("Add ", tag("oMath", tag("f", tag("num", "1"), tag("den", "3")))),
        "Add 1/3",
        "Equations",
    ),
    "power": (
        p(tag("oMath", tag("sSup", tag("e", "2"), tag("sup", "n+1")))),
        "2^(n+1)",
        "Equations",
    ),
    "raised": (p("10", formatted("3", '<w:vertAlign w:val="superscript"/>')), "10³", ""),
    "empty cell": (row(p("Ali"), p(), p("Rome")) + row(p(), p("9"), p()), "Ali\t\tRome\n\n\t9", ""),
    "merged cell": (
        row('<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>' + p("All"), p("9")),
        "All\t\t9",
        "",
    ),
    "struck twice": (
        p("I ", formatted("goed", "<w:dstrike/>"), " went."),
        "I went.",
        "crossed out",
    ),
    "smiley": (p("Yes ", formatted("J", '<w:rFonts w:ascii="Wingdings"/>')), "Yes ☺", ""),
    "unknown sign": (
        p("Yes ", '<w:r><w:sym w:font="Mine" w:char="F021"/></w:r>'),
        "Yes \ufffd",
        "type them again",
    ),
    "lost insert": (p("One") + '<w:altChunk w:id="gone"/>', "One", "a file that was put inside"),
}


@pytest.mark.parametrize("name", WORD)
def test_words_parts_are_kept_or_named(name):
    body, text, said = WORD[name]
    check(word_file(body), text, said)


@pytest.mark.parametrize(
    "inserted",
    [
        (
            b"MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding:"
            b" quoted-printable\n\n<p>Caf=C3=A9</p>"
        ),
        rb"{\rtf1 Caf\'e9}",
        word_file(p("Café")),
    ],
    ids=["mht", "rtf", "docx"],
)
def test_a_file_inside_a_word_file_is_read_in_its_place(inserted):
    check(
        word_file(p("A") + '<w:altChunk w:id="chunk"/>' + p("Z"), chunk=inserted), "A\n\nCafé\n\nZ"
    )


def test_a_style_can_strike_words_and_a_header_is_named():
    styles = (
        '<w:style w:styleId="A"><w:basedOn w:val="B"/></w:style><w:style'
        ' w:styleId="B"><w:rPr><w:strike/></w:rPr>'
    )
    body = p("I ", formatted("goed ", '<w:rStyle w:val="A"/>'), "went.")
    data = word_file(body, styles=part(f"{styles}</w:style>"), header=part(p("Kim")))
    check(data, "I went.", "headers or footers; words that are crossed out")


def test_lists_count_on_and_start_again_as_in_word():
    level = (
        '<w:lvl w:ilvl="{}"><w:start w:val="{}"/><w:numFmt w:val="{}"/><w:lvlText'
        ' w:val="{}"/></w:lvl>'
    )
    levels = level.format(0, 3, "upperRoman", "%1.") + level.format(1, 1, "lowerLetter", "%1.%2)")
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = (
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{again * (n == 2)}</w:num>'
        for n in (1, 2)
    )
    numbering = part(f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{"".join(lists)}')
    item = p('<w:pPr><w:numPr><w:numId w:val="{}"/><w:ilvl w:val="{}"/></w:numPr></w:pPr>', "x")
    body = "".join(
        item.format(*each)
        for each in [(1, 0), (1, 1), (1, 1), (0, 0), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    expected = ["III. x", "III.a) x", "III.b) x", "x", "IV. x", "IV.a) x", "I. x", "II. x"]
    check(word_file(body, numbering=numbering), "\n\n".join(expected))


@pytest.mark.parametrize(
    ("source", "text", "said"),
    [
        (rb"\ansicpg1250 Ji\'f8\'ed\line Dvo" + b"\xf8\xe1k\\\nNext", "Jiří\nDvořák\n\nNext", ""),
        (rb"I \strike goed\strike0  went{\deleted  to}.", "I went.", "crossed out"),
        (
            rb"{\fonttbl{\f1\fcharset2 Symbol;}}{\pntext\f1\'b7\tab}Sleep {\f1\'b3} 8",
            "• Sleep ≥ 8",
            "",
        ),
        (
            rb'Sleep {\field{\*\fldinst SYMBOL 179 \\f "Symbol" \\s 12}{\fldrslt\f3}} 8',
            "Sleep ≥ 8",
            "",
        ),
        (
            rb"{\header\par}One{\pict 0a0b}{\footnote Two}",
            "One",
            "left out: footnotes or endnotes; pictures",
        ),
    ],
)
def test_rich_text_reads_as_wordpad_and_word_show_it(source, text, said):
    check(rb"{\rtf1" + b" " * (source[0] != ord("\\")) + source + b"}", text, said)


def test_a_guess_at_a_texts_encoding_is_said():
    check("Jiří Dvořák".encode("cp1250"), "Jiří Dvořák", "guess")


def test_columns_under_a_title_are_read_in_turn_though_drawn_row_by_row():
    columns = typeset(PARAGRAPHS, gap=14, lines_a_page=11, width=145)
    lines = [
        (x + 160 * place, y, text) for place, column in enumerate(columns) for x, y, text in column
    ]
    title = "Why the schools in our town should start later in the morning"
    check(
        pdf_file([[(150, 740, title), *sorted(lines, key=lambda line: -line[1])]]),
        f"{title}\n\n{ESSAY}",
        "order",
    )


def drawn(text, y, size=12, x=72):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


PDF = {
    "table": (
        [(72, 700, "A"), (200, 700, "B"), (72, 686, "1"), (200, 686, "2")],
        "A B\n\n1 2",
        "right order",
    ),
    "power": ("BT /F 12 Tf 72 700 Td (It is 10) Tj /F 8 Tf 5 Ts (3) Tj ET", "It is 10³", ""),
    "struck": (drawn("I goed went.", 700) + "79 703 m 102 703 l S", "I went.", "crossed out"),
    "ruled": (drawn("I went.", 700) + "20 703 m 590 703 l S 72 699 m 105 699 l S", "I went.", ""),
    "watermark": (
        drawn("I went.", 700) + "BT /F 60 Tf .7 .7 -.7 .7 99 99 Tm (DRAFT) Tj ET",
        "I went.",
        "turned",
    ),
    "picture": (drawn("I went.", 700) + PHOTO.replace("612", "50"), "I went.", "pictures"),
}


@pytest.mark.parametrize("name", PDF)
def test_a_pdfs_parts_are_kept_or_named(name):
    page, text, said = PDF[name]
    check(pdf_file([page]), text, said)
