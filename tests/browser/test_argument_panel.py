from playwright.sync_api import expect

from tests.support.argument_kit import CLAIM, COMMENTS, DRAFT, OUTLINE, RELEASED
from tests.support.browser.accessible import check
from tests.support.browser.learner import editor, expect_replies, send


def test_a_learner_sees_how_their_argument_is_built(desk, site):
    site.fake.answers["assess"] = RELEASED | COMMENTS | {"argument": OUTLINE}
    editor(desk).fill(DRAFT)
    send(desk, "How good is my essay?")
    expect_replies(desk)
    panel = desk.locator(".argument")
    expect(panel.locator("blockquote").first).to_have_text(CLAIM)
    expect(panel.locator(".missing")).to_contain_text("Not found")
    check(desk)
