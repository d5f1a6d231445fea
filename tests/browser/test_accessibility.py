"""axe-core's WCAG 2.2 AA rules, and no sideways scrolling: light and wide, then dark and narrow."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.learner import (
    ESSAY,
    MARKING,
    editor,
    make_researcher,
    send,
    sign_in,
)

RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}


def check(page):
    for scheme, width in (("dark", 320), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        results = Axe().run(page, options=RULES)
        assert results.violations_count == 0, f"{page.url}, {scheme}: {results.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url


def visit(page, *paths):
    for path in paths:
        page.goto(path)
        check(page)


def test_the_pages_before_sign_in_are_accessible(page):
    visit(page, "/", "/nowhere/", "/accounts/password/reset/", "/accounts/signup/", "/accounts/login/")
    sign_in(page, "nobody")
    expect(page.get_by_role("alert")).to_be_visible()
    check(page)


def test_the_pages_around_the_desk_are_accessible(desk):
    check(desk)
    own = [f"{desk.url}rename/", f"{desk.url}delete/"]
    visit(desk, *own, "/", "/introduction/", "/profile/", "/accounts/email/", "/accounts/password/change/")


def test_a_score_word_cards_and_the_timeline_are_accessible(desk, site, username):
    make_researcher(site, username)
    desk.reload()
    site.fake.answers["assess"] = MARKING
    editor(desk).fill(ESSAY)
    send(desk)
    desk.get_by_text("See the whole rubric").click()
    check(desk)
    site.fake.answers |= {"stage": {"stage": "vocabulary"}, "vocab_fetch": {"words": ["exhausted", "benefit"]}}
    send(desk, "Teach me the words exhausted and benefit.")
    expect(desk.locator(".card")).to_have_count(2)
    check(desk)
    visit(desk, desk.get_by_role("link", name="Steps").first.get_attribute("href"))
