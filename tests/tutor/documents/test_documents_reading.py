"""A file's text, or a message that says what to do."""

import sys
import textwrap

import pytest

from tests.support.document_kit import (
    ESSAY,
    PARAGRAPHS,
    PHOTO,
    STRICT,
    USUAL,
    p,
    pdf_file,
    row,
    run,
    typeset,
    word_file,
    zipped,
)
from tutor.documents import process, refusals, word
from tutor.documents.reading import OFFICE, read_draft
from tutor.documents.refusals import Unreadable

LIMIT = 2000
IN_A_CHILD = process.read
PASSWORD = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"


@pytest.fixture(autouse=True)
def _no_child(monkeypatch):
    monkeypatch.setattr(process, "read", process.read_here)


def read(data):
    return read_draft(data, LIMIT).text


def refusal(data):
    with pytest.raises(Unreadable) as raised:
        read(data)
    return str(raised.value)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding",
    [
        "utf-8",
        "utf-8-sig",
        "utf-16",
        "utf-16-le",
        "utf-16-be",
        "utf-32",
        "utf-32-le",
        "utf-32-be",
        "cp1252",
        "mac_roman",
        "gbk",
    ],
)
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert read(f"{ESSAY}\n".replace("\n", line_end).encode(encoding)) == ESSAY


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "I don’t like 北京的天气 in winter."),
        ("gbk", "I like it，but it is far."),
        ("cp932", "I don’t eat 寿司とラーメン every day."),
        ("cp950", "He said “no” to 臺灣 tea."),
        ("cp949", "I don’t cook 김치찌개 well."),
        ("cp1252", "Òscar and João met Ólafur."),
        (
            "cp1251",
            "Моё сочинение о школе и о том, почему уроки должны начинаться позже.\n"
            + PARAGRAPHS[0],
        ),
    ],
)
def test_english_in_a_local_code_page_keeps_its_punctuation_and_names(encoding, text):
    assert read(text.encode(encoding)) == text


def test_pasted_spaces_and_unseen_marks_become_plain_text():
    assert (
        read("A\xa0cafe\u0301 is im\xadportant.\u2029Yes\u200b.".encode())
        == "A café is important.\nYes."
    )


def field(step):
    return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'


BOX = f"<w:txbxContent>{p('Boxed')}</w:txbxContent>"
TWICE = (
    f"<mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
    f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent>"
)
GONE = "<w:del><w:r><w:delText>go</w:delText><w:tab/></w:r></w:del>"
BODIES = {
    "One\n\nTwo": p("One") + p() + p(" ") + p("Two"),
    "She goes home.": p("She ", GONE, f"<w:ins>{run('goes')}</w:ins>", " home."),
    "B A": p(f"<w:moveFrom>{run('A ')}</w:moveFrom>", "B", f"<w:moveTo>{run(' A')}</w:moveTo>"),
    "Joined up\n\nNext": (
        p("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>", "Joined") + p(" up") + p("Next")
    ),
    "a link in Rome": p(
        "a ", f"<w:hyperlink>{run('link')}</w:hyperlink><w:smartTag>{run(' in Rome')}</w:smartTag>"
    ),
    "Typed": (
        f"<w:sdt><w:sdtContent>{p('Typed')}</w:sdtContent></w:sdt>"
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
        f"<w:sdtContent>{p('Click here')}</w:sdtContent></w:sdt>"
    ),
    "See (Lee 2020).": p(
        *("See ", field("begin"), "<w:r><w:instrText>IF</w:instrText></w:r>"),
        *(
            field("begin"),
            field("separate"),
            "inner",
            field("end"),
            field("separate"),
            "(Lee 2020)",
            field("end"),
            ".",
        ),
    ),
    "Name\tAli\n\nLong\n\ncell": (
        "<w:tbl>"
        + row(p("Name"), p("Ali"))
        + row(p("Cut"), about="<w:trPr><w:del/></w:trPr>")
        + row(p("Long") + p("cell"))
        + "</w:tbl>"
    ),
    "Before after\n\nBoxed": p("Before", f"<w:r>{TWICE}</w:r>", " after"),
    "\tDear Sam,\ne-mail": p(
        "<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:tab/></w:r>",
        *("Dear Sam,", "<w:r><w:br/></w:r>", "e", "<w:r><w:noBreakHyphen/></w:r>", "mail"),
    ),
    "Seen": (
        p("<w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden</w:t></w:r>")
        + p('<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>Seen</w:t></w:r>')
    ),
}


