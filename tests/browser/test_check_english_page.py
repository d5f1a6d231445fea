"""Check my English on the desk, and the room that its notes leave for the draft."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.browser.accessible import check
from tests.support.browser.learner import MARKING, button, expect_replies, marked, select, write
from tests.support.browser.noted import insert

DRAFT = (
    "I like school becuase it is fun. We get informations there, and i have friends. Books are "
    "usefull."
)
PARAGRAPH = (
    "Many students beleive that school starts too early, becuase they need more sleep. My sister "
    "and i get up at six, and we dont have time to eat. Teachers give us informations that are "
    "importent, but we are too tired to listen. A later start would be usefull, and i think that "
    "we would recieve better marks. My freinds agree with me."
)
# Whole lines of the draft's text that nothing covers.
LINES_IN_VIEW = """() => {
  const view = document.getElementById("editor").getBoundingClientRect();
  const range = document.createRange();
  range.selectNodeContents(document.getElementById("marks"));
  const isClear = ({ top, bottom, left }) => top >= view.top
    && bottom <= Math.min(view.bottom, innerHeight)
    && document.elementFromPoint(left + 1, (top + bottom) / 2)?.id === "draft";
  const rects = [...range.getClientRects()].filter((rect) => rect.width > 1 && isClear(rect));
  const apart = parseFloat(getComputedStyle(document.getElementById("draft")).lineHeight);
  return new Set(rects.map(({ top }) => Math.round((top - rects[0].top) / apart))).size;
}"""


def retype(page, old, new):
    select(page, old)
    page.keyboard.insert_text(new)


def test_a_learner_checks_gets_help_in_three_steps_and_sees_whether_a_change_worked(desk, site):
    button(desk, "Check my English").click()
    expect(desk.locator("#notes-checking")).to_have_text("Write something in your draft first.")
    write(desk, DRAFT)
    button(desk, "Check my English").click()
    expect(marked(desk)).to_have_text(["becuase", "informations", "i", "usefull"])
    expect(desk.get_by_text("This is a basic check.")).to_be_visible()
    desk.locator("#notes-toggle").click()
    expect(desk.locator(".pattern strong")).to_have_text(["Spelling: 2 times"])
    check(desk)

    card = desk.locator("#note")
    desk.get_by_role("button", name="school becuase it is").click()
    expect(card).to_contain_text("1 of 2 like this")
    for _ in range(2):
        expect(card).not_to_contain_text("“because”")
        button(desk, "More help").click()
    expect(card).to_contain_text("Try “because”")
    retype(desk, "becuase", "becouse")
    expect(card.locator(".note-quote")).to_have_text("becouse")
    retype(desk, "becouse", "because")
    expect(card).to_contain_text("No error found now")
    desk.reload()
    expect(marked(desk)).to_have_text(["informations", "i", "usefull"])
    assert not site.fake.requests and not desk.locator(".turn").count()


def test_after_get_feedback_the_notes_show_while_the_agents_work(desk, site):
    site.fake.answers |= {"stage": {"stage": "reflection"}, "assess": MARKING}
    working = site.fake.hold("assess")
    write(desk, DRAFT)
    button(desk, "Get feedback").click()
    desk.keyboard.press("3")
    expect(marked(desk)).to_have_count(4)
    button(desk, "Next note").click()
    working.release()
    expect_replies(desk)
    expect(desk.locator("#note")).to_contain_text("becuase")


@pytest.mark.parametrize(
    "device",
    [
        {"viewport": {"width": 1280, "height": 720}},
        {"viewport": {"width": 390, "height": 844}, "has_touch": True},
    ],
    ids=["1280", "390"],
)
def test_twelve_lines_of_the_draft_show_with_forty_notes_and_one_open(page, username, site):
    site.fake.answers |= {"stage": {"stage": "reflection"}, "assess": MARKING}
    join_a_class(site, username)
    button(page, "Skip for now").click()
    page.get_by_role("link", name="Tasks").click()
    page.get_by_role("link", name="A big city or a small town?").click()
    button(page, "Start writing").click()
    page.wait_for_load_state()
    show_draft(page)
    expect(page.locator("#draft-pane .class-note")).to_be_visible()
    write(page, "\n".join([PARAGRAPH] * 4))
    button(page, "Get feedback").click()
    page.keyboard.press("3")
    expect_replies(page)
    show_draft(page)
    for count in range(5, 40, 5):
        expect(marked(page)).to_have_count(count)
        page.locator("#notes-more").click()
    expect(marked(page)).to_have_count(40)
    button(page, "Next note").click()
    for _ in range(2):
        assert page.evaluate(LINES_IN_VIEW) >= 12
        button(page, "More help").click()
    assert page.evaluate(LINES_IN_VIEW) >= 12
    expect(marked(page, "current")).to_be_in_viewport(ratio=1)
    page.locator("#notes-toggle").click()
    assert page.evaluate(LINES_IN_VIEW) >= 12


def join_a_class(site, username):
    """A pupil's desk has one line more."""
    [user], id = (
        site.rows("SELECT id FROM accounts_user WHERE username = ?", username),
        uuid.uuid4().hex,
    )
    named, then = (
        {"name": "7b", "teacher_name": "Ms Ito", "code": id[:8], "is_open": 1},
        "2026-01-01 00:00",
    )
    insert(site, "tutor_schoolclass", id=id, teacher_id=user["id"], created_at=then, **named)
    insert(
        site,
        "tutor_membership",
        school_class_id=id,
        pupil_id=user["id"],
        name="Ana",
        made_here=1,
        joined_at=then,
    )


def show_draft(page):
    if (tab := page.get_by_role("tab", name="Draft")).is_visible():
        tab.click()
