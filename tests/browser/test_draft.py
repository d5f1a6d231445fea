"""The editor saves by itself, and loses nothing."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.learner import ESSAY, button, editor, second_tab, stored_draft, write
from tutor.pipeline.terms import MAX_DRAFT_CHARS


def status(page):
    return page.locator("#save-status")


def write_offline(page, text):
    page.route("**/api/**", lambda route: route.abort())
    editor(page).fill(text)
    expect(status(page)).to_have_text("Saved on this device only")


def test_the_draft_and_its_task_are_saved_as_written(desk, site):
    written = {
        "draft": "\nDear Sam – it's <b>me</b> 你好 😀\n",
        "task": "Write to a friend.",
        "rubric": "email",
    }
    desk.locator("#task-details > summary").click()
    desk.get_by_label("Type of task").select_option("email")
    desk.get_by_label("What does the task ask").fill(written["task"])
    write(desk, written["draft"])
    assert stored_draft(site, desk) == written
    assert desk.evaluate("localStorage.length") == 0
    desk.reload()
    expect(editor(desk)).to_have_value(written["draft"])
    expect(desk.get_by_label("Type of task")).to_have_value("email")
    expect(desk.locator("#word-count")).to_have_text("5 words")


def test_a_draft_written_offline_is_saved_when_the_connection_returns(desk, site):
    write_offline(desk, ESSAY)
    desk.unroute_all()
    expect(status(desk)).to_have_text("Saved")
    assert stored_draft(site, desk)["draft"] == ESSAY


def test_a_draft_written_offline_outlives_its_tab(desk, site):
    write_offline(desk, ESSAY)
    later, url = desk.context.new_page(), desk.url
    desk.goto("about:blank")
    later.goto(url)
    expect(editor(later)).to_have_value(ESSAY)
    expect(status(later)).to_have_text("Saved")
    assert stored_draft(site, later)["draft"] == ESSAY


@pytest.mark.parametrize(
    ("choice", "kept"), [("Keep this version", "Second"), ("Use the other version", "First")]
)
def test_two_tabs_never_overwrite_each_other_silently(desk, site, choice, kept):
    other = second_tab(desk)
    write_offline(other, "Second")
    write(desk, "First")
    other.unroute_all()
    expect(other.locator("#conflict")).to_be_visible()
    other.reload()
    expect(other.locator("#other-draft")).to_have_text("First")
    expect(editor(other)).to_have_value("Second")
    assert stored_draft(site, desk)["draft"] == "First"
    button(other, choice).click()
    expect(status(other)).to_have_text("Saved")
    expect(editor(other)).to_have_value(kept)
    assert stored_draft(site, desk)["draft"] == kept


def test_a_tab_without_changes_follows_the_other(desk):
    write(second_tab(desk), ESSAY)
    desk.evaluate("dispatchEvent(new Event('focus'))")
    expect(editor(desk)).to_have_value(ESSAY)


def test_a_save_whose_answer_was_lost_is_no_conflict(desk, site):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    desk.route("**/draft/", lose_the_answer, times=1)
    editor(desk).fill("One")
    expect(status(desk)).to_have_text("Saved on this device only")
    write(desk, "One two")
    assert stored_draft(site, desk)["draft"] == "One two"


def test_an_over_long_draft_is_not_cut(desk):
    too_long = "word " * (MAX_DRAFT_CHARS // 5 + 1)
    editor(desk).fill(too_long)
    expect(desk.locator("#draft-error")).to_contain_text("the limit is 50,000")
    desk.reload()
    expect(editor(desk)).to_have_value(too_long)
