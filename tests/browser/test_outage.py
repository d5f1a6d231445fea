"""A page stays open while the servers behind it break."""

import pytest
from playwright.sync_api import expect

from tests.support.browser.learner import (
    ESSAY,
    REPLY_END,
    REPLY_START,
    box,
    button,
    editor,
    expect_replies,
    send,
    stored_draft,
    stored_turns,
)
from tests.support.deployment import Deployment
from tests.support.participant_kit import RemotePerson, open_on, short_design
from tests.support.site import wait_for


@pytest.fixture
def site(fake, tmp_path):
    with Deployment(tmp_path, fake) as running:
        yield running


def test_open_pages_keep_their_text_and_recover_by_themselves(site, desk, browser):
    person = RemotePerson(site, open_on(site, short_design())).go_to("background")
    questions = browser.new_page(base_url=site.url)
    questions.context.add_cookies(
        [{"name": n, "value": v, "url": site.url} for n, v in person.http.cookies.items()]
    )
    questions.goto("/study/")

    site.postgres.stop()
    questions.get_by_label("Doctorate").check()
    editor(desk).fill(ESSAY)
    send(desk, "Is it clear?")
    expect(desk.locator("#message-error")).to_contain_text("cannot save or load now")
    expect(box(desk)).to_have_value("Is it clear?")
    expect(questions.locator("#step-problem")).to_contain_text("we will keep trying")
    site.postgres.start()
    expect(desk.locator("#save-status")).to_have_text("Saved")
    assert stored_draft(site, desk)["draft"] == ESSAY
    assert wait_for(lambda: site.rows("SELECT text FROM survey_answer")) == [{"text": "Doctorate"}]

    gate = site.fake.hold("reply")
    button(desk, "Send").click()
    expect(desk.locator(".turn")).to_contain_text(REPLY_START)
    site.web.kill()
    site.redis.kill()
    gate.release()
    site.redis.start()
    site.web.start()
    expect_replies(desk)
    expect(desk.locator(".turn")).to_contain_text(REPLY_END)
    assert [turn["attempt"] for turn in stored_turns(site, desk)] == [1]
