"""Opening, downloading and printing, through the desk's routes and `ask`."""

import base64
import io
import re
from io import StringIO

import docx
import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command
from docx.oxml.ns import qn

from tests.support.document_kit import ESSAY, PARAGRAPHS, p, word_file
from tests.support.pipeline_kit import sent
from tutor.documents import refusals
from tutor.documents.reading import OFFICE
from tutor.documents.word import text_of
from tutor.language.scorer.terms import Estimate, LanguageProfile
from tutor.models import Setup
from tutor.pipeline.terms import Assessment, Outcome
from tutor.web.sizes import SmallBodies

DRAFT = "😀 I has a <b>dog</b>.\n\nAll dogs are kind. So cats are bad."
NOTES = {
    "I has": "language",
    "has a <b>dog": "evidence",
    "dog</b>.\n\nAll dogs": "reasoning",
    "cats are": "language",
}
REPLY = "A **clear** start.\n\n1. Add a reason.\n2. Check <i>verbs</i>."


@pytest.fixture
def post(client, owner, conversation):
    client.force_login(owner)

    def post(route, body=None):
        kind = "application/octet-stream" if route == "file" else "application/json"
        return client.post(
            f"/api/conversations/{conversation.id}/{route}/", body or {}, content_type=kind
        )

    return post


@pytest.fixture
def marked(conversation):
    conversation.draft, conversation.task, conversation.title = DRAFT, "Write about a pet.", "Pets"
    conversation.save()
    figure = Estimate(value=3.14, low=2.5, high=3.8)
    profile = LanguageProfile(
        score=figure, traits={"grammar": figure}, lowest=1, highest=5, scorer="a"
    )
    assessment = Assessment(
        rubric="analytical", score=3, reasons=["It needs support."], language=profile
    )
    outcomes = [
        Outcome(stage="reflection", reply=REPLY, assessment=assessment),
        Outcome(stage="ideas", reply="Think of a walk."),
        Outcome(stage="support", reply="Please call for help."),
    ]
    for each in outcomes:
        done = {
            "status": "done",
            "stage": each.stage,
            "reply": each.reply,
            "outcome": each.model_dump(mode="json"),
        }
        conversation.turns.create(key=each.stage, message="Hi", draft=DRAFT, **done)
    version = conversation.versions.create(number=1, text=DRAFT, rubric="analytical")
    for rank, (quote, kind) in enumerate(NOTES.items()):
        place = {
            "start": DRAFT.index(quote),
            "end": DRAFT.index(quote) + len(quote),
            "quote": quote,
        }
        version.notes.create(
            kind=kind, title="Look", hint=f"Hint {rank}", help=[f"Help {rank}"], rank=rank, **place
        )
    return conversation


def in_a_study(conversation, *features):
    conversation.setup = Setup.objects.create(prompts={}, desk=list(features))
    conversation.save()


def file_in(response):
    return base64.b64decode(response.json()["base64"])


def comments_in(file):
    """Each comment's text, by the words between its marks."""
    document, words, inside = docx.Document(io.BytesIO(file)), {}, set()
    for each in document.element.body.iter():
        if each.tag == qn("w:commentRangeStart"):
            inside.add(int(each.get(qn("w:id"))))
        elif each.tag == qn("w:commentRangeEnd"):
            inside.remove(int(each.get(qn("w:id"))))
        elif each.tag in (qn("w:t"), qn("w:p")):
            for key in inside:
                words[key] = words.get(key, "") + (each.text if each.tag == qn("w:t") else "\n\n")
    return {words[comment.comment_id]: comment.text for comment in document.comments}


def test_opening_a_file_gives_its_text_and_leaves_the_draft_alone(post, marked):
    essay = word_file("".join(map(p, PARAGRAPHS)))
    assert post("file", essay).json() == {"text": ESSAY, "notice": ""}
    refused = post("file", OFFICE + bytes(3_000_000))  # more than other requests may carry
    assert (refused.status_code, refused.json()) == (400, {"error": refusals.OLD_WORD})
    marked.refresh_from_db()
    assert marked.draft == DRAFT


