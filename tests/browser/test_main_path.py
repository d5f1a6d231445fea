"""From sign-up to a reply, and what a reply shows."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.learner import (
    ESSAY,
    MARKING,
    REPLY_END,
    REPLY_START,
    box,
    button,
    editor,
    expect_replies,
    make_researcher,
    send,
    sign_up,
    start_conversation,
    stored_turns,
)


@pytest.mark.parametrize(
    ("condition", "own_step"),
    [("metacrit", "synthesize"), ("multi-agent", "assess"), ("zero-shot", "meta_prompt")],
)
def test_a_pasted_essay_gets_a_streamed_reply_under_each_condition(page, site, condition, own_step):
    make_researcher(site, sign_up(page))
    start_conversation(page)
    with page.expect_navigation():
        button(page, condition).click()
    expect(page.get_by_role("button", pressed=True)).to_have_text(condition)
    gate = site.fake.hold("reply")
    editor(page).fill(ESSAY)
    send(page)

    reply = page.locator(".reply")
    expect(reply).to_contain_text(REPLY_START)
    expect(reply).not_to_contain_text(REPLY_END)
    gate.release()
    expect_replies(page)
    expect(reply).to_contain_text(REPLY_END)
    expect(reply.locator("strong")).to_have_text("main idea")
    expect(page.locator(".score")).to_have_count(0 if condition == "zero-shot" else 1)
    assert [(turn["condition"], turn["draft"]) for turn in stored_turns(site, page)] == [
        (condition, ESSAY)
    ]

    page.get_by_role("link", name="Steps").click()
    expect(page.get_by_role("row", name=own_step).locator("rect")).to_be_visible()


def test_an_introduction_becomes_a_profile_that_the_learner_corrects(page, site, username):
    site.fake.answers["profile"] = {
        "level": "B1",
        "first_language": "Turkish",
        "interests": "football",
    }
    page.get_by_label("About you").fill("I speak Turkish, my level is B1 and I like football.")
    page.reload()
    expect(page.get_by_label("About you")).not_to_be_empty()
    button(page, "Make my profile").click()
    expect(page.get_by_label("Your first language")).to_have_value("Turkish")
    page.get_by_label("Your interests").fill("chess")
    button(page, "Save profile").click()
    page.get_by_role("link", name="Profile").click()
    expect(page.get_by_label("Your interests")).to_have_value("chess")


def test_a_learner_who_skips_a_slow_model_keeps_the_introduction(page, site, username):
    site.fake.hold("profile")
    page.get_by_label("About you").fill("I am a nurse from Peru.")
    # Playwright would wait for the held page, so both clicks are made from inside this one.
    page.evaluate("""() => void setTimeout(async () => {
        document.querySelector("#introduction .primary").click();
        while (!(await (await fetch("/profile/")).text()).includes("nurse"));
        document.querySelector("[form=skip]").click();
    })""")
    expect(page.get_by_role("heading", level=1)).to_have_text("My writing")
    page.get_by_role("link", name="Profile").click()
    expect(page.locator("blockquote")).to_have_text("I am a nurse from Peru.")


def test_the_learner_sees_what_the_agents_are_doing(desk, site):
    site.fake.hold("control")
    editor(desk).fill(ESSAY)
    send(desk)
    expect(desk.locator(".progress .now")).to_have_text(["Looking from another side"])


def test_a_screen_reader_hears_the_reply_once_and_whole(desk, site):
    desk.evaluate("""() => {
        window.heard = [];
        const regions = "[aria-live], [role=alert], [role=status], [role=log]";
        for (const region of document.querySelectorAll(regions))
            new MutationObserver(() => heard.push(region.innerText))
                .observe(region, {childList: true, subtree: true, characterData: true});
    }""")
    gate = site.fake.hold("reply")
    send(desk)
    expect(desk.locator(".reply")).to_contain_text(REPLY_START)
    gate.release()
    expect_replies(desk)
    (heard,) = [text for text in desk.evaluate("heard") if REPLY_START in text]
    assert REPLY_END in heard


def test_a_translator_leaves_the_task_the_draft_and_the_live_reply_alone(desk, site):
    gate = site.fake.hold("reply")
    send(desk)
    for selector in ("#task", "#draft", ".reply"):
        expect(desk.locator(selector)).to_have_attribute("translate", "no")
    gate.release()
    expect(desk.locator(".reply")).to_have_attribute("translate", "yes")


def test_markup_stays_text_in_the_live_the_stored_and_the_researchers_view(desk, site, username):
    markup = (
        "<img src=x onerror=alert(1)> [link](javascript:alert(1)) "
        "![picture](/static/tutor/icon.svg)"
    )
    site.fake.answers["reply"] = markup

    def expect_text(*selectors):
        for selector in selectors:
            expect(desk.locator(selector).last).to_contain_text(markup)
        expect(desk.locator("main img, main a[href^=javascript]")).to_have_count(0)

    send(desk, markup)
    expect_text(".message", ".reply")
    expect_replies(desk)
    make_researcher(site, username)
    desk.reload()
    expect_text(".message", ".reply")
    desk.get_by_role("link", name="Steps").click()
    expect_text("blockquote", "pre")


def test_a_quote_after_an_emoji_shows_the_right_words(desk, site):
    site.fake.answers["assess"] = MARKING
    editor(desk).fill(f"😴😴 {ESSAY}")
    send(desk)
    expect(desk.locator(".evidence blockquote")).to_have_text(MARKING["evidence"][0]["quote"])


def test_an_essay_in_a_message_can_be_put_into_the_empty_editor(desk, site):
    site.fake.answers["extract"] = {"first": 2, "last": 6}
    send(desk, f"How good is my essay?\n\n{ESSAY}")
    button(desk, "Put it in my draft").click()
    expect(editor(desk)).to_have_value(ESSAY)
    expect(button(desk, "Put it in my draft")).to_be_hidden()


def test_the_help_text_is_marked_as_a_standard_message(desk, site):
    site.fake.answers["stage"] = {"stage": "support"}
    send(desk, "My father beats me every night and I am afraid to go home.")
    expect(desk.locator(".speaker")).to_have_text("Standard message, not written by the AI model")


@pytest.mark.parametrize("plain_http", [False, True])
def test_copy_gives_the_reply(desk, plain_http):
    if plain_http:
        desk.evaluate("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    send(desk)
    button(desk, "Copy").click()
    expect(button(desk, "Copied")).to_be_visible()
    box(desk).press("ControlOrMeta+v")
    assert box(desk).input_value().endswith(REPLY_END)


def test_on_a_phone_the_draft_and_the_chat_are_two_tabs(desk):
    desk.set_viewport_size({"width": 320, "height": 640})
    expect(editor(desk)).to_be_hidden()
    desk.get_by_role("tab", name="Tutor").press("ArrowLeft")
    editor(desk).fill(ESSAY)
    expect(box(desk)).to_be_hidden()
    desk.get_by_role("tab", name="Tutor").click()
    button(desk, "How good is my draft?").click()
    button(desk, "Send").click()
    expect(desk.locator(".score")).to_be_visible()
    assert desk.evaluate("document.documentElement.scrollWidth") == 320
