"""A participant on a phone, from the link to the completion code."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import ESSAY, REPLY_END, button, editor, expect_replies, send
from tests.support.participant_kit import open_on, short_design

PHONE = {"width": 375, "height": 700}


def arrive(page, heading):
    expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
    page.wait_for_load_state()  # a tab does nothing until its script has run


def inspect(page, heading):
    arrive(page, heading)
    check(page)
    page.set_viewport_size(PHONE)


def answer(page, choice):
    for question in page.locator("fieldset").all():
        question.get_by_role("radio").nth(choice).check()


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+V")


def work_with_a_tutor(page, look):
    look(page, "Your first draft")
    page.get_by_label("Your text").focus()
    paste(page, ESSAY)
    button(page, "Go on").click()
    look(page, "Tutor ")
    expect(editor(page)).to_have_value(ESSAY)
    page.get_by_role("tab", name="Tutor").click()
    send(page)
    expect_replies(page)
    look(page, "Tutor ")
    page.get_by_role("tab", name="Draft").click()
    editor(page).fill("A better text.")
    button(page, "I have finished").click()  # at once, before the draft's own save
    look(page, "How was Tutor")
    answer(page, 3)
    button(page, "Go on").dblclick()


@checks("survey:join survey:step survey:my_data survey:private_code")
def test_a_participant_goes_from_the_link_to_the_completion_code_on_a_phone(page, site):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(open_on(site, short_design(locked=True)))
    inspect(page, "Three writing tutors")
    button(page, "Start").click()
    page.get_by_label("How old are you?").fill("24")
    button(page, "Go on").click()
    inspect(page, "Do you want to take part?")
    button(page, "I agree").click()
    inspect(page, "About you")
    code = page.locator("#private-code").inner_text()
    visit(page, "/study/code/")
    page.set_viewport_size(PHONE)
    page.goto("/study/")
    answer(page, 1)
    button(page, "Go on").click()
    page.get_by_label("About you").fill("I study biology in Lima.")
    button(page, "Go on").click()
    for look in (inspect, arrive, arrive):
        work_with_a_tutor(page, look)

    arrive(page, "Compare the tutors")
    page.go_back()
    arrive(page, "Compare the tutors")
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    page.context.set_offline(True)
    page.get_by_role("radio", name="No difference").first.check()
    expect(page.locator("#step-status")).to_have_text("Not saved")
    expect(page.get_by_text("There is no connection. Your work")).to_be_in_viewport(ratio=1)
    page.context.set_offline(False)
    expect(page.locator("#step-status")).to_have_text("Saved")

    page.context.clear_cookies()  # another sitting
    page.goto("/join/")
    page.get_by_label("Your code").fill(code)
    button(page, "Go on").click()
    expect(page.get_by_role("radio", name="No difference").first).to_be_checked()
    button(page, "Go on").click()
    expect(page.get_by_text("Please look at 3 questions again")).to_be_visible()
    inspect(page, "Compare the tutors")
    button(page, "Tutor Maple").click()
    expect(page.get_by_role("region", name="Your conversation with Tutor Maple")).to_contain_text(
        REPLY_END
    )
    inspect(page, "Compare the tutors")
    button(page, "Close").click()
    answer(page, 3)
    button(page, "Go on").click()
    arrive(page, "Write with no tutor")
    page.get_by_label("Your text").fill("Homework should be optional.")
    button(page, "Go on").click()

    inspect(page, "Thank you")
    (mine,) = site.rows(
        "SELECT * FROM survey_participant WHERE completion_code = ?",
        page.inner_text("#completion-code"),
    )
    trials = site.rows(
        "SELECT * FROM survey_trial WHERE participant_id = ? ORDER BY id", mine["id"]
    )
    assert [(trial["first_draft"], trial["final_draft"], trial["pastes"]) for trial in trials] == [
        *[(ESSAY, "A better text.", f"[{len(ESSAY)}]")] * 3,
        ("", "Homework should be optional.", "[]"),
    ]
    assert (
        len(site.rows("SELECT id FROM survey_answer WHERE participant_id = ?", mine["id"]))
        == 2 + 9 + 4
    )
    page.get_by_role("link", name="My data").click()
    inspect(page, "My data")
