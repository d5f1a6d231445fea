"""A new kind of note needs one registration."""

import pytest

from tests.support.revision_kit import FIRST, SECOND, Writer, set_answers, study_setup
from tutor.drafts.note_kinds import KINDS, NoteKind
from tutor.drafts.note_making import note_on
from tutor.language.alignment import Span

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.sqlite_is_enough]
WORDS = "start later in the morning"


@pytest.fixture(autouse=True)
def style(fake, monkeypatch):
    def style_notes(text, outcome):
        if text == FIRST:
            span = Span(text.index(WORDS), text.index(WORDS) + len(WORDS))
            yield note_on(span, text, title="Wordy", hint="Can you say this in fewer words?")

    set_answers(fake)
    monkeypatch.setitem(KINDS, "style", NoteKind("Style", style_notes))


def test_it_is_shown_printed_carried_to_a_revision_and_compared(owner):
    writer = Writer(owner)
    writer.get_feedback()
    assert writer.note_on(WORDS)["kind"] == "style"
    assert 'class="kind style"' in writer.http.get(f"/{writer.path}/").text
    assert "Style: Wordy" in writer.post(f"{writer.path}/printout", draft=FIRST).json()["html"]
    assert not writer.get_feedback(SECOND).outcome["missing"]
    assert "Wordy" in writer.page().text
    assert writer.act(WORDS, "done").json() == {"status": "done"}


def test_a_study_never_has_it(owner):
    writer = Writer(owner, setup=study_setup("language_notes"))
    writer.get_feedback()
    assert set(writer.versions("notes__kind")) == {"language"}
