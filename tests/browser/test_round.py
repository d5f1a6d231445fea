"""A full round: a task, a draft, feedback, a revision and the comparison.

With a mouse, a finger, and keys alone.
"""

import pytest
from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import (
    ESSAY,
    MARKING,
    REPLY_END,
    box,
    button,
    editor,
    expect_replies,
    link,
    send,
    write,
)

DRAFT, MENDED = f"{ESSAY} I beleive", "believe"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
MOST_TABS = 60

# The editor and the message box draw the ring on their frames.
FOCUS_SHOWS = """() => {
  const node = document.activeElement;
  const ring = node.closest("textarea")?.closest(".editor, .composer-box") ?? node;
  const [style, place] = [getComputedStyle(ring), ring.getBoundingClientRect()];
  const inView = place.width > 1 && place.bottom > 0 && place.top < innerHeight;
  return node !== document.body && inView
    && style.outlineStyle !== "none" && parseFloat(style.outlineWidth) > 0;
}"""


class Mouse:
    def __init__(self, page):
        self.page = page

    def press(self, control):
        control.click()

    def press_at(self, x, y):
        self.page.mouse.click(x, y)

    def follow(self, control):
        with self.page.expect_navigation():
            self.press(control)

    def show(self, name):
        tab = self.page.get_by_role("tab", name=name)
        if tab.is_visible():
            self.press(tab)

    def write(self, text):
        self.press(editor(self.page))
        self.page.keyboard.insert_text(text)

    def open_last_note(self):
        mark = self.page.locator("#marks mark").last
        mark.evaluate("node => node.scrollIntoView({block: 'center'})")
        place = mark.bounding_box()
        self.press_at(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)

    def expect_focus(self):
        pass


class Finger(Mouse):
    def press(self, control):
        control.tap()

    def press_at(self, x, y):
        self.page.touchscreen.tap(x, y)


class Keys(Mouse):
    def reach(self, control):
        expect(control).to_be_visible()
        for _ in range(MOST_TABS):
            if control.evaluate("node => node === document.activeElement"):
                return
            behind = control.evaluate(
                "node => document.activeElement.compareDocumentPosition(node) & 2"
            )
            self.page.keyboard.press("Shift+Tab" if behind else "Tab")
            self.expect_focus()
        pytest.fail(f"Tab does not reach {control}")

    def press(self, control):
        self.reach(control)
        self.page.keyboard.press("Space")
        self.expect_focus()

    def follow(self, control):
        self.reach(control)
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def write(self, text):
        self.reach(editor(self.page))
        self.page.keyboard.insert_text(text)

    def open_last_note(self):
        self.press(button(self.page, "Previous note"))

    def expect_focus(self):
        assert self.page.evaluate(FOCUS_SHOWS), self.page.evaluate(
            "document.activeElement.cloneNode().outerHTML"
        )


def get_feedback(page, hand, estimate, look):
    hand.press(button(page, "Get feedback"))
    look(page)
    hand.press(page.get_by_role("dialog").get_by_role("button", name=estimate))


def do_a_round(page, site, hand, look=lambda page: None):
    site.fake.answers |= {"stage": {"stage": "reflection"}, "assess": MARKING}
    hand.follow(button(page, "Skip for now"))
    hand.follow(page.get_by_role("link", name="Tasks"))
    look(page)
    hand.follow(link(page, "A big city or a small town?"))
    look(page)
    hand.follow(button(page, "Start writing"))
    hand.show("Draft")
    hand.write(DRAFT)

    get_feedback(page, hand, "4 Easy to follow", look)
    expect(page.locator(".reply")).to_contain_text(REPLY_END)
    expect(page.locator(".own-score")).to_contain_text(
        "You estimated 4. That is 1 point above the score."
    )
    expect(page.locator(".score-number")).to_be_visible()
    hand.show("Draft")
    expect(page.locator("#marks .evidence")).to_have_text(MARKING["evidence"][0]["quote"])
    hand.expect_focus()

    hand.open_last_note()
    note = page.get_by_role("article", name="Spelling")
    expect(note).to_contain_text("beleive")
    expect(note).not_to_contain_text(MENDED)
    hand.press(button(page, "More help"))
    expect(note.locator(".note-help p")).to_have_count(1)
    hand.press(button(page, "Go to the words"))
    for _ in "beleive":
        page.keyboard.press("Backspace")
    page.keyboard.type(f"{MENDED} it.")
    expect(note).to_contain_text("No error found now")

    site.fake.answers["assess"] = MARKING | {"score": 4}
    get_feedback(page, hand, "4 Easy to follow", lambda page: None)
    expect_replies(page, 2)
    expect(page.locator(".own-score").last).to_contain_text("the same as the score")
    expect(note).to_be_hidden()
    hand.expect_focus()
    hand.show("Draft")
    hand.follow(link(page, "Compare versions"))
    expect(page.locator(".changed-text del")).to_contain_text("beleive")
    expect(page.locator(".changed-text ins")).to_contain_text(MENDED)
    expect(page.locator(".facts")).to_contain_text("3, then 4")
    expect(page.locator(".note-group", has_text="Dealt with")).to_contain_text("beleive")
    look(page)


@checks("tasks task versions progress")
def test_a_full_round_on_a_desktop(page, username, site):
    do_a_round(page, site, Mouse(page), look=check)
    visit(page, "/progress/")
    expect(page.get_by_role("heading", name="How well you judge your own work")).to_be_visible()


@pytest.mark.parametrize("device", [PHONE], ids=["360"])
def test_a_full_round_on_a_phone(page, username, site):
    hand = Finger(page)
    do_a_round(page, site, hand)
    hand.follow(link(page, "Back to my draft"))
    hand.show("Draft")
    expect(link(page, "Compare versions")).to_be_visible()
    assert page.locator("#editor").bounding_box()["height"] > PHONE["viewport"]["height"] / 2
    expect(link(page, "My writing")).to_be_hidden()
    hand.press(button(page, "Menu"))
    hand.follow(link(page, "My writing"))
    expect(link(page, "A big city or a small town?")).to_be_visible()


def test_a_full_round_by_keyboard_alone(page, username, site):
    do_a_round(page, site, Keys(page))


def test_a_learner_estimates_with_a_number_key_or_while_waiting_but_not_once_the_score_is_known(
    desk, site
):
    site.fake.answers |= {"stage": {"stage": "reflection"}, "assess": MARKING}
    button(desk, "Get feedback").click()
    expect(desk.get_by_text("Write something in your draft first.")).to_be_visible()
    write(desk, ESSAY)
    box(desk).fill("A question for later")
    button(desk, "Get feedback").press("Enter")
    expect(desk.get_by_role("dialog")).to_be_visible()
    desk.keyboard.press("4")
    expect(desk.locator(".own-score")).to_contain_text("You estimated 4.")
    expect(box(desk)).to_have_value("A question for later")
    expect_replies(desk)

    write(desk, DRAFT)
    scoring = site.fake.hold("assess")
    send(desk)
    invitation = desk.get_by_role("group", name="Estimate your score")
    expect(invitation).to_be_visible()
    check(desk)
    invitation.get_by_role("button", name="3 Mostly clear").click()
    expect(desk.locator(".turn").last).to_contain_text("You estimated 3.")
    with desk.expect_response("**/versions/") as asked:  # the page learns which text has its score
        scoring.release()
    asked.value.finished()
    expect(desk.locator(".own-score").last).to_contain_text("the same as the score")

    expect_replies(desk, 2)
    button(desk, "Get feedback").click()
    expect_replies(desk, 3)
    expect(link(desk, "Compare versions")).to_be_visible()
