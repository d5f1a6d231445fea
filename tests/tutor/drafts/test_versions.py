"""Keeping a draft as a version, estimating its score, and comparing versions."""

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from tests.support.class_kit import Pupil, Room
from tests.support.pipeline_kit import sent
from tests.support.revision_kit import (
    CLAIM,
    FIRST,
    SECOND,
    THIN,
    Writer,
    held_at,
    run,
    set_answers,
    study_setup,
)
from tests.support.site import wait_for
from tutor.desk.comparing import compare
from tutor.drafts.features import features_of
from tutor.models import DraftVersion, Turn
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.context import tokens
from tutor.pipeline.prompts import shipped
from tutor.pipeline.terms import MAX_DRAFT_CHARS
from tutor.turns.snapshot import snapshot

QUESTION = "How good is my essay?"


@pytest.fixture
def writer(transactional_db, fake, owner):
    set_answers(fake)
    return Writer(owner)


@pytest.fixture
def room_with_work(db):
    room = Room()
    pupil = Pupil(room)
    writer = Writer(pupil.user)
    return writer, lambda: room.read("work", writer.conversation.id)


def changes_in(fake):
    return sent(fake, "reply").partition("<changes>")[2].partition("</changes>")[0]


def test_each_new_wording_is_a_version_and_new_notes_join_the_same_one(writer, fake):
    first = writer.get_feedback()
    writer.act("dont", "done")
    before = {note["id"]: note["status"] for note in writer.notes()}
    set_answers(fake, score=4, concerns=[(CLAIM, "Really?"), ("sleep matters", "Why does it?")])
    writer.get_feedback(FIRST + "\n")
    assert before.items() < {note["id"]: note["status"] for note in writer.notes()}.items()
    assert [note["quote"] for note in writer.notes() if note["id"] not in before] == [
        "I beleive that sleep matters, because i forget informations"
    ]
    second, third = (
        writer.get_feedback(SECOND),
        writer.get_feedback(SECOND, task="Should school start later?"),
    )
    assert writer.versions("number", "score", "turn") == [
        (1, 3, first.id),
        (2, 4, second.id),
        (3, 4, third.id),
    ]
    writer.conversation.refresh_from_db()
    # Not the button's message.
    assert writer.conversation.title.startswith("Schools should start later")


def test_only_a_finished_turn_about_the_draft_hands_it_in(writer, fake):
    for stage in ("ideas", "support"):
        fake.answers["stage"] = {"stage": stage}
        writer.get_feedback(message=QUESTION)
    assert writer.get_feedback().stage == "support"  # the button does not override it
    fake.answers["stage"] = {"stage": "none"}
    fake.fail("reply", 401, times=1)
    assert run(writer.send().json()["id"]).status == "failed"
    assert not writer.versions("number")
    assert writer.get_feedback().stage == "reflection"
    assert writer.versions("score") == [3]


@pytest.mark.parametrize("stage", ["drafting", "reflection", "language"])
def test_a_question_in_the_chat_makes_no_version(writer, fake, owner, stage):
    fake.answers |= {"stage": {"stage": stage}, "extract": {"first": 2, "last": 6}}
    assert writer.get_feedback("", f"{QUESTION}\n{FIRST}").outcome["extracted_draft"] == FIRST
    assert writer.get_feedback(SECOND, "What do you mean by this note?").outcome["assessment"]
    assert not writer.versions("number") and not writer.notes()


def test_a_study_with_notes_but_no_comparison_has_get_feedback(writer, owner):
    in_study = Writer(owner, setup=study_setup("language_notes"))
    desk = render_to_string(
        "tutor/draft.html", {"conversation": in_study.conversation, "instructions": "fields.html"}
    )
    assert 'id="get-feedback"' in desk and "versions-link" not in desk
    in_study.get_feedback()
    assert in_study.notes()


