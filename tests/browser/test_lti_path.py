"""From a frame on another site, with third-party cookies blocked, to a mark in the gradebook."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import ESSAY, button, link, write
from tests.support.lti_platform import Platform
from tests.support.site import wait_for

BLOCKED = {
    "enableThirdPartyCookieRestriction": True,
    "disableThirdPartyCookieMetadata": True,
    "disableThirdPartyCookieHeuristics": True,
}
KEEPS_A_COOKIE = "() => (document.cookie = 'kept=1; SameSite=None; Secure', document.cookie)"


def block_third_party_cookies(page):
    browser = page.context.new_cdp_session(page)
    browser.send("Network.enable")
    browser.send("Network.setCookieControls", BLOCKED)


def frame_of(page, platform, *who, **how):
    page.goto(platform.course_page(platform.login_url(*who, **how)))
    frame = page.frame_locator("iframe")
    expect(frame.get_by_role("heading", level=1)).to_be_visible()
    assert frame.locator("body").evaluate(KEEPS_A_COOKIE) == ""
    return frame


def window_of(page, platform, *who):
    frame = frame_of(page, platform, *who, link=platform.links[0])
    with page.context.expect_page() as opened:
        link(frame, "Open the tutor").click()
    return opened.value


def register(page, platform):
    page.goto("/status/")
    link(page, "Learning platforms").click()
    for name, value in platform.registration.items():
        page.locator(f"[name={name}]").fill(value)
    button(page, "Register the platform").click()
    check(page)
    link(page, "Open edX").click()
    check(page)


@checks("lti:platforms lti:platform lti:login lti:launch lti:course")
def test_a_launch_from_a_frame_ends_with_a_mark_in_the_gradebook(page, username, site):
    site.rows("UPDATE accounts_user SET is_staff = 1 WHERE username = ?", username)
    block_third_party_cookies(page)
    with Platform(site.url) as platform:
        register(page, platform)
        page.goto("/lti/login/")
        check(page)
        page.goto(platform.login_url("Ms Ito", "staff", choosing=True))
        expect(button(page, "Add the link")).to_be_visible()
        check(page)

        frame = frame_of(page, platform, "Ms Ito", "staff", choosing=True)
        frame.get_by_label("Title").fill("School hours")
        button(frame, "Add the link").click()
        expect(frame.get_by_text("Added School hours")).to_be_visible()
        with window_of(page, platform, "Ms Ito", "staff") as teacher:
            teacher.locator("[name=text]").fill("Should school start later?")
            button(teacher, "Save").click()
            button(teacher, "Set the assignment").click()
            expect(teacher.get_by_role("heading", level=1)).to_have_text("School hours")

        with window_of(page, platform, "Ana García") as pupil:
            write(pupil, ESSAY)
            button(pupil, "Hand in").click()
            button(pupil, "Hand in now").click()
            expect(pupil.locator(".receipt")).to_be_visible()

        with window_of(page, platform, "Ms Ito", "staff") as teacher:
            link(teacher, "Mark the texts").click()
            link(teacher, "Start marking").click()
            expect(teacher.get_by_role("heading", level=1)).to_contain_text("Ana García")
            expect(teacher.locator("#total")).to_have_text("–")  # the screen is ready
            teacher.keyboard.press("4")
            expect(teacher.locator("#total")).to_have_text("4")
            link(teacher, "Finish").click()
            button(teacher, "Return the ticked marks").click()
            (score,) = wait_for(lambda: platform.scores)
            assert (score["userId"], score["scoreGiven"]) == ("id-of-Ana García", 4)
            assert score["column"] == platform.links[0]["column"]
            link(teacher, "English 7b").click()
            visit(teacher, link(teacher, "Learning platform").evaluate("link => link.href"))
