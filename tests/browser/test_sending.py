"""A message is sent once, and neither it nor its reply is lost."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.learner import (
    ESSAY,
    REPLY_END,
    REPLY_START,
    box,
    button,
    editor,
    expect_replies,
    second_tab,
    send,
    sign_in,
    stored_turns,
)
from tests.support.site import wait_for
from tutor.pipeline.terms import MAX_MESSAGE_CHARS


def problem(page):
    return page.locator("#message-error")


def expect_whole_reply(page):
    expect_replies(page)
    text = page.locator(".reply").inner_text()
    assert text.count(REPLY_START) == 1
    assert text.endswith(REPLY_END)
    expect(page.locator(".progress")).to_be_hidden()
    expect(button(page, "Stop")).to_be_hidden()


@pytest.fixture
def gate(site):
    return site.fake.hold("reply")


@pytest.fixture
def mid_reply(desk, gate):
    send(desk)
    expect(desk.locator(".reply")).to_contain_text(REPLY_START)
    return desk


def test_enter_sends_but_not_while_composing_or_with_shift_or_in_the_draft(desk, site):
    editor(desk).press("Enter")
    expect(editor(desk)).to_have_value("\n")
    box(desk).fill("你好")
    box(desk).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box(desk).dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    box(desk).press("Shift+Enter")
    box(desk).press_sequentially("hello")
    box(desk).press("Enter")
    expect_replies(desk)
    assert [turn["message"] for turn in stored_turns(site, desk)] == ["你好\nhello"]


def test_a_double_click_on_send_makes_one_turn(desk, site):
    box(desk).fill("Hello")
    button(desk, "Send").dblclick()
    expect_replies(desk)
    expect(problem(desk)).to_be_hidden()
    assert len(stored_turns(site, desk)) == 1


def test_a_message_whose_answer_was_lost_is_not_sent_twice(desk, site):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    desk.context.route_web_socket("**/ws/**", lambda socket: None)
    desk.reload()
    expect(desk.locator("#starters")).to_be_visible()
    desk.route("**/api/conversations/*/", lambda route: route.abort())
    desk.route("**/turns/", lose_the_answer, times=1)
    send(desk, "Hello")
    expect(problem(desk)).to_contain_text("no connection")
    desk.reload()
    expect(box(desk)).to_have_value("Hello")
    button(desk, "Send").click()
    expect(box(desk)).to_have_value("")
    assert len(stored_turns(site, desk)) == 1


def test_a_reload_and_a_second_tab_pick_up_the_same_reply(mid_reply, gate):
    mid_reply.reload()
    tabs = [mid_reply, second_tab(mid_reply)]
    for tab in tabs:
        expect(tab.locator(".reply")).to_contain_text(REPLY_START)
        expect(box(tab)).to_have_value("")
    gate.release()
    for tab in tabs:
        expect_whole_reply(tab)


def test_lost_wifi_in_mid_reply_ends_with_the_whole_reply(mid_reply, gate, site):
    mid_reply.context.set_offline(True)
    expect(mid_reply.locator("#offline")).to_be_visible()
    gate.release()
    wait_for(lambda: stored_turns(site, mid_reply)[0]["status"] == "done")
    mid_reply.context.set_offline(False)
    expect_whole_reply(mid_reply)
    expect(mid_reply.locator("#offline")).to_be_hidden()


def test_a_socket_that_goes_silent_does_not_leave_the_reply_unfinished(desk, gate):
    desk.context.route_web_socket("**/ws/**", lambda socket: socket.send('{"type": "ready"}'))
    desk.reload()
    send(desk)
    expect(button(desk, "Stop")).to_be_visible()
    gate.release()
    expect_whole_reply(desk)


def test_a_restarted_server_finishes_the_reply_in_the_open_page(mid_reply, gate, site):
    site.stop()
    gate.release()
    site.start()
    expect_whole_reply(mid_reply)


def test_stop_ends_a_reply_and_retry_finishes_it(mid_reply, gate):
    send_button = button(mid_reply, "Send")
    expect(send_button).to_be_disabled()
    button(mid_reply, "Stop").click()
    expect(mid_reply.locator(".turn")).to_contain_text("You stopped this reply.")
    expect(send_button).to_be_enabled()
    gate.release()
    button(mid_reply, "Retry").click()
    expect_whole_reply(mid_reply)


def test_an_empty_or_over_long_message_gets_a_plain_message_and_stays(desk, site):
    send(desk, "  ")
    expect(problem(desk)).to_have_text("Please write a message first.")
    too_long = "word " * (MAX_MESSAGE_CHARS // 5 + 1)
    send(desk, too_long)
    expect(problem(desk)).to_contain_text("the limit is 20,000")
    desk.reload()
    expect(box(desk)).to_have_value(too_long)
    assert stored_turns(site, desk) == []


def test_when_the_model_fails_the_text_returns_to_the_box_and_retry_works(desk, site):
    site.fake.fail("reply", 401, times=1)
    send(desk, "Give me a topic")
    expect(desk.locator(".turn .error")).to_be_in_viewport()
    expect(box(desk)).to_have_value("Give me a topic")
    desk.reload()
    expect(box(desk)).to_have_value("Give me a topic")
    button(desk, "Retry").click()
    expect_whole_reply(desk)
    expect(box(desk)).to_have_value("")


def test_an_expired_login_keeps_the_message_and_the_draft(desk, site, username):
    desk.context.clear_cookies(name="sessionid")
    editor(desk).fill(ESSAY)
    send(desk, "Is it good?")
    expect(problem(desk)).to_contain_text("You are signed out")
    desk.get_by_role("link", name="Sign in again").click()
    sign_in(desk, username)
    expect(box(desk)).to_have_value("Is it good?")
    button(desk, "Send").click()
    expect_replies(desk)
    assert stored_turns(site, desk)[0]["draft"] == ESSAY
