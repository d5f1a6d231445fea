"""Chromium, and one real server that all browser tests share.

Each test has an account of its own.
"""

import os
import shutil
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.fake_endpoint import FakeEndpoint
from tests.support.site import PASSWORD, Site

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--renderer-process-limit=1",  # or each page starts a spare process
    "--disable-background-networking",
    "--disable-component-update",
]
expect.set_options(timeout=20_000)


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            f"There is no {names[0]} on PATH."
        )
    return path


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright's event loop would be in the way of async tests and of
    Django's database.
    """
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="session")
def _shared_site(tmp_path_factory):
    with FakeEndpoint() as fake, Site(tmp_path_factory.mktemp("browser"), fake) as site:
        yield site


@pytest.fixture
def site(_shared_site):
    yield _shared_site
    _shared_site.fake.reset()


@pytest.fixture
def device():
    return {"viewport": {"width": 1280, "height": 800}}


@pytest.fixture
def page(browser, site, device):
    """A signed-out browser.

    A script's error, or anything that the content security policy blocks, fails the test.
    """
    faults = []
    with browser.new_context(base_url=site.url, **device) as context:
        context.on("weberror", lambda event: faults.append(str(event.error)))
        context.on(
            "console",
            lambda line: "Content Security Policy" in line.text and faults.append(line.text),
        )
        yield context.new_page()
    assert not faults


def post(page, path, **form):
    """Sends a form with the page's cookies, and gives the address that it leads to."""
    token = next(each["value"] for each in page.context.cookies() if each["name"] == "csrftoken")
    answer = page.request.post(path, form=form, headers={"X-CSRFToken": token}, max_redirects=0)
    assert answer.status == 302
    return answer.headers["location"]


@pytest.fixture
def _account(page):
    """Made without drawing the pages, which would take longer than most tests do."""
    username = f"learner{uuid.uuid4().hex[:8]}"
    page.request.get("/accounts/signup/")
    post(page, "/accounts/signup/", username=username, password1=PASSWORD)
    return username


@pytest.fixture
def username(page, _account, request):
    """A new learner, who is at the introduction unless the test asks for the desk."""
    if "desk" not in request.fixturenames:
        page.goto("/")
    return _account


@pytest.fixture
def desk(page, _account):
    """A learner's page with a new conversation."""
    post(page, "/introduction/skip/")
    page.goto(post(page, "/conversations/new/"))
    expect(page.locator("#starters")).to_be_visible()
    return page
