"""From the task bank through an exam to the word bank."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import button, editor, expect_replies, send, write
from tests.support.site import wait_for


@checks("word_bank")
def test_a_learner_sits_an_exam_and_a_later_lesson_fills_the_word_bank(page, username, site):
    button(page, "Skip for now").click()
    page.get_by_role("link", name="Tasks").click()
    page.get_by_role("link", name="A town centre without cars").click()
    button(page, "Start as an exam").click()
    write(page, "The lecturer disagrees.")
    expect(page.locator("#word-count")).to_have_text("3 of 170 words")
    button(page, "Change target").click()
    page.get_by_label("Target", exact=True).fill("200")
    check(page)
    page.keyboard.press("Enter")
    expect(page.locator("#word-count")).to_have_text("3 of 200 words")
    send(page)
    expect(page.locator("#message-error")).to_contain_text("silent during an exam")

    site.rows("UPDATE tutor_exam SET due_at = datetime('now', '+10 minutes')")
    page.reload()
    expect(page.get_by_role("timer")).to_contain_text("9:")
    editor(page).fill("The lecturer disagrees with the reading.")
    site.rows("UPDATE tutor_exam SET due_at = datetime('now')")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#exam-state")).to_have_text("Time is up. Your text is saved.")
    check(page)
    page.get_by_role("link", name="Go on to feedback").click()
    expect(page.locator(".exam-done")).to_contain_text("You wrote 6 words")
    expect(page.locator("#word-count")).to_have_text("6 of 200 words")

    page.set_viewport_size({"width": 360, "height": 740})
    page.locator("#task-details > summary").click()
    expect(page.locator("#task-text")).to_be_visible()
    editor(page).press("Space")
    expect(page.locator("#task-text")).to_be_hidden()

    page.set_viewport_size({"width": 1280, "height": 800})
    site.fake.answers["stage"] = {"stage": "vocabulary"}
    site.fake.answers["vocab_fetch"] = {"words": ["reluctant"]}
    send(page, "What does reluctant mean?")
    expect_replies(page)
    site.fake.answers["stage"] = {"stage": "reflection"}
    write(page, "Shop owners are reluctant to change. The lecturer disagrees with them.")
    button(page, "Get feedback").click()
    button(page, "Skip and get feedback").click()
    expect_replies(page, 2)
    wait_for(lambda: site.rows("SELECT id FROM tutor_worduse"))
    page.goto("/words/")
    expect(page.get_by_text("Shop owners are reluctant to change.")).to_be_visible()
    expect(page.get_by_role("heading", name="reluctant")).to_be_visible()
    check(page)
