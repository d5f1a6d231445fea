"""A newcomer goes from the planning page to a dashboard, a transcript and a scored draft."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import button, make_researcher


@checks("survey:planning survey:results survey:transcripts survey:rate_drafts")
@checks("survey:preregistration")
def test_a_demonstration_study_can_be_read_and_rated_on_any_screen(page, site, username):
    make_researcher(site, username)
    page.set_default_timeout(90_000)
    page.goto("/planning/")
    check(page)
    button(page, "Make a demonstration study").click()
    expect(page.get_by_role("heading", name="The primary contrast")).to_be_visible()
    page.wait_for_load_state()
    assert (
        page.locator(".chart img").evaluate_all("all => all.map(img => img.naturalWidth > 0)")
        == [True] * 6
    )
    check(page)

    page.get_by_role("link", name="Read the preregistration").click()
    expect(page.get_by_text("This plan was frozen on")).to_be_visible()
    check(page)

    page.get_by_role("link", name="Transcripts").click()
    page.get_by_label("Words").fill("grammar")
    button(page, "Search").click()
    expect(page.locator("mark").first).to_have_text("grammar")
    check(page)

    page.get_by_role("link", name="Rate drafts").click()
    page.get_by_role("radio", name="3 Mostly clear").check()
    check(page)
    button(page, "Save and go on").click()
    expect(page.get_by_text("You have scored 1 of")).to_be_visible()
