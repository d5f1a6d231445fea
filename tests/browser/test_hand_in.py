"""Get feedback, estimates, and the comparison."""

from playwright.sync_api import expect

from tests.browser.learner import ESSAY, MARKING, box, button, expect_replies, send, write


def test_a_learner_estimates_hands_in_revises_and_compares(desk, site):
    site.fake.answers |= {"stage": {"stage": "reflection"}, "assess": MARKING}
    button(desk, "Get feedback").click()
    expect(desk.get_by_text("Write something in your draft first.")).to_be_visible()
    write(desk, ESSAY + " I beleive it,dont you?")
    box(desk).fill("A question for later")
    button(desk, "Get feedback").press("Enter")
    expect(desk.get_by_role("dialog")).to_contain_text("Easy to follow, with good support")
    desk.keyboard.press("4")
    expect(desk.locator(".own-score")).to_contain_text("You estimated 4. That is 1 point above the score.")
    expect(box(desk)).to_have_value("A question for later")
    expect(desk.get_by_role("link", name="Version 1")).to_be_visible()

    write(desk, ESSAY.replace("all students will get the best", "many students may get better") + " I believe it.")
    scoring = site.fake.hold("assess")
    send(desk)
    expect(desk.get_by_role("group", name="Estimate your score")).to_be_visible()
    desk.get_by_role("group", name="Estimate your score").get_by_role("button", name="3 Mostly clear").click()
    expect(desk.locator(".turn").last).to_contain_text("You estimated 3.")
    scoring.release()
    expect(desk.locator(".own-score").last).to_contain_text("the same as the score")

    desk.set_viewport_size({"width": 375, "height": 700})
    desk.get_by_role("tab", name="Draft").click()
    button(desk, "Get feedback").click()  # its score is known, so there is nothing to estimate
    expect(desk.get_by_role("tab", name="Tutor")).to_have_attribute("aria-selected", "true")
    expect_replies(desk, 3)
    desk.get_by_role("tab", name="Draft").click()
    desk.get_by_role("link", name="Compare 2 versions").click()
    expect(desk.locator(".changed-text ins").first).to_contain_text("many")
