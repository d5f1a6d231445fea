"""A researcher uploads a questionnaire, and a participant answers it on a phone."""

import json

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import button, link, make_researcher
from tests.support.participant_kit import open_on, short_design
from tests.support.questionnaire_kit import feelings, scale

STORED = "SELECT answers FROM survey_response ORDER BY id DESC LIMIT 1"


@checks(
    "survey:questionnaires survey:questionnaire survey:questionnaire_table "
    "survey:new_questionnaire_item survey:questionnaire_item"
)
def test_the_sample_table_is_uploaded_and_edited(page, site, username):
    make_researcher(site, username)
    page.goto("/studies/new/")
    page.get_by_label("Title").fill("Confidence")
    button(page, "Make the study").click()
    link(page, "Design").first.click()
    link(page, "Questionnaires").click()
    check(page)
    page.get_by_label("Title").fill("Your writing")
    page.get_by_label("At the start of the study").check()
    button(page, "Add").click()
    link(page, "Paste or upload a table").click()
    with page.expect_download() as sample:
        link(page, "the sample table").click()
    page.get_by_label("Or choose a file").set_input_files(sample.value.path())
    button(page, "Preview").click()
    expect(page.get_by_role("heading", name="Preview: 8 items")).to_be_visible()
    check(page)
    button(page, "Save these items").click()
    link(page, "How hard is writing in English for you?").click()
    check(page)
    page.get_by_label("Type").select_option("Free text")
    expect(page.get_by_label("Labels or options")).to_be_hidden()
    button(page, "Save and add another").click()
    expect(page.get_by_role("heading", name="Add an item")).to_be_visible()
    check(page)
    link(page, "Back to Your writing").click()
    expect(page.get_by_text("effort · Free text. Required.")).to_be_visible()
    check(page)


def test_a_participant_answers_by_keyboard_and_loses_nothing_offline(page, site):
    own = feelings("start")
    own.items += [
        scale("wide", lowest=0, highest=10, options=["Not at all", "Very"], subscales=[]),
        scale(
            "long", highest=7, options=[f"Somewhat disagree {n}" for n in range(7)], subscales=[]
        ),
    ]
    page.goto(open_on(site, short_design(questionnaires=[own])))
    button(page, "Start").click()
    page.get_by_label("How old are you?").fill("24")
    button(page, "Go on").click()
    button(page, "I agree").click()
    expect(page.get_by_role("heading", name="About you")).to_be_visible()
    for question in page.locator("fieldset").all():
        question.get_by_role("radio").first.check()
    button(page, "Go on").click()
    page.get_by_label("About you").fill("I study biology in Lima.")
    button(page, "Go on").click()
    expect(page.get_by_role("heading", name="Feelings")).to_be_visible()
    page.wait_for_load_state()
    button(page, "Go on").click()
    expect(page.get_by_role("radio", name="1 Never")).to_be_focused()
    check(page)

    page.route("**/study/save/", lambda route: route.abort())
    page.keyboard.press("ArrowRight")
    page.get_by_label("Pen").press("Space")
    page.get_by_label("PC").press("Space")
    expect(page.locator("#step-status")).to_have_text("Not saved")
    page.goto("/study/")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
    page.unroute("**/study/save/")
    page.get_by_label("Pen").uncheck()
    page.get_by_label("Home").check()
    page.get_by_role("group", name="Where?").get_by_label("No answer").check()
    page.get_by_label("How long?").fill("2.5")
    page.get_by_role("radio", name="0 Not at all").check()
    page.get_by_role("radio", name="Somewhat disagree 6").check()
    button(page, "Go on").click()
    expect(page.locator("#desk")).to_be_visible()
    stored = json.loads(site.rows(STORED)[0]["answers"])
    assert stored == {"A": 2, "tools": ["PC"], "hours": 2.5, "wide": 0, "long": 7}
