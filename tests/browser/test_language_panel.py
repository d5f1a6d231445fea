import pytest
from playwright.sync_api import expect

from tests.browser.learner import ESSAY, MARKING, editor, send
from tests.browser.test_accessibility import check
from tests.fake_endpoint import FakeEndpoint
from tests.scorer_kit import StandIn
from tests.site import Site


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