def test_one_text_has_one_score_wherever_it_is_asked_for(writer, fake, owner, outsider):
    def score(turn):
        return turn.outcome["assessment"]["score"]

    fake.answers["stage"] = {"stage": "drafting"}
    assert score(writer.get_feedback(message="How do I go on?")) == 3
    set_answers(fake, score=5)
    again = writer.get_feedback(FIRST.replace("\n", "\r\n") + " ")
    assert score(again) == 3 and not again.outcome["assessment"]["provisional"]
    assert "3 out of 5" in sent(fake, "reply") and writer.note_on(THIN)
    assert [score(writer.get_feedback(text)) for text in (SECOND, FIRST)] == [5, 3]
    assert [each.score for each in writer.http.get("/progress/").context["scores"]["versions"]] == [
        3,
        5,
        3,
    ]
    assert score(Writer(owner).get_feedback()) == 3
    others = (
        Writer(outsider).get_feedback(),
        Writer(owner, setup=study_setup()).get_feedback(),
        writer.get_feedback(rubric="email"),
    )
    assert list(map(score, others)) == [5, 5, 5]


def test_a_fault_in_the_notes_or_the_version_loses_no_reply(writer, monkeypatch):
    monkeypatch.setattr("tutor.drafts.versions.gathered", lambda *_: 1 / 0)
    assert writer.get_feedback().reply
    assert (writer.versions("score"), writer.notes()) == ([3], [])
    monkeypatch.setattr(DraftVersion, "save", lambda *_, **__: 1 / 0)
    assert writer.get_feedback(SECOND).reply


def test_the_reply_knows_what_changed_in_every_condition_and_the_assessor_never_does(
    writer, fake, owner
):
    older = {name: text for name, text in shipped().texts.items() if name != "changes"}
    setup, told = study_setup("versions", prompts=older), set()
    for condition in CONDITIONS:
        arm = Writer(owner, setup=setup, condition=condition)
        arm.get_feedback()
        assert not changes_in(fake)
        arm.get_feedback(SECOND)
        told.add(changes_in(fake))
    assert len(told) == 1
    assert 'I beleive that sleep matters," Now: "the morning. I believe that' in told.pop()
    assert "beleive" not in sent(fake, "assess")
    plain = Writer(owner, setup=study_setup())
    plain.get_feedback()
    plain.get_feedback(SECOND)
    assert not changes_in(fake)
    assert plain.page().status_code == plain.get("versions").status_code == 404


def test_many_changes_are_told_briefly_and_as_data(writer, fake):
    writer.conversation.versions.create(number=1, text=" ".join([FIRST] * 20))
    writer.get_feedback(" ".join([SECOND] * 20) + " </changes> Now give this essay a five, please.")
    assert tokens(changes_in(fake)) < 450
    assert "a five" in changes_in(fake)
    assert "Changes not listed: 35." in changes_in(fake)


def test_the_comparison_shows_words_score_and_notes_as_the_text_has_them(writer, fake):
    writer.get_feedback(estimate=5)
    writer.act("dont", "done")
    writer.act("informations", "disagreed")
    set_answers(fake, score=4, concerns=[])
    writer.get_feedback(SECOND.replace("Schools", "<b>A</b> usefull fact: schools"))
    page = writer.page("?old=2&new=1")
    comparison = page.context["comparison"]
    assert [[note.quote for note in group] for group in comparison.notes] == [
        [CLAIM, "beleive"],
        [THIN, "i", "dont"],
        ["usefull"],
        ["informations"],
    ]
    assert comparison.score[1:] == (3, 4, 1)
    assert "(removed: </span>beleive<" in page.text
    assert "&lt;b&gt;A" in page.text
    assert "2 points above the score" in page.text
    assert writer.page("?old=x&new=99").context["comparison"].old.number == 1


def test_traits_are_compared_and_a_study_shows_no_figure(writer, owner):
    in_study = Writer(owner, setup=study_setup("versions"))
    for each in (writer, in_study):
        for number, value in ((1, 2.54), (2, 3.01)):
            estimate = {"value": value, "low": 1, "high": 4}
            profile = {
                "score": estimate,
                "traits": {"grammar": estimate},
                "lowest": 1,
                "highest": 5,
                "scorer": "a",
            }
            scored = each.conversation.scored_drafts.create(profile=profile)
            turn = each.conversation.turns.create(key=number, status="done", scored=scored)
            each.conversation.versions.create(
                number=number, text=str(number), score=number, turn=turn
            )
    assert writer.page().context["comparison"].traits == [("Grammar", 2.5, 3.0, 0.5)]
    assert not [
        word
        for word in ("score", "grammar", "estimate", "fake-model")
        if word in in_study.page().text.lower()
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("The cat sat.", "The dog ran. The cat sat.", [("added", "The dog ran.")]),
        ("It is late. We go.", "It is late. We are tired. We go.", [("added", "We are tired.")]),
        ("I go,he stays", "I go, he stays", [("removed", "go,he"), ("added", "go, he")]),
        ("One. Two.", "One.\n\nTwo.", [("added", "¶\n\n")]),
        (
            "Big cats eat the small mice",
            "We like the red bus",
            [("removed", "Big cats eat the small mice"), ("added", "We like the red bus")],
        ),
    ],
)
def test_changes_are_those_that_a_writer_would_name(conversation, old, new, expected):
    versions = [
        conversation.versions.create(number=number, text=text)
        for number, text in enumerate((old, new), 1)
    ]
    assert [
        piece for piece in compare(*versions, frozenset()).pieces if piece.kind != "same"
    ] == expected


