from playwright.sync_api import expect

from tests.support.browser.accessible import check
from tests.support.browser.learner import (
    ESSAY,
    REPLY_START,
    button,
    editor,
    expect_replies,
    send,
    stored_turns,
)

CONCERN = {
    "quote": "all students will get the best grades",
    "problem": "More sleep cannot give everyone top marks.",
}


def test_a_learner_unfolds_the_checks_and_asks_for_an_explanation(desk, site):
    site.fake.answers |= {
        "stage": {"stage": "ideas"},
        "monitor": {"concerns": [CONCERN], "flag": True},
    }
    editor(desk).fill(ESSAY)
    send(desk, "Is my argument true?")
    expect_replies(desk)
    panel, summary = desk.locator(".checking"), desk.get_by_text("How I checked this")
    desk.route("**/checking/", lambda route: route.abort(), times=1)
    summary.click()
    expect(panel).to_contain_text("We could not load this")
    summary.click()
    expect(panel).not_to_have_attribute("open", "")
    summary.click()
    expect(panel).to_contain_text(CONCERN["problem"])
    expect(desk.locator("#announcer")).to_contain_text(REPLY_START)
    expect(desk.locator("#announcer")).not_to_contain_text("checked")

    site.fake.answers["reply"] = "فكرتك الرئيسية واضحة.\n\n- مثال: *Students sleep more.*"
    button(desk, "Explain in my language").click()
    desk.get_by_label("What is your first language?").fill("Arabic")
    check(desk)
    desk.keyboard.press("Enter")
    expect_replies(desk, 2)
    assert (
        desk.locator(".reply").last.evaluate("reply => getComputedStyle(reply).direction") == "rtl"
    )
    button(desk, "Explain in my language").first.click()
    button(desk, "Explain").click()
    expect_replies(desk, 3)
    _, last, earlier = stored_turns(site, desk)
    assert (last["message"], last["stage"]) == (
        "Please explain your last reply in my first language (Arabic).",
        "none",
    )
    assert REPLY_START in earlier["message"] and earlier["stage"] == "none"
