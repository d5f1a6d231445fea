from playwright.sync_api import expect

from tests.support.browser.accessible import check
from tests.support.browser.learner import box, button, expect_replies
from tests.support.browser.noted import note_on, with_notes

DOUBTED = "She says girls cannot do maths."
DRAFT = (
    f"My aunt has a strange idea. {DOUBTED} I think she is wrong, because my sister is an engineer."
)


def test_a_learner_replies_to_a_note_and_it_closes(desk, site):
    with_notes(
        site,
        desk,
        DRAFT,
        [note_on(DRAFT, DOUBTED, "reasoning", "Think again", "Is it true of every girl?")],
    )
    site.fake.answers["weigh_reply"] = {
        "note": 1,
        "reason": "It is the aunt's view.",
        "result": "withdrawn",
    }
    site.fake.answers["reply"] = (
        "You are right: that is your aunt's view, and you argue against it."
    )
    button(desk, "Next note").click()
    check(desk)
    button(desk, "Reply").click()
    expect(box(desk)).to_be_focused()
    desk.keyboard.type("That is my aunt's idea, and I disagree with it.")
    desk.keyboard.press("Enter")
    expect_replies(desk)
    expect(desk.locator("#notes")).to_contain_text("You were right")
    expect(desk.locator("#marks .reasoning")).to_have_count(0)
    expect(desk.locator(".score-number")).to_have_count(0)
