"""A participant writes against the clock, and then waits for the next wave."""

from playwright.sync_api import expect

from tests.support.arms_kit import ablation
from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import button, link, make_researcher
from tests.support.participant_kit import open_on
from tests.support.waves_kit import course

TEXT = "Sport is good for us."


def arrive(page, heading):
    expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
    page.wait_for_load_state()  # a page does nothing until its script has run


@checks("survey:step survey:reminders survey:stop_reminders")
def test_the_clock_ends_a_test_and_the_next_page_says_when_to_come_back(page, site):
    page.clock.install()
    page.goto(open_on(site, course(arms=ablation()[-2:])))
    button(page, "Start").click()
    page.get_by_label("How old are you?").fill("24")
    button(page, "Go on").click()
    button(page, "I agree").click()
    arrive(page, "About you")
    for question in page.locator("fieldset").all():
        question.get_by_role("radio").first.check()
    button(page, "Go on").click()
    arrive(page, "Tell the tutor")
    page.get_by_role("textbox").fill("I am a nurse.")
    button(page, "Go on").click()
    arrive(page, "Before")
    button(page, "Start").click()
    expect(page.get_by_role("timer")).to_contain_text("Time left: 19:")
    check(page)
    page.get_by_label("Your text").fill(TEXT)
    page.clock.fast_forward("20:00")
    expect(page.get_by_text("The time is up")).to_be_visible()
    expect(page.get_by_label("Your text")).not_to_be_editable()
    button(page, "Go on").click()
    arrive(page, "Practice")
    expect(page.locator("#completion-code")).to_have_text("CODE1")
    assert site.rows("SELECT id FROM survey_trial WHERE final_draft = ?", TEXT)
    check(page)
    visit(page, "/study/reminders/", "/study/reminders/unknown/")


def test_a_researcher_adds_a_wave_with_dates(page, site, username):
    make_researcher(site, username)
    page.goto("/studies/new/")
    page.get_by_label("Title").fill("A month later")
    page.get_by_label("Between subjects").check()
    button(page, "Make the study").click()
    link(page, "Design").first.click()
    link(page, "Waves").click()
    page.locator("summary", has_text="Add a wave").click()
    page.get_by_label("Title").fill("Week 1")
    page.get_by_label("Give your opinion").check()
    page.get_by_label("It opens", exact=True).select_option("dates")
    page.get_by_label("the date when it opens").fill("2090-03-01T09:00")
    page.get_by_label("the date when it closes").fill("2090-03-08T17:00")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    button(page, "Save").click()
    expect(page.get_by_text("open from Wed 1 March 2090, 09:00 JST")).to_be_visible()
    page.locator("summary", has_text="Week 1").click()
    check(page)
