"""What the desk costs a learner's browser: the bytes of its page, and the work of one keystroke."""

import gzip
from statistics import median

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, desk, device, page, username  # noqa: F401
from tests.support.browser.learner import (
    ESSAY,
    MARKING,
    button,
    editor,
    expect_replies,
    send,
    write,
)
from tests.support.browser.noted import note_on, with_notes

FRAME_MS = 1000 / 60
TYPED = "and so the students learn more each day "
PARAGRAPH = " ".join((ESSAY.split() * 2)[:100])
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


@pytest.fixture
def learner(request):
    return request.getfixturevalue("desk")


def test_a_desk_with_feedback_loads_under_250_kb_compressed(learner, site):
    site.fake.answers["assess"] = MARKING
    write(learner, "\n\n".join([PARAGRAPH] * 5))
    send(learner)
    expect_replies(learner)
    expect(learner.locator("#marks mark").first).to_be_visible()
    responses = []
    learner.route("**/*", lambda route: route.continue_())  # which turns the cache off
    learner.on("response", lambda response: responses.append(response))
    learner.reload(wait_until="networkidle")
    expect(learner.locator("#marks mark").first).to_be_visible()
    bodies = [response.body() for response in responses]
    plain, compressed = sum(map(len, bodies)), sum(len(gzip.compress(body)) for body in bodies)
    print(
        f"\nThe desk: {len(bodies)} requests, {plain / 1000:.0f} kB, {compressed / 1000:.0f} kB "
        "compressed"
    )
    assert 10_000 < compressed < 250_000


def open_draft(learner, site, words, highlights):
    learner.goto("/")
    button(learner, "New conversation").click()
    expect(learner.locator("#starters")).to_be_visible()
    text = "\n\n".join([PARAGRAPH] * (words // 100))
    starts = range(0, len(text), len(PARAGRAPH) + 2)
    kinds = {"good idea": "language", "everybody is tired in the first lesson": "reasoning"}
    with_notes(
        site,
        learner,
        text,
        [note_on(text, quote, kinds[quote], after=at) for at in starts for quote in kinds],
    )
    learner.locator("#notes-more").evaluate("more => { while (!more.hidden) more.click() }")
    expect(learner.locator("#marks mark")).to_have_count(highlights)
    editor(learner).evaluate(
        "(box, at) => (box.setSelectionRange(at, at), box.focus())", starts[len(starts) // 2]
    )


def keystroke_ms(learner, site, words, highlights):
    """CPU time of the page's main thread, from the key until its frame is laid out and painted."""
    open_draft(learner, site, words, highlights)
    tools = learner.context.new_cdp_session(learner)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        return next(
            m["value"]
            for m in tools.send("Performance.getMetrics")["metrics"]
            if m["name"] == "TaskDuration"
        )

    costs = []
    for key in TYPED:
        before = busy()
        learner.keyboard.press(key)
        learner.evaluate(PAINTED)
        costs.append(1000 * (busy() - before))
    assert TYPED in editor(learner).input_value()
    expect(learner.locator("#marks mark")).to_have_count(highlights)
    tools.detach()
    return median(costs)


def test_a_keystroke_in_a_long_draft_costs_at_most_twice_as_much_or_less_than_a_frame(
    learner, site
):
    short, long = keystroke_ms(learner, site, 500, 10), keystroke_ms(learner, site, 5000, 100)
    print(
        f"\nA keystroke: {short:.1f} ms in 500 words with 10 highlights, {long:.1f} ms in 5,000 "
        "with 100"
    )
    assert 0 < long <= max(2 * short, FRAME_MS)
