"""A file goes in, and the draft comes out as a file and on paper."""

import docx
from playwright.sync_api import expect

from tests.support.browser.accessible import check
from tests.support.browser.learner import (
    ESSAY,
    MARKING,
    button,
    choose,
    editor,
    expect_replies,
    write,
)
from tests.support.document_kit import p, word_file
from tutor.documents import pdf
from tutor.documents.reading import OFFICE

QUOTE, COMMENT = MARKING["evidence"][0].values()
LONG = ESSAY + "".join(f"\n\nHere is reason {number} for a late start." for number in range(40))


def test_a_file_is_opened_and_comes_back_with_its_notes_in_word_and_on_paper(desk, site):
    choose(desk, "essay.docx", word_file(p("My own words.", "<w:r><w:footnoteReference/></w:r>")))
    expect(editor(desk)).to_have_value("My own words.")
    expect(editor(desk)).to_be_focused()
    expect(desk.locator("#file-error:not(.error)")).to_contain_text("left out: footnotes")
    choose(desk, "old.doc", OFFICE)
    expect(desk.locator("[role=alert] #file-error")).to_contain_text("Save it as a Word document")

    choose(desk, "more.txt", b"More.")
    expect(button(desk, "Cancel")).to_be_focused()
    check(desk)
    desk.keyboard.press("Escape")
    choose(desk, "more.txt", b"More.")
    button(desk, "Add it at the end").click()
    expect(editor(desk)).to_have_value("My own words.\n\nMore.")
    choose(desk, "essay.txt", ESSAY.encode("utf-16"))
    button(desk, "Replace my draft").click()
    expect(editor(desk)).to_have_value(ESSAY)

    site.fake.answers["assess"] = MARKING
    button(desk, "Get feedback").click()
    button(desk, "Skip and get feedback").click()
    expect_replies(desk)
    write(desk, LONG)
    button(desk, "Download or print").click()
    check(desk)
    with desk.expect_download() as download:
        button(desk, "Download for Word").click()
    assert download.value.suggested_filename.endswith(".docx")
    assert any(
        COMMENT in comment.text for comment in docx.Document(str(download.value.path())).comments
    )

    paper = " ".join(pdf.text_of(desk.pdf(), 10_000).split())
    for part in (
        "Many schools want",
        "reason 39 for",
        "Notes",
        f"“{QUOTE}”",
        COMMENT,
        "Score: 3 out of 5",
    ):
        assert part in paper
    assert "Sign out" not in paper
    desk.emulate_media(media="print")
    expect(desk.locator(".printed-notes")).to_be_visible()
    check(desk)
    desk.emulate_media(media="null")

    desk.evaluate("() => { window.print = () => (document.title = 'Printing') }")
    button(desk, "Download or print").click()
    button(desk, "Print").click()
    expect(desk).to_have_title("Printing")

    desk.context.set_offline(True)
    editor(desk).fill("Written with no connection.")
    assert pdf.text_of(desk.pdf(), 10_000).startswith("Written with no connection.")