@pytest.mark.parametrize("namespace", [USUAL, STRICT], ids=["usual", "strict"])
@pytest.mark.parametrize("text", BODIES)
def test_a_word_file_reads_as_word_shows_it_with_its_changes_accepted(text, namespace):
    assert read(word_file(BODIES[text], namespace)) == text


@pytest.mark.parametrize("lines_a_page", [3, 4, 5, 99])
@pytest.mark.parametrize(
    "layout",
    [
        {"gap": 8},
        {"gap": 14},
        {"indent": 36},
        {"spacing": 28, "indent": 36},
        {"spacing": 28, "gap": 8},
        {},
    ],
    ids=str,
)
def test_a_pdf_keeps_its_paragraphs_across_pages_and_loses_its_headers(layout, lines_a_page):
    pages = typeset(PARAGRAPHS, lines_a_page=lines_a_page, **layout)
    for number, page in enumerate(pages, 1):
        page += [(500, 745, f"Kim {number}"), (280, 40, f"Page {number} of {len(pages)}")]
        page += [(72, 745, "A later start")] * (len(pages) > 1)
    assert read(pdf_file(pages)) == ESSAY


def test_a_pdf_whose_lines_were_wrapped_by_counting_letters_keeps_its_paragraphs():
    lines = [line for paragraph in PARAGRAPHS for line in [*textwrap.wrap(paragraph, 49), ""]]
    assert (
        read(pdf_file([[(72, 760 - 14 * index, line) for index, line in enumerate(lines)]]))
        == ESSAY
    )


def test_two_columns_are_read_one_after_the_other():
    left, right = typeset(PARAGRAPHS, gap=8, lines_a_page=11, width=220)
    assert read(pdf_file([left + [(x + 248, y, text) for x, y, text in right]])) == ESSAY


def test_broken_words_and_ligatures_are_mended_and_real_hyphens_stay():
    lines = [
        "The ﬁrst lesson of the day is, for most of the students that I know, the most impor-",
        "tant one, and the reason why so many of them sleep through all of it is a very well-",
        "known one.",
    ]
    text = read(pdf_file([[(72, 700 - 14 * index, line) for index, line in enumerate(lines)]]))
    assert text == " ".join(lines).replace("ﬁ", "fi").replace("impor- ", "impor").replace("- ", "-")


def test_short_lines_of_a_letter_stay_apart():
    lines = ["Dear Sam,", "I can come on Monday.", "Best wishes", "Ana"]
    assert read(
        pdf_file([[(72, 700 - 14 * index, line) for index, line in enumerate(lines)]])
    ) == "\n\n".join(lines)


