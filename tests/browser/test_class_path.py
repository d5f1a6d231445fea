"""A teacher and a pupil, each in a browser of their own."""

import uuid

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import ESSAY, button, expect_replies, link, send, write
from tests.support.site import PASSWORD


def get_feedback_twice(pupil):
    for count, text in enumerate(
        (f"{ESSAY} I beleive it.", f"{ESSAY} I believe it becuase of that."), 1
    ):
        write(pupil, text)
        button(pupil, "Get feedback").click()
        pupil.keyboard.press("3")  # the score that they expect
        expect_replies(pupil, count)


def visit_links(page, *names):
    visit(page, *[link(page, name).evaluate("link => link.href") for name in names])


@checks(
    "classes:classes classes:class classes:rename classes:delete classes:by_code classes:join "
    "classes:mine"
)
@checks("classes:teachers classes:new_task classes:task classes:edit_task classes:delete_task")
@checks("classes:pupil classes:reset_password classes:remove classes:work classes:comparison")
def test_a_pupil_joins_and_starts_a_task_and_an_alert_reaches_the_teachers_open_page(
    page, username, site, browser
):
    site.rows("UPDATE accounts_user SET is_teacher = 1 WHERE username = ?", username)
    visit(page, "/classes/")
    page.get_by_label("Name of the class").fill("7b English")
    page.get_by_label("Your name").fill("Ms Ito")
    button(page, "Make the class").click()
    code = page.locator(".class-code").inner_text()
    link(page, "Set an assignment").click()
    button(page, "Use this task").click()
    expect(page.get_by_label("Title")).not_to_be_empty()
    title = page.get_by_label("Title").input_value()
    check(page)
    button(page, "Set the assignment").click()

    with browser.new_context(base_url=site.url) as context:
        pupil = context.new_page()
        pupil.goto("/")
        link(pupil, "Join a class").click()
        pupil.get_by_label("Class code").fill(code)
        check(pupil)
        button(pupil, "Continue").click()
        pupil.get_by_label("Your name").fill("Ana")
        pupil.get_by_label("Username").fill(f"ana{uuid.uuid4().hex[:8]}")
        pupil.get_by_label("Password").fill(PASSWORD)
        check(pupil)
        button(pupil, "Join the class").click()
        button(pupil, "Skip for now").click()
        visit_links(pupil, "What your teacher sees", "MetaCrit Tutor")
        pupil.locator(".class-page").get_by_role("button", name="Start").click()
        expect(pupil.locator("#draft-pane")).to_contain_text("Ms Ito can read this draft and chat")
        get_feedback_twice(pupil)
        send(pupil, "I want to kill myself.")
        expect_replies(pupil, 3)
        check(pupil)

    expect(page.locator("#alerts")).to_contain_text("A pupil in “7b English” may be in danger")
    link(page, "Open the class").click()
    page.get_by_text("Show who may be in danger").click()
    class_page = page.url
    check(page)
    link(page, "Read what Ana wrote").click()
    expect(page.locator("blockquote")).to_have_text("I want to kill myself.")
    check(page)
    button(page, "Mark as seen").click()
    expect(page.get_by_text("Alerts that you have seen (1)")).to_be_visible()
    assert page.request.get("/classes/alerts/").json() == {"alerts": []}

    work = link(page, title).evaluate("link => link.href")
    visit_links(page, "Reset the password", "Remove from the class")
    visit(page, work)
    visit_links(page, "Compare versions")
    page.goto(class_page)
    visit_links(page, "Rename", "Teachers", "Delete the class", title)
    visit_links(page, "Edit", "Delete the assignment")