def test_an_account_opens_one_file_at_a_time(post, owner):
    cache.add(f"opening-a-file:{owner.pk}", True)
    assert post("file", b"Hello").status_code == 429


@pytest.mark.parametrize(
    ("size", "let_in"), [(refusals.MAX_BYTES, True), (refusals.MAX_BYTES + 1, False)]
)
async def test_an_oversized_file_is_refused_before_it_is_read(size, let_in):
    seen = []

    async def note(*what):
        seen.append(what[0])

    path = "/api/conversations/00000000-0000-0000-0000-000000000000/file/"
    scope = {"path": path, "headers": [(b"content-length", str(size).encode())]}
    await SmallBodies(note)(scope, None, note)
    assert seen == [scope] if let_in else refusals.TOO_LARGE in seen[1]["body"].decode()


def test_ask_reads_a_word_file_whatever_its_name_and_explains_an_old_one(fake, tmp_path):
    (path := tmp_path / "essay.txt").write_bytes(word_file("".join(map(p, PARAGRAPHS))))
    command = ["ask", "How good is it?", "--condition", "multi-agent", "--draft", str(path)]
    call_command(*command, stdout=StringIO(), stderr=StringIO())
    assert ESSAY in sent(fake, "assess")
    path.write_bytes(OFFICE)
    with pytest.raises(
        CommandError, match=r"essay\.txt cannot be read.*Save it as a Word document"
    ):
        call_command(*command)


def test_a_download_has_each_note_as_a_comment_on_its_own_words_then_the_feedback(post, marked):
    file = file_in(post("download"))
    comments = comments_in(file)
    assert list(comments) == list(NOTES)
    assert comments["I has"] == "Language: Look\nHint 0\nHelp 0"
    text = text_of(file, 10_000)
    assert text.startswith(f"{DRAFT}\n\nTask\n\nWrite about a pet.\n\nScore: 3 out of 5")
    for part in (
        "It needs support.",
        "3.1 (2.5 to 3.8)",
        "A clear start.",
        "2. Check <i>verbs</i>.",
        "of a walk",
    ):
        assert part in text
    assert "call for help" not in text
    assert "changed your draft" not in text


def test_a_download_is_of_the_draft_as_it_is_now(post, marked):
    now = "New\x0b\x01\uffff start. " + DRAFT.replace("So cats are bad.", "The end.")
    marked.title = '../a"b\r\n\x02: 作文?'
    marked.save()
    response = post("download", {"draft": now})
    assert response.json()["name"] == "a b 作文.docx"
    assert list(comments_in(file_in(response))) == list(NOTES)[:3]
    text = text_of(file_in(response), 10_000)
    assert text.startswith("New  start. 😀 I has")
    assert "You have changed your draft since then." in text


def test_the_printed_page_numbers_its_notes_and_keeps_text_as_text(post, marked):
    html = post("printout").json()["html"]
    assert re.findall(r">([^<]*)</mark><sup>(\d)</sup>", html) == [
        ("has", "1"),
        ("dog", "2"),
        ("All dogs", "3"),
        ("cats are", "4"),
    ]
    assert re.findall(r"Hint (\d)", html) == list("0123")
    assert "<strong>clear</strong>" in html
    assert not re.search("<[bi]>", html)


def test_in_a_study_a_file_holds_only_what_every_arm_has(post, marked):
    in_a_study(marked, "download", "language_notes")
    file = file_in(post("download", {"task": "Another task."}))
    assert list(comments_in(file)) == ["I has", "cats are"]
    rest = "Task\n\nWrite about a pet.\n\nThe tutor’s latest reply\n\nThink of a walk."
    assert text_of(file, 10_000) == f"{DRAFT}\n\n{rest}"
    assert "Score" not in post("printout").json()["html"]


def test_a_file_is_not_named_after_a_call_for_help(post, marked):
    marked.turns.exclude(stage="support").delete()
    assert post("download").json()["name"] == "My draft.docx"


def test_a_study_can_switch_files_off(post, marked):
    in_a_study(marked)
    assert [post(route).status_code for route in ("file", "download", "printout")] == [403] * 3


def test_an_empty_draft_is_not_downloaded(post):
    assert post("download").json() == {"error": "Your draft is empty. Write something first."}
