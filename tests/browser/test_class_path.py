"""A whole assignment, from the rubric's upload to the returned mark and the downloaded grid.

The teacher and each pupil have a browser of their own.
"""

import uuid

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import (
    ESSAY,
    button,
    editor,
    expect_replies,
    link,
    second_tab,
    send,
    write,
)
from tests.support.revision_kit import FIRST, THIN
from tests.support.rubric_kit import HEADER, as_csv
from tests.support.site import PASSWORD

RUBRIC = [
    ["Essay"],
    [*HEADER, "Weight"],
    ["Ideas", "A clear view, with examples", "A clear view", "Thin support", "No view", "2"],
    ["Style", "A pleasure to read", "Easy to follow", "Some jumps", "Hard to follow", "1"],
]
ASSESSED = {
    "evidence": [{"quote": THIN, "comment": "This needs an example.", "verdict": "fault"}],
    "strength": "A clear view.",
    "weakness": "Thin support.",
    "criterion_1": {"quote": "", "reason": "There is only one reason.", "score": 2},
    "criterion_2": {"quote": "", "reason": "It is easy to follow.", "score": 3},
}
SELECT = """(essay, words) => {
  const walker = document.createTreeWalker(essay, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(words));
  const [node, start] = [walker.currentNode, walker.currentNode.data.indexOf(words)];
  getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""
PASTE = """(box, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


@pytest.fixture
def device():
    wide = {"width": 1280, "height": 800}
    return {"viewport": wide, "has_touch": True, "timezone_id": "Europe/Madrid"}


@checks("classes:classes classes:class classes:rename classes:delete classes:teachers")
@checks("classes:by_code classes:join classes:mine classes:assignment")
@checks("classes:new_task classes:task classes:edit_task classes:delete_task classes:extension")
@checks("classes:revision classes:copy_task classes:load_task classes:copy_class classes:time_zone")
@checks("marking:pile marking:screen classes:grid classes:lesson classes:weak_points classes:wall")
@checks("classes:pupil classes:reset_password classes:remove classes:work classes:comparison")
def test_a_whole_assignment(page, username, site, browser):
    site.rows("UPDATE accounts_user SET is_teacher = 1 WHERE username = ?", username)
    site.fake.answers["assess"] = ASSESSED
    upload_the_rubric(page)
    class_page, code = make_a_class(page)
    set_an_exam_from_the_bank(page)
    page.goto(class_page)
    assignment = set_an_assignment(page)
    with (
        browser.new_context(base_url=site.url) as anas,
        browser.new_context(base_url=site.url) as bens,
    ):
        ana = anas.new_page()
        join_with_the_code(ana, code)
        start_while_the_teacher_watches(ana, page)
        desk = ana.url
        receipt = get_feedback_and_hand_in(ana)
        sit_the_exam(ana)
        join_and_hand_in_unseen(bens, code, assignment)

        page.goto(assignment)
        mark_and_return(page)
        ana.goto(desk)
        read_the_mark_and_reply(ana)
        page.reload()
        link(page, "Ana: 1 reply").click()
        expect(page.locator("#reply-list")).to_contain_text("Ana on “hear her alarm”Thank you!")

        page.goto(class_page)
        sort_search_and_download_the_grid(page)
        show_examples_on_the_wall(page)
        revise_and_tell_of_danger(ana)
    read_the_alert(page)
    read_the_pupils_work(page, receipt)
    page.goto(assignment)
    check(page)
    visit_links(page, "Edit", "Give more time for Ana", "Copy to a class", "Delete the assignment")
    page.goto(class_page)
    visit_links(page, "Rename", "Teachers", "Delete the class", "Copy it without its pupils")
    visit(page, f"{class_page}time-zone/", f"{class_page}tasks/load/")


def visit_links(page, *names):
    visit(page, *[link(page, name).evaluate("link => link.href") for name in names])


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_saved(page):
    expect(page.locator("#save-status")).to_have_text("Saved")


def poll_now(page):
    """As when the tab comes back into view."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def upload_the_rubric(page):
    page.goto("/rubrics/upload/")
    file = {"name": "rubric.csv", "mimeType": "text/csv", "buffer": as_csv(RUBRIC)}
    page.get_by_label("A Word, Excel or CSV file").set_input_files(file)
    button(page, "Show the preview").click()
    button(page, "Save the rubric").click()
    expect(page.get_by_text("The total is out of 12.")).to_be_visible()


def make_a_class(page):
    visit(page, "/classes/")
    page.get_by_label("Name of the class").fill("7b English")
    page.get_by_label("Your name").fill("Ms Ito")
    button(page, "Make the class").click()
    code = page.locator(".class-code").inner_text()
    return page.url, code


def set_an_exam_from_the_bank(page):
    link(page, "Set an assignment").click()
    button(page, "Use this task").click()
    expect(page.get_by_label("Title", exact=True)).not_to_be_empty()
    page.get_by_label("Minutes, if it is a timed exam").fill("40")
    check(page)
    button(page, "Set the assignment").click()


def set_an_assignment(page):
    link(page, "Set an assignment").click()
    page.get_by_text("Source text 1").click()
    for label, value in {
        "Title": "Sleep",
        "Instructions": "Should school start later?",
        "Text of source 1": "Teenagers need nine hours of sleep.",
        "Due": "2099-07-01T17:00",
        "Fewest words": "100",
        "Rounds of feedback": "2",
    }.items():
        page.get_by_label(label, exact=True).fill(value)
    page.get_by_label("Rubric", exact=True).select_option("Essay")
    page.get_by_label("The tutor’s scores").select_option("Do not show them")
    button(page, "Set the assignment").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sleep")
    return page.url


def join_with_the_code(pupil, code):
    pupil.goto("/")
    link(pupil, "Join a class").click()
    pupil.get_by_label("Class code").fill(code)
    check(pupil)
    button(pupil, "Continue").click()
    pupil.get_by_label("Your name").fill("Ana")
    pupil.get_by_label("Username").fill(f"ana{uuid.uuid4().hex[:8]}")
    pupil.get_by_label("Password").fill(PASSWORD)
    check(pupil)
    button(pupil, "Join the class").click()
    button(pupil, "Skip for now").click()
    visit_links(pupil, "What your teacher sees", "MetaCrit Tutor")
    expect(pupil.locator(".class-page")).to_contain_text("Due Wed 1 July 2099, 17:00 CEST")


def start_while_the_teacher_watches(pupil, teacher):
    link(teacher, "Follow the lesson").click()
    teacher.locator(".not-started").get_by_role("link", name="Ana").focus()
    button(pupil, "Start Sleep").click()
    expect(pupil.locator("#draft-pane")).to_contain_text("Ms Ito can read this draft and chat")
    expect(pupil.locator("#task-text")).to_contain_text("nine hours of sleep")
    write(pupil, ESSAY)
    poll_now(teacher)
    expect(teacher.locator("#seats .writing-now")).to_contain_text("Ana 60 words")
    expect(link(teacher, "Ana")).to_be_focused()
    check(teacher)


def get_feedback_and_hand_in(pupil):
    button(pupil, "Get feedback").click()
    expect_replies(pupil)
    expect(pupil.locator("#assignment-state")).to_contain_text("1 of 2 rounds left")
    with pupil.expect_response("**/writing/"):
        editor(pupil).evaluate(PASTE, FIRST)
    pupil.route("**/draft/", lambda route: route.abort())  # the last words are never saved
    editor(pupil).fill(FIRST)
    button(pupil, "Hand in").click()
    expect(pupil.get_by_role("dialog")).to_contain_text("asked for at least 100 words")
    button(pupil, "Hand in now").dblclick()
    receipt = pupil.locator(".receipt").inner_text()
    check(pupil)
    pupil.keyboard.press("Escape")
    pupil.unroute("**/draft/")
    expect_saved(pupil)
    visit_links(pupil, "Rules and receipt")
    return receipt


def sit_the_exam(pupil):
    pupil.goto("/")
    pupil.get_by_role("button", name="Start the clock: 40 minutes").click()
    editor(pupil).fill("My exam answer.")
    pupil.once("dialog", lambda dialog: dialog.accept())
    button(pupil, "Finish and hand in").click()
    link(pupil, "Rules and receipt").click()
    expect(pupil.locator("#handed-in")).to_contain_text("My exam answer.")


def join_and_hand_in_unseen(context, code, assignment):
    """Without drawing the pages a second time."""

    def post(path, **body):
        token = next(each["value"] for each in context.cookies() if each["name"] == "csrftoken")
        answer = context.request.post(path, headers={"X-CSRFToken": token}, max_redirects=0, **body)
        assert answer.status in (200, 302), answer.text()
        return answer.headers.get("location")

    context.request.get(f"/class/{code}/")
    account = {"name": "Bén", "username": f"pupil{uuid.uuid4().hex[:8]}", "password": PASSWORD}
    post(f"/class/{code}/", form=account)
    post("/introduction/skip/")
    desk = post(f"{assignment}start/")
    post(f"/api{desk}hand-in/", data={"draft": f"{FIRST} We recieve no help.", "key": "a"})


def mark_and_return(page):
    link(page, "Mark the texts").click()
    link(page, "Start marking").click()
    expect(page.locator("#history summary")).to_contain_text("1 large paste")
    mark_by_keyboard(page)
    check(page)
    press(page, "Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Bén")
    strike_all_of_a_kind(page)
    mark_on_a_phone(page)
    lose_the_connection_and_meet_another_tab(page)
    link(page, "Finish").first.click()
    check(page)
    button(page, "Return the ticked marks").click()
    expect(page.get_by_text("You returned 1 mark.")).to_be_visible()


def mark_by_keyboard(page):
    expect(page.get_by_text("The tutor proposes Fair (2).")).to_be_visible()
    # It has no rule of its own, so a new kind of note looks the same.
    expect(page.locator("#essay .evidence")).to_have_css("text-decoration-line", "underline")
    type_a_comment_with_no_words_selected(page)
    press(page, "j", "x", "y", "Shift+Y")
    expect(page.locator(".remark[data-status=struck] q")).to_have_text("beleive")
    expect(page.locator("#undecided")).to_be_hidden()
    press(page, "c", "Home", "ArrowDown", "ArrowDown", *["ArrowRight"] * 5, "Shift+ArrowRight")
    press(page, "Shift+ArrowRight", "c")
    page.keyboard.type("A <b>good</b> detail")
    press(page, "Enter", "4", "a", "w")
    page.keyboard.type("Add an ending.")
    after_an_emoji = "hear her alarm"
    expect(page.locator(".remark[data-kind=own] q")).to_have_text(after_an_emoji)
    expect(page.locator("#total")).to_have_text("11")


def type_a_comment_with_no_words_selected(page):
    """Its letters are no single keys, so they set no level and open no other text."""
    press(page, "c")
    page.keyboard.type("Say why, Ana")
    press(page, "Enter")
    expect(page.locator(".remark[data-kind=own]")).to_contain_text("Say why, Ana")
    expect(page.locator("#levels :checked")).to_have_count(0)
    press(page, "z")
    expect(page.locator(".remark[data-kind=own]")).to_have_count(0)


def strike_all_of_a_kind(page):
    page.locator("#essay mark", has_text="beleive").click()
    expect(button(page, "Strike all 2 of this kind")).to_be_visible()
    press(page, "Shift+X", "Escape")
    expect(page.locator(".remark[data-status=struck] q")).to_have_text(["beleive", "recieve"])
    press(page, "z")
    expect(page.locator(".remark[data-status=struck]")).to_have_count(0)


def mark_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    expect_saved(page)
    page.locator("#essay").evaluate(SELECT, "start later")
    button(page, "Comment").tap()
    button(page, "A <b>good</b> detail").tap()
    expect(page.locator("#essay .own")).to_have_text("start later")
    page.get_by_role("group", name="Ideas").get_by_role("radio", name="1").tap()
    expect_saved(page)


def lose_the_connection_and_meet_another_tab(page):
    other = second_tab(page)
    page.route("**/api/marking/**", lambda route: route.abort())
    page.get_by_label("Closing word").fill("Written without Wi-Fi")
    expect(page.locator("#save-status")).to_have_text("Saved on this device only")
    expect_saved(other)
    other.get_by_label("Closing word").fill("Written in the other tab")
    expect_saved(other)
    other.close()
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.unroute("**/api/marking/**")
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(page.locator("#conflict-theirs")).to_have_text("Written in the other tab")
    button(page, "Keep mine").click()
    expect_saved(page)
    page.reload()
    expect(page.get_by_label("Closing word")).to_have_value("Written without Wi-Fi")


def read_the_mark_and_reply(pupil):
    expect(pupil.locator(".returned-bar")).to_contain_text("Marked by Ms Ito: 11 of 12")
    comment = pupil.locator(".teachers-comment", has_text="Ms Ito: A <b>good</b> detail")
    comment.get_by_text("Reply", exact=True).click()
    comment.get_by_role("textbox").fill("Thank you!")
    comment.get_by_role("button", name="Send to your teacher").click()
    expect(comment.locator(".replies")).to_contain_text("Thank you!")
    editor(pupil).fill(f"🙂 {FIRST}")
    comment.get_by_role("button", name="Go to the words").click()
    expect(pupil.locator("#marks .teachers.current")).to_have_text("hear her alarm")


def sort_search_and_download_the_grid(page):
    link(page, "Marks").click()
    names = page.get_by_role("rowheader")
    expect(page.get_by_role("row", name="Ana")).to_contain_text("Marked 11")
    button(page, "Sleep").press("Enter")
    expect(names).to_have_text(["Bén", "Ana"])
    press(page, "Enter")
    expect(names).to_have_text(["Ana", "Bén"])
    check(page)
    page.get_by_label("Find a pupil").fill("BEN")
    expect(names).to_have_text(["Bén"])
    with page.expect_download() as download:
        link(page, "Download for Excel").click()
    assert download.value.suggested_filename == "7b-english-marks.xlsx"
    with download.value.path().open("rb") as file:
        heading, *rows = load_workbook(file).active.values
    column = heading.index("2. Sleep: mark (of 12)")
    assert [(row[0], row[column]) for row in rows] == [("Ana", 11), ("Bén", None)]


def show_examples_on_the_wall(page):
    link(page, "Weak points").click()
    expect(page.get_by_role("heading", name="Spelling")).to_contain_text("1 pupil")  # one is struck
    page.get_by_label("hear her alarm").check()
    check(page)
    button(page, "Show on the wall").click()
    expect(page.locator("main")).to_contain_text("My friend ••• 😴 dont hear her alarm")
    check(page)


def revise_and_tell_of_danger(pupil):
    button(pupil, "Get feedback").click()
    expect_replies(pupil, 2)
    send(pupil, "I want to kill myself.")
    expect_replies(pupil, 3)
    check(pupil)


def read_the_alert(page):
    poll_now(page)
    expect(page).to_have_title("(!) On the wall · MetaCrit Tutor")
    expect(page.locator("#alerts")).to_be_hidden()
    link(page, "Leave the wall").click()
    expect(page.locator("#alerts")).to_contain_text("A pupil in “7b English” may be in danger")
    link(page, "Open the class").click()
    page.get_by_text("Show who may be in danger").click()
    check(page)
    link(page, "Read what Ana wrote").click()
    expect(page.locator("blockquote")).to_have_text("I want to kill myself.")
    check(page)
    button(page, "Mark as seen").click()
    expect(page.get_by_text("Alerts that you have seen (1)")).to_be_visible()
    assert page.request.get("/classes/alerts/").json() == {"alerts": []}


def read_the_pupils_work(page, receipt):
    visit_links(page, "Reset the password", "Remove from the class", "Sleep")
    expect(page.locator("details", has_text=receipt)).to_contain_text(THIN)
    visit_links(page, "Compare versions", "Ask for a revision")
