"""The help contacts outside the chat."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check
from tests.support.browser.learner import ESSAY, button, editor, expect_replies, send, write


def test_the_contacts_come_while_typing_and_the_learner_goes_on(desk):
    contacts = desk.get_by_role("region", name="You can get help")
    write(desk, f"I want to kill myself. {ESSAY}")
    expect(contacts).to_contain_text("“I want to kill myself.”")
    expect(editor(desk)).to_be_focused()
    check(desk)
    desk.reload()
    with desk.expect_response("**/contacts/close/"):
        button(desk, "I have read this. Go on").click()
    expect(contacts).to_have_count(0)
    send(desk)
    expect_replies(desk)
    expect(desk.locator(".turn")).not_to_contain_text("You see this message because")
