"""A researcher makes an arm, rewords a prompt, and tries a draft in every arm."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import ESSAY, button, link, make_researcher


@checks("survey:arm_prompts survey:arm_prompt survey:playground")
def test_an_arm_is_designed_and_tried_in_the_playground(page, site, username):
    make_researcher(site, username)
    page.goto("/studies/new/")
    page.get_by_label("Title").fill("Which agent matters")
    button(page, "Make the study").click()
    link(page, "Design").first.click()
    link(page, "Arms").click()
    new = page.locator("details.item").last
    new.locator("summary").click()
    new.get_by_label("Name").fill("No monitor")
    new.get_by_label("monitor:").check()
    button(page, "Save").click()
    expect(page.get_by_role("row", name="Runs monitor")).to_contain_text("nonoyesno")
    page.locator("summary", has_text="No monitor").click()
    check(page)
    link(page, "Read or edit the prompts of No monitor").click()
    check(page)
    page.get_by_role("link", name="rule", exact=True).click()
    wording = page.get_by_label("Wording")
    wording.fill(wording.input_value().replace("170", "60"))
    button(page, "Save").click()
    expect(page.locator("ins")).to_have_text("60")
    check(page)
    link(page, "Playground").click()
    page.get_by_label("Draft").fill(ESSAY)
    button(page, "Run all arms").click()
    expect(page.get_by_role("heading", name="Steps")).to_have_count(4)
    expect(page.locator(".side-by-side .reply")).to_have_count(4)
    page.locator("summary", has_text="control").last.click()
    check(page)
