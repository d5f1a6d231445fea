"""From answers in the chat to a plan, and from feedback to the memory's page."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import ESSAY, button, expect_replies, send, write


@checks("memory")
def test_a_learner_plans_gets_feedback_and_erases_the_memory(desk, site):
    parts = {"claim": [1], "reasons": [], "evidence": [2], "other_side": []}
    site.fake.answers |= {"stage": {"stage": "ideas"}, "plan": parts}
    send(
        desk,
        "School should start later because teenagers need sleep. My friend <b>Lina</b> sleeps in "
        "class.",
    )
    expect(desk.locator("dd[data-part=reasons]")).to_have_text("because teenagers need sleep.")
    expect(desk.locator("dd[data-part=evidence]")).to_contain_text("<b>Lina</b>")
    expect(desk.locator("#plan-view")).to_be_visible()
    check(desk)

    button(desk, "Change the plan").click()
    desk.get_by_label("The other side").fill("Parents must drive to the office early.")
    desk.reload()  # what is typed is not lost
    button(desk, "Save the plan").click()
    expect(desk.locator("#plan-count")).to_contain_text("4 of 4")
    button(desk, "Clear the plan").click()
    button(desk, "Bring the plan back").click()
    expect(desk.locator("dd[data-part=other_side]")).to_contain_text("Parents must drive")

    site.fake.answers["reply"] = (
        "You have a clear view.\n\n**Next step:** Add one fact about sleep."
    )
    write(desk, ESSAY)
    button(desk, "Get feedback").click()
    button(desk, "Skip and get feedback").click()
    expect_replies(desk, 2)
    desk.goto("/")
    desk.get_by_role("link", name="Memory").click()
    expect(desk.get_by_text("Add one fact about sleep.")).to_be_visible()
    check(desk)
    button(desk, "Erase the memory").click()
    expect(desk.get_by_role("heading", name="Nothing yet")).to_be_visible()
