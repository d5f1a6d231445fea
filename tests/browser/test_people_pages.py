"""An operator makes a teacher, and a teacher makes a class's accounts from a list."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import button, link

LIST = "Class 7b\nSurname;Forename;Born;ID\nGarcía;Ana;2012;101\n王;伟;2012;102\n王;伟;2013;103\n"


@checks("classes:site_teachers classes:class_list classes:new_sign_ins")
def test_a_list_becomes_a_sheet_that_prints_only_the_slips(page, username, site):
    site.rows("UPDATE accounts_user SET is_staff = 1, is_teacher = 1 WHERE username = ?", username)
    page.goto("/status/")
    link(page, "Teachers").click()
    page.get_by_label("Username").fill(f"new-{username}")
    button(page, "Make the teacher").click()
    expect(page.locator(".class-link")).to_contain_text("/accounts/password/reset/key/")
    check(page)

    page.goto("/classes/")
    page.get_by_label("Name of the class").fill("7b English")
    page.get_by_label("Your name").fill("Ms Ito")
    button(page, "Make the class").click()
    link(page, "Add pupils from a list").click()
    list_page = page.url
    file = {"name": "7b.csv", "mimeType": "text/csv", "buffer": LIST.encode()}
    page.get_by_label("Or choose a file").set_input_files(file)
    button(page, "Show a preview").click()
    expect(page.get_by_role("heading", name="3 new pupils")).to_be_visible()
    check(page)
    page.get_by_label("Ana García").uncheck()
    button(page, "Make the accounts").click()
    expect(page.locator(".slips h2")).to_have_text(["王 伟 102", "王 伟 103"])

    page.goto(list_page)
    check(page)
    button(page, "Make a new sheet").click()
    expect(page.locator(".slips li")).to_have_count(2)
    check(page)
    page.emulate_media(media="print")
    expect(button(page, "Print")).to_be_hidden()
    expect(page.locator(".slips")).to_be_visible()
