"""The learner's main path in Firefox."""

from tests.browser.conftest import program
from tests.support.browser.firefox import firefox
from tests.support.browser.learner import ESSAY, MARKING, REPLY_END
from tests.support.site import PASSWORD, wait_for


def get_feedback(page, replies):
    page.click("button", "Get feedback")
    page.click("button", "Skip and get feedback")
    page.find(f".turn[data-status=done]:nth-child({replies} of .turn) .reply", REPLY_END)


def test_a_learner_signs_up_writes_gets_feedback_revises_and_compares(site, tmp_path):
    site.fake.answers["assess"] = MARKING
    with firefox(program("firefox-esr", "firefox"), tmp_path) as page:
        page.goto(f"{site.url}/accounts/signup/")
        page.type("[name=username]", "uses-firefox")
        page.type("[name=password1]", f"{PASSWORD}\n")
        page.click("button", "Skip for now")
        page.click("button", "New conversation")
        page.type("#draft", ESSAY)
        get_feedback(page, 1)
        page.find(".score", "3")
        page.find("#marks", MARKING["evidence"][0]["quote"])
        page.click("#note-next")
        page.find("#note")

        page.type("#draft", " Sleep matters.")
        get_feedback(page, 2)
        page.click("a", "Compare versions")
        page.find("main ins", "Sleep matters.")

        page.click("a", "My writing")
        page.click("main h2 a")
        page.type("#draft", " The end.")
        page.close_tab()
        last = f"{ESSAY} Sleep matters. The end."
        wait_for(lambda: site.rows("SELECT 1 FROM tutor_conversation WHERE draft = ?", last))
    assert not page.faults