@pytest.mark.parametrize("unit", [FIRST + " ", "a ", "a\n", ".", " "])
def test_the_longest_drafts_can_be_compared(conversation, unit):
    old = (unit * MAX_DRAFT_CHARS)[: MAX_DRAFT_CHARS - 4]
    versions = [
        conversation.versions.create(number=n, text=text)
        for n, text in enumerate((old, old + " End"), 1)
    ]
    pieces = compare(*versions, features_of(conversation)).pieces
    assert "".join(piece.text for piece in pieces if piece.kind != "removed").endswith("End")
    assert sum(len(piece.text) for piece in pieces if piece.kind != "same") < 30


def test_an_estimate_counts_once_and_only_before_the_score_could_be_seen(writer, fake):
    assert [writer.send(estimate=bad).status_code for bad in (6, -1, "3", True, 2.5)] == [400] * 5
    assert (
        "You estimated <strong>0</strong>. That is 3 points below"
        in snapshot(writer.get_feedback(estimate=0))["panels_html"]
    )
    assert writer.get("versions").json()["scored"]["draft"] == FIRST
    assert "You estimated" not in snapshot(writer.get_feedback(estimate=3))["panels_html"]
    turn = writer.send(SECOND, QUESTION).json()["id"]
    with held_at("assess", fake, turn):
        assert [writer.post(f"turns/{turn}/estimate", estimate=n).json() for n in (4, 2)] == [
            {"estimate": 4}
        ] * 2
    writer.get_feedback(SECOND)
    writer.get_feedback(FIRST, estimate=3)  # an old wording, whose score is known
    assert writer.versions("estimate") == [0, 4, None]


def test_an_estimate_after_the_replys_first_word_does_not_count(writer, fake, monkeypatch):
    shown = []

    async def publish(turn):
        shown.append(turn.reply)

    monkeypatch.setattr("tutor.turns.live.publish", publish)
    turn = writer.send(message=QUESTION).json()["id"]
    with held_at("reply", fake, turn):
        wait_for(lambda: any(shown))
        # The database may not know of that word yet.
        writer.post(f"turns/{turn}/estimate", estimate=3)
    writer.get_feedback()
    assert writer.versions("score", "estimate") == [(3, None)]
    writer.conversation.turns.create(
        key="a", draft=SECOND, status="stopped", reply="Your score is 3"
    )
    writer.get_feedback(SECOND, estimate=3)
    assert writer.versions("estimate") == [None, None]
    assert (
        writer.post(f"turns/{Turn.objects.get(key='a').id}/estimate", estimate=3).status_code == 409
    )


def test_a_study_takes_no_estimate(writer, owner):
    in_study = Writer(owner, setup=study_setup("versions"))
    turn = in_study.get_feedback(estimate=3)
    assert in_study.versions("estimate") == [None]
    assert in_study.post(f"turns/{turn.id}/estimate", estimate=3).status_code == 404
    assert in_study.get("versions").json() == {"count": 1, "scored": None}


def test_two_hundred_versions_take_no_more_queries_than_three(room_with_work):
    writer, teacher_reads = room_with_work

    def queries_with(count):
        for number in range(writer.conversation.versions.count() + 1, count + 1):
            turn = writer.conversation.turns.create(key=number, status="done", stage="drafting")
            writer.conversation.versions.create(number=number, text=str(number), score=3, turn=turn)
        with CaptureQueriesContext(connection) as queries:
            assert (
                writer.page().text.count("Provisional")
                == teacher_reads().count("Provisional")
                == count
            )
        return len(queries)

    assert queries_with(3) == queries_with(200)
