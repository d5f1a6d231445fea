"""What a learner does in a browser."""

import uuid

from playwright.sync_api import expect

from tests.support.site import PASSWORD

ESSAY = (
    "Many schools want to start later in the morning. I think it is good idea, because students who"
    " sleep more are learning better.\n\nIn my country the school begins at seven, and everybody "
    "is tired in the first lesson. My friend Lina sleeps on her desk every Monday. If we start at "
    "nine, all students will get the best grades."
)
REPLY_START, REPLY_END = "Your main idea is clear", "why this matters to you?"
MARKING = {
    "evidence": [
        {"quote": "all students will get the best grades", "comment": "This claim is too strong."}
    ],
    "strength": "Your opinion is clear from the start.",
    "weakness": "One friend is not enough to prove your point.",
    "score": 3,
}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def box(page):
    return page.get_by_label("Message to the tutor")


def editor(page):
    return page.get_by_role("textbox", name="Your draft")


def sign_up(page):
    username = f"learner{uuid.uuid4().hex[:8]}"
    page.goto("/accounts/signup/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign up").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Tell the tutor about yourself")
    return username


def sign_in(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    button(page, "Sign in").click()


def make_researcher(site, username):
    site.rows("UPDATE accounts_user SET is_researcher = 1 WHERE username = ?", username)


def start_conversation(page):
    button(page, "Skip for now").click()
    button(page, "New conversation").click()
    expect(page.locator("#starters")).to_be_visible()


def send(page, message="How good is my draft?"):
    box(page).fill(message)
    button(page, "Send").click()


def write(page, text):
    editor(page).fill(text)
    expect(page.locator("#save-status")).to_have_text("Saved")


def expect_replies(page, count=1):
    expect(page.locator(".turn[data-status=done]")).to_have_count(count)
    expect(page.locator(".turn")).to_have_count(count)


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    return other


def conversation_id(page):
    return page.url.split("/")[-2]


def stored_turns(site, page):
    query = "SELECT * FROM tutor_turn WHERE conversation_id = ? ORDER BY created_at"
    return site.rows(query, uuid.UUID(conversation_id(page)).hex)


def stored_draft(site, page):
    query = "SELECT draft, task, rubric FROM tutor_conversation WHERE id = ?"
    return site.rows(query, uuid.UUID(conversation_id(page)).hex)[0]


def choose(page, name, content):
    with page.expect_file_chooser() as chooser:
        button(page, "Open a file").press("Enter")
    chooser.value.set_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    )


def marked(page, kind="language"):
    return page.locator(f"#marks .{kind}")


def select(page, words, caret_only=False):
    script = """(box, [words, caretOnly]) => {
      const start = box.value.indexOf(words);
      box.focus();
      box.setSelectionRange(start, caretOnly ? start : start + words.length);
    }"""
    editor(page).evaluate(script, [words, caret_only])
