"""Saves are few, and no words are lost to a closed tab, a replaced draft or the end of an exam."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.learner import ESSAY, button, choose, editor, link, stored_draft, write
from tests.support.participant_kit import open_on, short_design
from tests.support.site import wait_for

SIXTEEN = "These sixteen words were all typed in time, while the school had no connection at all."


def stop_the_clock(page):
    page.clock.install(time=0)
    page.reload()
    page.clock.pause_at(3600)


def start_exam(page):
    page.goto("/tasks/")
    link(page, "A town centre without cars").click()
    page.get_by_label("Minutes, for an exam").fill("10")
    page.keyboard.press("Enter")
    expect(page.locator("#exam-clock")).to_be_visible()


@pytest.mark.parametrize("pause_ms", [600, 1200])
def test_a_minute_of_typing_takes_few_saves(desk, site, pause_ms):
    stop_the_clock(desk)
    saves, text = [], ESSAY[: 60_000 // pause_ms]
    desk.on("request", lambda request: request.url.endswith("/draft/") and saves.append(request))
    editor(desk).focus()
    for letter in text:
        desk.keyboard.type(letter)
        desk.clock.run_for(pause_ms)
        if saves:
            saves[-1].response()
    assert 4 <= len(saves) <= 10
    desk.clock.run_for(10_000)
    wait_for(lambda: stored_draft(site, desk)["draft"] == text)


def test_a_closed_tab_saves_its_last_words_even_while_a_save_is_unanswered(desk, site):
    stop_the_clock(desk)
    desk.evaluate("""() => {
        const real = fetch;
        window.fetch = (...request) => real(...request).then(() => new Promise(() => {}));
    }""")
    editor(desk).fill("One")
    editor(desk).blur()
    wait_for(lambda: stored_draft(site, desk)["draft"] == "One")
    editor(desk).fill("One two")
    other = desk.context.new_page()
    desk.close(run_before_unload=True)
    wait_for(lambda: stored_draft(site, desk)["draft"] == "One two")
    other.goto("/")
    button(other, "Sign out").click()  # it would ask if it took the tab's copy for unsaved text
    expect(button(other, "Sign out")).to_have_count(0)


def test_a_participants_closed_tab_saves_their_last_words(page, site):
    page.goto(open_on(site, short_design()))
    button(page, "Start").click()
    page.get_by_label("How old are you?").fill("24")
    button(page, "Go on").click()
    button(page, "I agree").click()
    expect(page.locator("fieldset")).to_have_count(2)
    for question in page.locator("fieldset").all():
        question.get_by_role("radio").first.check()
    button(page, "Go on").click()
    expect(page.get_by_role("textbox", name="About you")).to_be_visible()
    stop_the_clock(page)
    page.get_by_role("textbox", name="About you").fill("I closed the tab at once.")
    page.close(run_before_unload=True)
    wait_for(
        lambda: site.rows(
            "SELECT 1 FROM tutor_learnerprofile WHERE introduction = 'I closed the tab at once.'"
        )
    )


def test_a_replaced_draft_comes_back_by_key_and_by_button(desk, site):
    write(desk, ESSAY)
    for text in ("Second.", "Third."):
        choose(desk, "other.txt", text.encode())
        button(desk, "Replace my draft").click()
        expect(editor(desk)).to_have_value(text)
    for keys, text in [("z", "Second."), ("z", ESSAY), ("Shift+z", "Second."), ("y", "Third.")]:
        desk.keyboard.press(f"Control+{keys}")
        expect(editor(desk)).to_have_value(text)
    editor(desk).fill("Third, and more.")
    desk.reload()
    for text in ("Second.", ESSAY, "Third, and more.", "Second."):
        button(desk, "Bring back replaced text").click()
        expect(editor(desk)).to_have_value(text)
    editor(desk).blur()
    wait_for(lambda: stored_draft(site, desk)["draft"] == "Second.")


@pytest.mark.parametrize("tab_stays", [True, False])
def test_words_typed_offline_before_an_exam_ends_count_as_received_late(
    page, username, site, tab_stays
):
    page.clock.install()
    start_exam(page)
    url = page.url
    write(page, "These")
    page.context.set_offline(True)
    editor(page).fill(SIXTEEN)
    site.rows("UPDATE tutor_exam SET due_at = datetime('now', '-1 minute')")
    page.clock.set_system_time(2**32)  # the device slept
    expect(page.locator("#exam-state")).to_contain_text("We cannot save your text yet")
    if not tab_stays:
        page.goto("about:blank")
    page.context.set_offline(False)
    if tab_stays:
        expect(page.locator("#exam-state")).to_contain_text(
            "Your text is saved. Your last words count"
        )
    page.goto(url)
    expect(page.locator(".exam-done")).to_contain_text(
        "You wrote 16 words. Your last words were received late"
    )
    write(page, "Written afterwards.")
    page.reload()
    expect(page.get_by_label("Your text at the end of the exam")).to_have_text(SIXTEEN)


def test_enter_in_the_minutes_starts_a_clock_that_runs_on_my_writing(page, username):
    page.clock.install()
    start_exam(page)
    with page.expect_response("**/exam/"):
        page.clock.set_system_time(2**32)  # a device whose date is put right loses no time
    expect(page.locator("#exam-clock")).to_be_visible()
    link(page, "My writing").click()
    expect(page.get_by_role("timer")).to_contain_text("Exam · 9:")
    page.clock.fast_forward("05:00")
    expect(page.get_by_role("timer")).to_contain_text("Exam · 4:")
