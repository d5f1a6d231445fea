"""Notes on the learner's own words, and what a selection offers."""

from playwright.sync_api import expect

from tests.support.browser.accessible import check
from tests.support.browser.learner import ESSAY, box, button, editor, marked, select
from tests.support.browser.noted import note_on, with_notes
from tests.support.site import wait_for

TEXT = f"😀 {ESSAY}"
MORE = "Buses would have to run at other hours, and parents would need to plan for that. "
CLAIM = "If we start at nine, all students will get the best grades."
HELP = ["“Idea” is a thing that you can count.", "Put a small word before “good”."]
NOTES = [
    note_on(TEXT, "good idea", title="Articles", hint="Is a small word missing here?", help=HELP),
    note_on(
        TEXT,
        CLAIM,
        "reasoning",
        "A big claim",
        "Is this true for every student? How could you show it?",
    ),
    note_on(TEXT, "will get the best grades", "evidence", "Support", "This claim is too strong."),
    note_on(TEXT, "are learning", title="Verb forms"),
    note_on(TEXT, "the best"),
    note_on(TEXT, "the school"),
]


def middle_of(mark):
    mark.evaluate("node => node.scrollIntoView({block: 'nearest'})")
    return mark.evaluate(
        "node => { const r = node.getClientRects()[0]; return [r.x + r.width / 2, r.y + r.height / "
        "2] }"
    )


def actions(site):
    query = (
        "SELECT action FROM tutor_noteaction JOIN tutor_note n ON n.id = note_id WHERE n.title = "
        "'Articles' ORDER BY 1"
    )
    return [row["action"] for row in site.rows(query)]


def test_a_note_opens_as_a_hint_and_the_learner_deals_with_it(desk, site):
    with_notes(site, desk, TEXT, NOTES)
    card = desk.locator("#note")
    expect(marked(desk)).to_have_text(["good idea", "are learning", "the best"])
    desk.mouse.click(*middle_of(marked(desk).first))
    expect(card).to_contain_text("Is a small word missing here?")
    expect(card).not_to_contain_text(HELP[0])
    button(desk, "More help").click()
    expect(card.locator(".note-help p")).to_have_text(HELP[:1])
    check(desk)
    button(desk, "Show more (1)").click()
    expect(marked(desk)).to_have_count(4)

    desk.route("**/api/notes/**", lambda route: route.abort())
    button(desk, "I disagree").click()
    expect(marked(desk)).to_have_count(3)
    button(desk, "Undo").click()
    button(desk, "Done").click()
    desk.reload()
    expect(marked(desk)).to_have_text(["are learning", "the school", "the best"])
    desk.unroute_all()
    wait_for(lambda: desk.evaluate("localStorage.length === 0"))
    assert actions(site) == ["disagreed", "done", "help", "opened", "reopened"]

    desk.set_viewport_size({"width": 390, "height": 760})
    desk.get_by_role("tab", name="Draft").click()
    desk.locator("#notes-toggle").press("Enter")
    check(desk)
    desk.set_viewport_size({"width": 390, "height": 760})
    desk.get_by_role("button", name="A big claim").press("Enter")
    expect(marked(desk, "current").last).to_be_in_viewport(ratio=1)
    button(desk, "Ask the tutor").click()
    expect(box(desk)).to_be_focused()
    assert CLAIM in box(desk).input_value()


def test_highlights_follow_real_editing_and_stay_on_their_words(desk, site):
    text = (
        f"{TEXT}\n\n\t{'x' * 150}   你好 e\u0301 مرحبا\n"
        + f"{MORE * 4}\n\n" * 3
        + "That is my last point.\n"
    )
    with_notes(
        site, desk, text, [note_on(text, quote) for quote in ("good idea", "Lina", "last point")]
    )
    for width in (1280, 901, 333, 1280):
        desk.set_viewport_size({"width": width, "height": 800})
        if width < 800:
            desk.get_by_role("tab", name="Draft").click()
        desk.mouse.click(*middle_of(marked(desk).last))
        assert (
            3
            < editor(desk).evaluate("box => box.selectionStart - box.value.indexOf('last point')")
            < 7
        )
        assert editor(desk).evaluate("box => box.scrollHeight - box.clientHeight") <= 1

    button(desk, "Next note").click()
    button(desk, "Go to the words").click()
    desk.keyboard.type("s")
    expect(marked(desk)).to_have_text(["Lina", "last point"])
    expect(desk.locator("#note")).to_contain_text("Words changed")
    desk.keyboard.press("Control+z")
    select(desk, "Lina")
    desk.keyboard.press("Delete")
    expect(marked(desk)).to_have_text(["good idea", "last point"])
    desk.keyboard.press("Control+z")
    select(desk, "Many", caret_only=True)
    input_method = desk.context.new_cdp_session(desk)
    input_method.send(
        "Input.imeSetComposition", {"text": "ni", "selectionStart": 2, "selectionEnd": 2}
    )
    input_method.send("Input.insertText", {"text": "你"})
    expect(marked(desk)).to_have_text(["good idea", "Lina", "last point"])
    select(desk, "My friend Lina sleeps")
    desk.keyboard.press("Control+x")
    desk.keyboard.press("Control+Home")
    desk.keyboard.press("Control+v")
    expect(marked(desk)).to_have_text(["Lina", "good idea", "last point"])
    desk.keyboard.press("Control+End")
    desk.keyboard.insert_text("\n" * 20 + "The end")
    assert (
        desk.locator("#editor").evaluate(
            "view => view.scrollHeight - view.scrollTop - view.clientHeight"
        )
        < 40
    )
    select(desk, "good idea", caret_only=True)
    desk.keyboard.type("a ")
    desk.reload()  # at once: the last keystroke is neither saved nor copied yet
    expect(marked(desk)).to_contain_text(["good idea", "last point"])
    assert "is a good idea" in editor(desk).input_value()

    select(desk, "tired")
    expect(button(desk, "Look up")).to_be_visible()
    desk.keyboard.press("Tab")
    desk.keyboard.press("Enter")
    expect(desk.get_by_role("region", name="Dictionary")).to_contain_text("strength or energy")
    check(desk)
    desk.keyboard.press("Escape")
    expect(editor(desk)).to_be_focused()
    select(desk, "everybody is tired in the first lesson")
    expect(button(desk, "Look up")).to_be_hidden()
    button(desk, "Ask about this").click()
    assert "“everybody is tired in the first lesson”" in box(desk).input_value()
