"""axe-core's WCAG 2.2 AA rules, and no sideways scrolling: dark and narrow, then light and wide."""

from functools import wraps
from urllib.parse import urlsplit

from axe_playwright_python.base import AxeResults
from axe_playwright_python.sync_playwright import Axe
from django.urls import is_valid_path

RULES = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"],
    "resultTypes": ["violations"],
}
# The rest is slow to send.
FIND_VIOLATIONS = "rules => axe.run(rules).then(({violations}) => ({violations}))"
SWAP_PANES = (
    "{ const now = document.getElementById('desk').dataset; now.tab = now.tab == 'chat' ? 'draft' :"
    " 'chat' }"
)
checked = set()


def checks(names):
    """Says which routes' pages a test checks, and fails the test if it leaves one out."""

    def decorate(test):
        @wraps(test)
        def run(**fixtures):
            checked.clear()
            test(**fixtures)
            assert not set(names.split()) - checked

        return run

    return decorate


def check(page):
    page.wait_for_load_state()
    if route := is_valid_path(urlsplit(page.url).path):
        checked.add(route.view_name)
    page.evaluate(Axe().axe_script)
    focused = page.evaluate_handle("document.activeElement")
    check_as(page, "dark", 320)
    if page.locator("#desk").count():  # a phone shows one of its two panes
        page.evaluate(SWAP_PANES)
        check_as(page, "dark", 320)
        page.evaluate(SWAP_PANES)
    check_as(page, "light", 1280)
    focused.evaluate("node => node.focus({preventScroll: true})")  # a hidden pane loses it


def check_as(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    results = AxeResults(page.evaluate(FIND_VIOLATIONS, RULES))
    assert results.violations_count == 0, f"{page.url}, {scheme}: {results.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
    assert page.locator(".pane").evaluate_all(
        "all => all.every(p => p.scrollWidth <= p.clientWidth)"
    ), page.url


def visit(page, *paths):
    for path in paths:
        assert page.goto(path).ok, path
        check(page)
