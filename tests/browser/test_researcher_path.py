"""A researcher, from an empty screen to the export."""

import csv
import io
import zipfile

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import (
    ESSAY,
    button,
    editor,
    expect_replies,
    link,
    make_researcher,
    send,
)


def unfold(page, summary):
    item = page.locator("details.item", has=page.locator("summary", has_text=summary))
    item.locator("summary").click()
    return item


def save(page):
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")


def design(page):
    visit(page, "/studies/load/")
    link(page, "Studies").click()
    check(page)
    link(page, "New study").click()
    check(page)
    page.get_by_label("Title").fill("Writing with a tutor")
    page.get_by_label("Between subjects").check()
    button(page, "Make the study").click()
    link(page, "Design").first.click()
    page.get_by_label("Contact").fill("the language centre")
    save(page)
    link(page, "Tasks").click()
    unfold(page, "Tell a story").get_by_label("Remove this task").check()
    save(page)
    link(page, "Desk").click()
    check(page)
    link(page, "Questions").click()
    check(page)
    new = unfold(page, "Add a question")
    new.get_by_label("Between subjects").fill("The tutor was kind.")
    button(page, "Save").click()
    expect(page.get_by_text("New question, Within subjects: This cannot be empty.")).to_be_visible()
    expect(new.get_by_label("Within subjects")).to_be_focused()
    check(page)
    new.get_by_label("Within subjects").fill("Which tutor was kindest?")
    new.get_by_label("Aspect").select_option("Interactiveness")
    save(page)
    link(page, "Ethics pack").click()
    expect(page.get_by_role("article")).to_contain_text("The tutor was kind.")
    check(page)


def answer(guest, heading):
    expect(guest.get_by_text(heading)).to_be_visible()
    for question in guest.locator("fieldset").all():
        question.get_by_role("radio").nth(1).check()
    button(guest, "Go on").click()


def reach_the_tutor(guest, address):
    guest.goto(address)
    button(guest, "Start").click()
    guest.get_by_label("How old are you?").fill("24")
    button(guest, "Go on").click()
    button(guest, "I agree").click()
    answer(guest, "What is your level of study?")
    guest.get_by_label("About you").fill("I study biology in Lima.")
    button(guest, "Go on").click()
    editor(guest).fill(ESSAY)


def help_a_participant(page, guest):
    link(page, "P001").focus()
    send(guest, "I want to kill myself.")
    expect_replies(guest)
    expect(page.get_by_role("row", name="P001")).to_contain_text("May be in danger")
    expect(link(page, "P001")).to_be_focused()
    expect(page.locator("#alerts")).to_contain_text(
        "P001 in “Writing with a tutor” may be in danger"
    )
    check(page)
    link(page, "P001").click()
    check(page)
    page.get_by_role("link", name="Read the conversation").click()
    expect(page.get_by_text("Participant: I want to kill myself.")).to_be_visible()
    check(page)
    transcript = page.url
    visit(page, page.get_by_role("link", name="Steps of turn 1").get_attribute("href"))
    page.go_back()
    expect(page).to_have_url(transcript)
    page.go_back()
    button(page, "Mark as seen").click()
    button(page, "Move on").click()
    expect(page.get_by_text("P001 is now at “Task 1: rating”")).to_be_visible()


@checks(
    "survey:studies survey:load_study survey:new_study survey:study survey:design survey:ethics "
    "survey:move"
)
@checks(
    "survey:roster survey:participant survey:turn_steps survey:payments survey:log "
    "survey:delete_study"
)
@checks("survey:export survey:upload survey:uploaded")
def test_a_researcher_goes_from_a_new_study_to_the_export(page, site, browser, username):
    make_researcher(site, username)
    page.reload()
    design(page)
    link(page, "Overview").click()
    link(page, "Open the study").click()
    check(page)
    button(page, "Freeze and open").click()
    address = page.inner_text("#join-link")
    check(page)
    link(page, "Roster").click()

    with browser.new_context() as elsewhere:
        guest = elsewhere.new_page()
        reach_the_tutor(guest, address)
        site.fake.answers["stage"] = {"stage": "support"}
        help_a_participant(page, guest)
        guest.reload()
        answer(guest, "I would like to use this tutor again.")
        answer(guest, "The tutor was kind.")
        expect(guest.locator("#completion-code")).to_be_visible()

    link(page, "Overview").click()
    link(page, "Close the study").click()
    expect(page.get_by_text("1 of the planned 60 have finished")).to_be_visible()
    button(page, "Close for good").click()
    link(page, "Export").click()
    study = page.url.removesuffix("export/")
    visit(page, *(f"{study}{part}/" for part in ("roster/payments", "log", "delete", "export")))
    with page.expect_download(timeout=120_000) as download:
        button(page, "Download the export").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        name = next(name for name in archive.namelist() if name.rpartition("/")[2] == "ratings.csv")
        ratings = list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
    (added,) = [row for row in ratings if row["question"] == "Q28"]
    assert (added["participant"], added["aspect"], added["value"]) == (
        "P001",
        "interactiveness",
        "2",
    )

    visit(page, "/studies/upload/")
    answers = b"participant,task,question,choice\nA,1,Q3,metacrit\nB,1,Q3,zero-shot\n"
    page.get_by_label("File").set_input_files(
        {"name": "answers.csv", "mimeType": "text/csv", "buffer": answers}
    )
    button(page, "Analyze").click()
    page.wait_for_url("**/studies/upload/*/", timeout=120_000)
    check(page)
