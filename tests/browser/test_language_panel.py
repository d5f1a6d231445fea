import pytest
from playwright.sync_api import expect

from tests.support.browser.accessible import check, checks, visit
from tests.support.browser.learner import (
    ESSAY,
    MARKING,
    button,
    editor,
    expect_replies,
    make_researcher,
    send,
)
from tests.support.fake_endpoint import FakeEndpoint
from tests.support.scorer_kit import StandIn
from tests.support.site import Site


@pytest.fixture
def stand_in(tmp_path):
    return StandIn(tmp_path)


@pytest.fixture
def site(stand_in, tmp_path):
    with FakeEndpoint() as fake, Site(tmp_path / "site", fake, **stand_in.env) as site:
        yield site


def test_a_late_language_profile_appears_and_leaves_the_rubric_open(desk, site, stand_in):
    site.fake.answers["assess"] = MARKING
    stand_in.hold.touch()
    editor(desk).fill(ESSAY)
    send(desk, "How good is my essay?")
    panel = desk.get_by_role("region", name="Your language profile")
    expect(panel).to_contain_text("not ready yet")
    desk.get_by_text("See the whole rubric").click()
    stand_in.hold.unlink()
    expect(panel).to_contain_text("2.4 (1.8 to 3.0)")
    expect(desk.locator("#announcer")).to_have_text("Your language profile is ready.")
    expect(desk.locator(".levels")).to_be_visible()
    check(desk)

    editor(desk).fill(f"{ESSAY} That is why I agree.")
    button(desk, "Get feedback").click()
    desk.keyboard.press("3")
    expect_replies(desk, 2)
    expect(desk.locator(".traits")).to_have_count(2)
    visit(desk, f"{desk.url}versions/", "/progress/")
    expect(desk.get_by_text("See your language as a table")).to_be_visible()


@checks("upload_essays marking delete_marking")
def test_the_pages_that_score_a_table_of_essays_are_accessible(page, username, site):
    make_researcher(site, username)
    rows = "".join(
        f'"{ESSAY} Reason {number}.",{2 + number % 3},{"ab"[number % 2]}\n' for number in range(12)
    )
    table = {
        "name": "7b.csv",
        "mimeType": "text/csv",
        "buffer": f"essay,mark,class\n{rows}".encode(),
    }
    visit(page, "/essays/")
    page.get_by_label("File").set_input_files(table)
    page.get_by_role("button", name="Upload").click()
    page.get_by_label("Your overall scores").select_option(label="mark", timeout=90_000)
    page.get_by_label("Groups").select_option(label="class")
    check(page)
    page.get_by_role("button", name="Score 12 essays").click()
    page.get_by_text("The plot’s numbers").click(timeout=90_000)
    check(page)
    page.get_by_role("link", name="Delete").click()
    check(page)