TOO_LONG = refusals.TOO_LONG.format(limit=LIMIT)
REFUSED = {
    "empty": (b"", refusals.EMPTY),
    "blank": (b"\xef\xbb\xbf \r\n", refusals.EMPTY),
    "blank docx": (word_file(p()), refusals.EMPTY),
    "blank pdf": (pdf_file([[]]), refusals.EMPTY),
    "doc": (OFFICE + bytes(500), refusals.OLD_WORD),
    "locked docx": (OFFICE + "EncryptedPackage".encode("utf-16-le"), refusals.LOCKED),
    "locked pdf": (pdf_file(typeset(PARAGRAPHS), PASSWORD), refusals.LOCKED),
    "half an rtf": (rb"{\rtf1 Hel", refusals.DAMAGED),
    "long rtf": (rb"{\rtf1 " + b"ab" * LIMIT + b"}", TOO_LONG),
    "web page": (b"<!DOCTYPE html><p>Hello", refusals.MARKUP),
    "gdoc": (b'{"doc_id": "abc"}', refusals.GOOGLE),
    "odt with no type": (zipped({"content.xml": ""}), refusals.OPEN_DOCUMENT),
    "pages": (zipped({"Index/Document.iwa": ""}), refusals.PAGES),
    "zip": (zipped({"essay.txt": "Hello"}), refusals.OTHER),
    "program": (bytes(range(256)), refusals.OTHER),
    "jpeg": (b"\xff\xd8\xff\xe0", refusals.PICTURE),
    "heic": (b"\0\0\0\x18ftypheic", refusals.PICTURE),
    "photo in a docx": (
        word_file(p("<w:r><w:drawing><w:blip/></w:drawing></w:r>")),
        refusals.PICTURE,
    ),
    "scan": (pdf_file([PHOTO]), refusals.SCAN),
    "stamped scan": (
        pdf_file([PHOTO + "BT /F 9 Tf 400 20 Td (Scanned with an app) Tj ET"]),
        refusals.SCAN,
    ),
    "unknown letters": (pdf_file([[(72, 700, "\x02\x03\x04 \x05\x06")]]), refusals.BAD_LETTERS),
    "half a pdf": (pdf_file(typeset(PARAGRAPHS, lines_a_page=3))[:2000], refusals.DAMAGED),
    "no pdf inside": (b"%PDF-1.7 nothing %%EOF", refusals.DAMAGED),
    "half a docx": (word_file(p(ESSAY))[:400], refusals.DAMAGED),
    "entities": (word_file(p("&a;"), prolog='<!DOCTYPE d [<!ENTITY a "text">]>'), refusals.DAMAGED),
    "long text": (b"a" * (LIMIT + 1), TOO_LONG),
    "very long text": ("é a".encode("utf-16") * 9 * LIMIT, TOO_LONG),
    "long docx": (word_file(p(ESSAY) * 3), TOO_LONG),
    "long pdf": (pdf_file(typeset(PARAGRAPHS) * 9), TOO_LONG),
    "many pages": (pdf_file([[]] * (refusals.MAX_PAGES + 1)), refusals.TOO_MANY_PAGES),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_a_draft_is_told_what_to_do(name):
    data, message = REFUSED[name]
    assert refusal(data) == message


def test_scanned_pages_among_others_are_named():
    first, *others = typeset(PARAGRAPHS, lines_a_page=3)
    whole = read_draft(pdf_file([first, *others]), LIMIT)
    text, notice = read_draft(pdf_file([first, PHOTO, *others, PHOTO]), LIMIT)
    assert (text.split(), whole.notice) == (whole.text.split(), "")
    assert f"left out: 2, {len(others) + 3}." in notice


def test_a_file_that_is_too_large_or_unpacks_to_too_much_is_refused(monkeypatch):
    assert refusal(bytes(refusals.MAX_BYTES + 1)) == refusals.TOO_LARGE
    monkeypatch.setattr(word, "MAX_XML_BYTES", 10_000)
    assert refusal(word_file(p("Hello") + p() * 1000)) == refusals.TOO_HARD


def test_a_child_gives_the_text_or_the_refusal():
    pdf = pdf_file(
        [
            [
                (72, 700, "The café of our school is, for the students, the most impor-"),
                (72, 686, "tant room."),
            ]
        ]
    )
    assert (
        IN_A_CHILD("pdf", pdf, LIMIT).text
        == "The café of our school is, for the students, the most important room."
    )
    with pytest.raises(Unreadable, match="damaged"):
        IN_A_CHILD("docx", b"PK", LIMIT)


@pytest.mark.parametrize("fate", ["import time; time.sleep(600)", "raise SystemExit(1)"])
def test_a_child_that_hangs_or_dies_gives_a_message_and_frees_its_place(monkeypatch, fate):
    monkeypatch.setattr(process, "COMMAND", [sys.executable, "-S", "-c", fate])
    monkeypatch.setattr(process, "SECONDS", 0.2)
    for _ in range(3):
        with pytest.raises(Unreadable, match="too much work"):
            IN_A_CHILD("pdf", b"", LIMIT)
