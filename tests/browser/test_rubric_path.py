"""A teacher uploads and edits a rubric, and then writes to it as a learner does."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import (
    ESSAY,
    button,
    conversation_id,
    expect_replies,
    link,
    write,
)
from tests.support.rubric_kit import HEADER, ROWS, answer, as_csv


@checks("rubrics:rubrics rubrics:upload rubrics:rubric rubrics:new rubrics:edit rubrics:delete")
def test_a_rubric_goes_from_its_file_to_the_learners_desk(desk, username, site):
    page, desk_address, conversation = desk, desk.url, conversation_id(desk).replace("-", "")
    site.rows("UPDATE accounts_user SET is_teacher = 1 WHERE username = ?", username)
    visit(page, "/rubrics/", "/rubrics/new/", "/rubrics/upload/")
    rows = [["Opinion essay"], HEADER, *ROWS, ["Total"]]
    file = {"name": "rubric.csv", "mimeType": "text/csv", "buffer": as_csv(rows)}
    page.get_by_label("A Word, Excel or CSV file").set_input_files(file)
    button(page, "Show the preview").click()
    expect(page.get_by_text("row 6 (“Total”)")).to_be_visible()
    check(page)
    button(page, "Save the rubric").click()
    link(page, "Edit").click()
    button(page, "Add a criterion").click()
    expect(page.get_by_label("Name", exact=True).last).to_be_focused()
    page.keyboard.type("Tone")
    check(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("The total is out of 16.")).to_be_visible()
    check(page)
    key = link(page, "Make a copy").get_attribute("href").partition("=")[2]
    visit(page, link(page, "Delete").get_attribute("href"))

    sql = "UPDATE tutor_conversation SET rubric = ?, task = 'School times' WHERE id = ?"
    site.rows(sql, key, conversation)
    page.goto(desk_address)
    expect(page.get_by_role("group", name="The rubric")).to_contain_text("Each part leads on")
    site.fake.answers["assess"] = answer(4, 2, 3, 1, quote=ESSAY[:30].rpartition(" ")[0])
    write(page, ESSAY)
    button(page, "Get feedback").click()
    page.keyboard.type("12\n")
    expect_replies(page, 1)
    expect(page.locator(".score-number")).to_have_text("10 out of 16")
    expect(page.locator(".own-score")).to_contain_text("You estimated 12")
    expect(page.locator(".criteria blockquote")).to_have_count(4)
    check(page)
