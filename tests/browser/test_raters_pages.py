from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import ESSAY, button, link, make_researcher
from tests.support.site import PASSWORD

STUDY = """
from accounts.models import User
from survey.models import Trial
from tests.support.raters_kit import study_with_drafts
from tests.support.rubric_kit import ROWS, table_of
from tutor.models.rubric import store_rubric
owner = User.objects.get(username={username!r})
study = study_with_drafts(owner, people=1)
Trial.objects.filter(participant__study=study).update(final_draft={essay!r})
header = ["Criterion", "Excellent (10)", "Good (7-9)", "Fair (4)", "Weak (1)"]
store_rubric(owner, table_of([header, *ROWS]))
"""


@checks("survey:raters survey:rater_invitation survey:my_rating survey:rate survey:rating_practice")
def test_an_invited_rater_practises_and_rates_by_keyboard(page, site, username):
    make_researcher(site, username)
    site.manage("shell", "-c", STUDY.format(username=username, essay=ESSAY))
    name = site.rows("SELECT name FROM survey_study ORDER BY id")[-1]["name"]
    page.goto(f"/studies/{name}/raters/")
    button(page, "Invite a rater").click()
    page.get_by_label("Raters’ rubric").select_option(label="Essay")
    page.get_by_label("Drafts in the practice round").fill("1")
    button(page, "Start the rating").click()
    invitation = page.locator(".rater-link").inner_text()
    researchers_cookies = page.context.cookies()

    page.context.clear_cookies()
    page.goto(invitation)
    check(page)
    page.get_by_label("Username").fill(f"rater{username}")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Become a rater").click()
    check(page)
    link(page, "Rate texts").click()
    check(page)
    page.keyboard.type("108")
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
    chosen = page.locator(":checked").evaluate_all("all => all.map(radio => radio.value)")
    assert chosen == ["10", "8"]
    page.keyboard.type("4\n")
    expect(page.get_by_role("row", name="Total")).to_contain_text("22")
    check(page)
    link(page, "Go on to the rating").click()
    page.wait_for_load_state()
    page.keyboard.type("479\n")
    expect(page.get_by_text("You have rated 1 text.")).to_be_visible()

    page.context.add_cookies(researchers_cookies)
    page.goto(f"/studies/{name}/raters/")
    expect(page.locator(".facts")).to_contain_text("1 of 3")
    check(page)
