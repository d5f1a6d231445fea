"""A teacher sets an assignment, and a pupil hands it in."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import ESSAY, button, editor, expect_replies, link, write
from tests.support.site import PASSWORD


@pytest.fixture
def device():
    return {"viewport": {"width": 1280, "height": 800}, "timezone_id": "Europe/Madrid"}


def visit_links(page, *names):
    visit(page, *[link(page, name).evaluate("link => link.href") for name in names])


def set_assignment(page, title, **fields):
    link(page, "Set an assignment").click()
    for label, value in {
        "Title": title,
        "Instructions": "Should school start later?",
        **fields,
    }.items():
        page.get_by_label(label, exact=True).fill(value)


def join(pupil, code):
    pupil.goto(f"/class/{code}/")
    pupil.get_by_label("Your name").fill("Ana")
    pupil.get_by_label("Username").fill(f"ana{uuid.uuid4().hex[:8]}")
    pupil.get_by_label("Password").fill(PASSWORD)
    button(pupil, "Join the class").click()
    button(pupil, "Skip for now").click()


@checks("classes:assignment classes:extension classes:revision classes:copy_task")
@checks("classes:load_task classes:copy_class classes:time_zone")
def test_an_assignment_and_an_exam_are_set_and_handed_in(page, username, site, browser):
    site.rows("UPDATE accounts_user SET is_teacher = 1 WHERE username = ?", username)
    page.goto("/classes/")
    page.get_by_label("Name of the class").fill("7b English")
    page.get_by_label("Your name").fill("Ms Ito")
    button(page, "Make the class").click()
    code, class_page = page.locator(".class-code").inner_text(), page.url
    set_assignment(page, "Test", **{"Minutes, if it is a timed exam": "40"})
    button(page, "Set the assignment").click()
    page.goto(class_page)
    rules = {"Due": "2099-07-01T17:00", "Fewest words": "100", "Rounds of feedback": "2"}
    set_assignment(page, "Sleep", **rules)
    page.get_by_text("Source text 1").click()
    page.get_by_label("Text of source 1").fill("Teenagers need nine hours of sleep.")
    page.get_by_label("The tutor’s scores").select_option("Do not show them")
    button(page, "Set the assignment").click()

    with browser.new_context(base_url=site.url) as context:
        pupil = context.new_page()
        join(pupil, code)
        expect(pupil.locator(".class-page")).to_contain_text("Due Wed 1 July 2099, 17:00 CEST")
        button(pupil, "Start Sleep").click()
        expect(pupil.locator("#task-text")).to_contain_text("nine hours of sleep")
        write(pupil, ESSAY)
        button(pupil, "Get feedback").click()
        expect_replies(pupil)
        expect(pupil.locator("#assignment-state")).to_contain_text("1 of 2 rounds left")

        pupil.route("**/draft/", lambda route: route.abort())  # the last words are never saved
        editor(pupil).fill(f"{ESSAY} The end.")
        button(pupil, "Hand in").click()
        expect(pupil.get_by_role("dialog")).to_contain_text("asked for at least 100 words")
        button(pupil, "Hand in now").dblclick()
        receipt = pupil.locator(".receipt").inner_text()
        check(pupil)
        pupil.keyboard.press("Escape")
        pupil.unroute("**/draft/")
        expect(pupil.locator("#save-status")).to_have_text("Saved")
        visit_links(pupil, "Rules and receipt")

        pupil.goto("/")
        pupil.get_by_role("button", name="Start the clock: 40 minutes").click()
        editor(pupil).fill("My exam answer.")
        pupil.once("dialog", lambda dialog: dialog.accept())
        button(pupil, "Finish and hand in").click()
        link(pupil, "Rules and receipt").click()
        expect(pupil.locator("#handed-in")).to_contain_text("My exam answer.")

    page.reload()
    task_page = page.url
    visit_links(page, "Give more time for Ana", "Copy to a class")
    page.goto(task_page)
    link(page, "Ana").click()
    expect(page.locator("details", has_text=receipt)).to_contain_text("The end.")
    visit_links(page, "Ask for a revision")
    page.goto(class_page)
    visit_links(page, "Copy it without its pupils", "Time zone: Europe/Madrid")
    visit(page, f"{class_page}tasks/load/")
