import pytest
from playwright.sync_api import expect

from tests.support.browser.accessible import check
from tests.support.browser.learner import ESSAY, button, editor, expect_replies
from tests.support.fake_endpoint import FakeEndpoint
from tests.support.scorer_kit import StandIn
from tests.support.site import Site


@pytest.fixture
def site(tmp_path):
    env = StandIn(tmp_path).env | {"TUTOR_SMALL_MODEL": "1"}
    with FakeEndpoint() as fake, Site(tmp_path / "site", fake, **env) as site:
        yield site


def test_a_small_models_score_comes_before_the_reply_and_says_what_it_judges(desk, site):
    reading = site.fake.hold("choice")
    editor(desk).fill(f"{ESSAY} He dont like a apple.")
    button(desk, "Get feedback").click()
    expect(desk.get_by_role("dialog")).to_contain_text("what score would you give your English?")
    desk.keyboard.press("3")
    expect(desk.locator(".score")).to_contain_text(
        "This score judges your English, not your ideas."
    )
    expect(desk.locator("#notes-count")).to_contain_text("note")
    expect(desk.locator(".reply")).to_be_empty()
    desk.get_by_text("See the whole rubric").click()
    check(desk)
    reading.release()
    expect_replies(desk)
    expect(desk.locator(".score")).to_have_count(1)
    expect(desk.locator(".levels")).to_be_visible()
