"""A researcher invites a class, its teacher accepts, and a pupil takes part and withdraws."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import button, expect_replies, link, send, write
from tests.support.site import PASSWORD


def open_a_study_for_classes(page):
    """The link for teachers."""
    page.goto("/studies/new/")
    page.get_by_label("Title").fill("Writing with a tutor")
    page.locator("main button.primary").click()
    study = page.url.split("design/")[0]
    for section, tick in (("assignment", "Let teachers bring"), ("consent", "Let younger people")):
        page.goto(f"{study}design/{section}/")
        page.get_by_label(tick).check()
        button(page, "Save").click()
        expect(page.get_by_text("Saved.")).to_be_visible()
    page.goto(f"{study}status/open/")
    page.locator("main button.primary").click()
    page.goto(f"{study}classes/")
    button(page, "Make a link for teachers").click()
    expect(page.locator("#class-link")).to_be_visible()
    check(page)
    return page.locator("#class-link").inner_text()


@checks("survey:classes survey:class_invitation survey:class_study")
@checks("survey:my_study survey:pupil_questions survey:leave_class_study")
def test_a_pupil_takes_part_through_their_class_and_withdraws(page, username, site):
    roles = "UPDATE accounts_user SET is_researcher = 1, is_teacher = 1 WHERE username = ?"
    site.rows(roles, username)
    invitation = open_a_study_for_classes(page)
    page.goto("/classes/")
    page.get_by_label("Name of the class").fill("9a English")
    page.get_by_label("Your name").fill("Ms Ito")
    button(page, "Make the class").click()
    page.goto(invitation)
    check(page)
    page.get_by_label("Your class").select_option(label="9a English")
    page.get_by_label("I have read this page").check()
    button(page, "Let the study invite this class").click()
    expect(button(page, "Take the class out")).to_be_visible()
    check(page)

    [row] = site.rows("SELECT code FROM tutor_schoolclass WHERE name = '9a English'")
    page.context.clear_cookies()
    page.goto(f"/class/{row['code']}/")
    page.locator("[name=name]").fill("Ana")
    page.locator("[name=username]").fill(f"ana-{username}")
    page.locator("[name=password]").fill(PASSWORD)
    page.locator("[name=password]").press("Enter")
    button(page, "Skip for now").click()
    page.goto("/")
    link(page, "Read the invitation").click()
    page.get_by_label("How old are you?").fill("15")
    button(page, "I agree").click()
    page.get_by_label("Full name of the parent").fill("Rosa Diaz")
    check(page)
    page.get_by_label("I am the parent or guardian").check()
    button(page, "I agree").click()
    expect(page.get_by_role("heading", name="About you")).to_be_visible()
    for question in page.locator("fieldset.question").all():
        question.locator("label").first.click()
    expect(page.locator("#step-status")).to_have_text("Saved")
    check(page)
    button(page, "Go on").click()
    link(page, "Go to my writing").click()

    page.get_by_role("button", name="Start").click()
    write(page, "Phones should stay at home.")
    send(page, "What is a thesis?")
    expect_replies(page)
    button(page, "Hand in").click()
    button(page, "Hand in now").click()
    expect(page.locator("#hand-in-receipt")).not_to_be_empty()
    copies = "SELECT id FROM survey_trial WHERE final_draft = 'Phones should stay at home.'"
    assert len(site.rows(copies)) == 1

    page.goto("/")
    link(page, "About the study").click()
    link(page, "Leave the study").click()
    check(page)
    button(page, "Leave and delete their copy").click()
    expect(page.get_by_text("You have left this study.")).to_be_visible()
    assert not site.rows(copies)
