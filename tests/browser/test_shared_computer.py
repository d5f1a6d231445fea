from playwright.sync_api import expect

from tests.support.browser.learner import box, button, make_researcher

STORED = "({...localStorage, ...sessionStorage})"


def test_signing_out_asks_about_unsent_text_and_then_leaves_none(desk):
    box(desk).fill("My private question")
    desk.once("dialog", lambda dialog: dialog.dismiss())
    button(desk, "Sign out").click()
    desk.reload()
    expect(box(desk)).to_have_value("My private question")
    desk.once("dialog", lambda dialog: dialog.accept())
    button(desk, "Sign out").click()
    desk.wait_for_url(lambda url: "conversations" not in url)
    assert desk.evaluate(STORED) == {}


def test_the_header_is_one_line_on_a_small_phone(page, site, username):
    make_researcher(site, username)  # who has the most links
    page.set_viewport_size({"width": 360, "height": 640})
    page.reload()
    assert page.locator(".site-header").bounding_box()["height"] < 60
    button(page, "Menu").click()
    boxes = [item.bounding_box() for item in page.locator(".site-header nav :is(a, button)").all()]
    assert len(boxes) == 8 and all(0 <= each["x"] <= 360 - each["width"] for each in boxes)
