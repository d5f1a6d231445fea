"""A teacher marks two texts by keyboard and by touch, and a pupil reads and answers the mark."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks
from tests.support.browser.learner import button, editor, link, second_tab
from tests.support.mark_kit import RUBRIC
from tests.support.revision_kit import FIRST, THIN
from tests.support.site import PASSWORD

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
    return {"viewport": {"width": 1280, "height": 800}, "has_touch": True}


def post(context, path, **body):
    token = next(each["value"] for each in context.cookies() if each["name"] == "csrftoken")
    answer = context.request.post(path, headers={"X-CSRFToken": token}, max_redirects=0, **body)
    assert answer.status in (200, 302), answer.text()
    return answer.headers.get("location")


def set_assignment(page, site, username):
    """Gives the class's code and the assignment's address."""
    site.rows("UPDATE accounts_user SET is_teacher = 1 WHERE username = ?", username)
    class_page = post(page.context, "/classes/", form={"name": "7b", "teacher_name": "Ms Ito"})
    key = f"own-{uuid.uuid4().hex}"
    site.rows(
        "INSERT INTO tutor_rubricversion (key, family, number, content, is_current, created_at, "
        "owner_id) SELECT ?, ?, 1, ?, 1, date_joined, id FROM accounts_user WHERE username = ?",
        *(key, uuid.uuid4().hex, RUBRIC.model_dump_json(), username),
    )
    form = {"title": "Sleep", "text": "Should schools start later?", "rubric": key}
    post(page.context, f"{class_page}tasks/new/", form=form)
    [row] = site.rows(
        "SELECT code, task.id FROM tutor_classtask task JOIN tutor_schoolclass class "
        "ON class.id = school_class_id WHERE rubric = ?",
        key,
    )
    return row["code"], f"{class_page}tasks/{row['id']}/"


def start_work(context, code, assignment, name):
    context.request.get(f"/class/{code}/")
    account = {"name": name, "username": f"pupil{uuid.uuid4().hex[:8]}", "password": PASSWORD}
    post(context, f"/class/{code}/", form=account)
    post(context, "/introduction/skip/")
    return post(context, f"{assignment}start/")


def hand_in(context, desk):
    post(context, f"/api{desk}hand-in/", data={"draft": FIRST, "key": "a"})


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_saved(page):
    expect(page.locator("#save-status")).to_have_text("Saved")


def mark_by_keyboard(page):
    expect(page.get_by_text("The tutor proposes 2.")).to_be_visible()
    press(page, "j", "x", "y", "Shift+Y")
    expect(page.locator(".remark[data-status=struck] q")).to_have_text("beleive")
    expect(page.locator("#undecided")).to_be_hidden()
    press(page, "c", "Home", "ArrowDown", "ArrowDown", *["ArrowRight"] * 5, "Shift+ArrowRight")
    press(page, "Shift+ArrowRight", "c")
    page.keyboard.type("A <b>good</b> detail")
    press(page, "Enter", "4", "a", "w")
    page.keyboard.type("Add an ending.")
    expect(page.locator(".remark[data-kind=own] q")).to_have_text(
        "hear her alarm"
    )  # after an emoji
    expect(page.locator("#total")).to_have_text("11")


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


@checks("marking:pile marking:screen")
def test_a_teacher_marks_and_returns_and_the_pupil_replies(page, username, site, browser):
    site.fake.answers["assess"] = ASSESSED
    code, assignment = set_assignment(page, site, username)
    with (
        browser.new_context(base_url=site.url) as anas,
        browser.new_context(base_url=site.url) as bens,
    ):
        hand_in(bens, start_work(bens, code, assignment, "Ben"))
        desk, ana = start_work(anas, code, assignment, "Ana"), anas.new_page()
        ana.goto(desk)
        with ana.expect_response("**/writing/"):
            editor(ana).evaluate(PASTE, FIRST)
        editor(ana).fill(FIRST)
        expect_saved(ana)
        hand_in(anas, desk)

        page.goto(assignment)
        link(page, "Mark the texts").click()
        link(page, "Start marking").click()
        expect(page.locator("#history summary")).to_contain_text("1 large paste")
        mark_by_keyboard(page)
        check(page)
        press(page, "Control+Enter")
        expect(page.get_by_role("heading", level=1)).to_contain_text("Ben")
        mark_on_a_phone(page)
        lose_the_connection_and_meet_another_tab(page)
        link(page, "Finish").first.click()
        check(page)
        button(page, "Return the ticked marks").click()
        expect(page.get_by_text("You returned 1 mark.")).to_be_visible()

        ana.reload()
        expect(ana.locator(".returned-bar")).to_contain_text("Marked by Ms Ito: 11 of 12")
        comment = ana.locator(".teachers-comment", has_text="Ms Ito: A <b>good</b> detail")
        comment.get_by_text("Reply", exact=True).click()
        comment.get_by_role("textbox").fill("Thank you!")
        comment.get_by_role("button", name="Send to your teacher").click()
        expect(comment.locator(".replies")).to_contain_text("Thank you!")
        editor(ana).fill(f"🙂 {FIRST}")
        comment.get_by_role("button", name="Go to the words").click()
        expect(ana.locator("#marks .teachers.current")).to_have_text("hear her alarm")
        check(ana)

    page.reload()
    link(page, "Ana: 1 reply").click()
    expect(page.locator("#reply-list")).to_contain_text("Ana on “hear her alarm”Thank you!")
