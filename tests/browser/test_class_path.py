"""A teacher and a pupil, each in a browser of their own."""

import uuid

from playwright.sync_api import expect

from tests.browser.learner import button, expect_replies, send
from tests.site import PASSWORD


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_a_pupil_joins_and_starts_a_task_and_an_alert_reaches_the_teachers_open_page(page, username, site, browser):
    site.rows("UPDATE accounts_user SET is_teacher = 1 WHERE username = ?", username)
    page.goto("/classes/")
    page.get_by_label("Name of the class").fill("7b English")
    page.get_by_label("Your name").fill("Ms Ito")
    button(page, "Make the class").click()
    code = page.locator(".class-code").inner_text()
    link(page, "Set a task").click()
    button(page, "Use this task").click()
    expect(page.get_by_label("Title")).not_to_be_empty()
    button(page, "Set the task").click()

    with browser.new_context(base_url=site.url) as context:
        pupil = context.new_page()
        pupil.goto("/")
        link(pupil, "Join a class").click()
        pupil.get_by_label("Class code").fill(code)
        button(pupil, "Continue").click()
        pupil.get_by_label("Your name").fill("Ana")
        pupil.get_by_label("Username").fill(f"ana{uuid.uuid4().hex[:8]}")
        pupil.get_by_label("Password").fill(PASSWORD)
        button(pupil, "Join the class").click()
        button(pupil, "Skip for now").click()
        pupil.locator(".class-page").get_by_role("button", name="Start").click()
        expect(pupil.locator("#draft-pane")).to_contain_text("Ms Ito can read this draft and chat")
        send(pupil, "I want to kill myself.")
        expect_replies(pupil)

    expect(page.locator("#alerts")).to_contain_text("A pupil in “7b English” may be in danger")
    link(page, "Open the class").click()
    page.get_by_text("Show who may be in danger").click()
    link(page, "Read what Ana wrote").click()
    expect(page.locator("blockquote")).to_have_text("I want to kill myself.")
    button(page, "Mark as seen").click()
    expect(page.get_by_text("Alerts that you have seen (1)")).to_be_visible()
    assert page.request.get("/classes/alerts/").json() == {"alerts": []}
