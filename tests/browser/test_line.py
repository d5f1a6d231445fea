"""A learner who must wait is told their place."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.learner import expect_replies, send
from tests.support.fake_endpoint import FakeEndpoint
from tests.support.learner import Learner
from tests.support.site import Site


@pytest.fixture
def site(tmp_path):
    with FakeEndpoint() as fake, Site(tmp_path, fake, TUTOR_MAX_IN_FLIGHT="1") as site:
        yield site


def test_the_place_in_line_moves_up_until_the_reply_comes(desk, site):
    gate, first, second = site.fake.hold("reply"), Learner(site), Learner(site)
    first.send()
    turn = second.send()
    send(desk, "How can I start?")
    expect(desk.locator(".progress")).to_contain_text("You are number 2 in line.")
    second.press("stop", turn)
    expect(desk.locator(".progress")).to_contain_text("You are next.")
    gate.release()
    expect_replies(desk)
    expect(desk.locator(".progress")).to_be_hidden()
