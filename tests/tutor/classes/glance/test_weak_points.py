"""The weakest criteria, the commonest errors and flaws, and what may go on the wall."""

import pytest

from tests.support.class_kit import add_version, text_of
from tests.support.mark_kit import Screen, at_work, hand_in, room_with_task
from tests.support.results_kit import changed
from tutor.classes.assignments import handing_in
from tutor.models import Disclosure, Setup, TutorReading

pytestmark = pytest.mark.django_db
AGREEMENT, SPELLING = "Subject and verb", "Spelling"
CAUSE = "I wore red and we won, so red wins games."


@pytest.fixture
def room():
    return room_with_task()


def with_errors(room, name, text, *errors):
    pupil = at_work(room, name, text)
    pupil.version = add_version(pupil.conversation, text, slips=errors)
    return pupil


def with_flaw(room, name, sentence=CAUSE, flaw="false_cause"):
    pupil = with_errors(room, name, sentence)
    span = {"start": 0, "end": len(sentence), "quote": sentence, "rank": 0}
    pupil.version.notes.create(kind="reasoning", flaw=flaw, hint="Why?", **span)
    return pupil


def page(room, **query):
    return room.client.get(room.url("weak_points"), query)


def counts(room, kind="errors", **query):
    return [(each.name, each.pupils, each.times) for each, *_ in page(room, **query).context[kind]]


def examples(room, kind="errors"):
    listed = page(room).context[kind]
    return [f"{each.before}[{each.words}]{each.after}" for _, shown, _ in listed for each in shown]


def propose(pupil, **scores):
    proposals = {name: {"score": score, "reason": ""} for name, score in scores.items()}
    TutorReading.objects.filter(submission=pupil.submission).update(proposals=proposals)


def test_errors_rank_by_pupils_in_their_latest_texts_and_a_preview_never_counts(room):
    ana = with_errors(room, "Ana", "dont", ("Apostrophes", "dont"))
    spelt = [(SPELLING, word) for word in ("wich", "becuase", "realy")]
    add_version(ana.conversation, "He go wich becuase realy.", slips=[(AGREEMENT, "go"), *spelt])
    ben = with_errors(room, "Ben", "It work well. No more.", (AGREEMENT, "work"))
    add_version(ben.user.conversations.create(), "My own pracise.", slips=[(SPELLING, "pracise")])
    room.post("preview_task", room.task.id)
    preview = room.teacher.conversations.get()
    add_version(preview, "She go.", slips=[(AGREEMENT, "go")])
    handing_in.hand_in(preview.class_work, "She go.")
    assert counts(room, task=room.task.id) == [(AGREEMENT, 2, 2), (SPELLING, 1, 3)]
    assert counts(room) == [(SPELLING, 2, 4), (AGREEMENT, 2, 2)]
    assert "It [work] well." in examples(room) and "My own [pracise]." in examples(room)


def test_a_struck_note_does_not_count_even_in_the_next_text(room):
    text = "He go home. She like it."
    ana = hand_in(with_errors(room, "Ana", text, (AGREEMENT, "go"), (AGREEMENT, "like")), text)
    ben, _ = hand_in(with_flaw(room, "Ben"), CAUSE), with_flaw(room, "Cem")
    assert counts(room, "flaws") == [("A cause that is not shown", 2, 2)]
    Screen(room, ana.submission).decide("go", "struck")
    Screen(room, ben.submission).decide(CAUSE, "struck")
    assert examples(room) == ["She [like] it."] and counts(room) == [(AGREEMENT, 1, 1)]
    hand_in(ben, f"Here is my view. {CAUSE}")
    assert counts(room, "flaws") == [("A cause that is not shown", 1, 1)]


def test_a_note_that_was_edited_or_disputed_counts_but_is_no_example(room):
    ana = hand_in(with_errors(room, "Ana", "He go.", (AGREEMENT, "go")), "He go.")
    Screen(room, ana.submission).decide("go", "edited", "Think of the tense.")
    with_errors(room, "Ben", "It work.", (AGREEMENT, "work")).version.notes.update(
        status="disagreed"
    )
    with_errors(room, "Cem", "We is.", (AGREEMENT, "is")).version.notes.update(withdrawn=True)
    assert counts(room) == [(AGREEMENT, 2, 2)] and examples(room) == []


@pytest.mark.parametrize(
    ("sentence", "words", "example"),
    [
        ("Mark like it.", "like", "••• [like] it."),
        ("Zoe like it, and zoe\u0308 too.", "like", "••• [like] it, and ••• too."),
        ("My friend garcia like MARK’s bike.", "like", "My friend ••• [like] ••• bike."),
        ("I think Will and 李娜 is late.", "is", "I think ••• and ••• [is] late."),
        ("She will say that it are late.", "are", "She will say that it [are] late."),
        ("Oluwaseun and Mr Brown is here.", "is", "••• and ••• ••• [is] here."),
        ("Write to bo7@example.org, he like it.", "like", "Write to •••, he [like] it."),
        ("I met Dmitry there.", "Dmitry", None),
        ("I met garcía there.", "garcía", None),
    ],
)
def test_an_example_shows_no_name(room, sentence, words, example):
    changed(at_work(room, "Ben").membership, name="Will Zoë 李娜")
    changed(with_errors(room, "Ana", sentence, (AGREEMENT, words)).membership, name="García, Mark")
    assert examples(room) == ([example] if example else [])


def test_a_correction_shows_no_name(room):
    ana = with_errors(room, "Ana", "I met rose there.", ("Capital letters", "rose"))
    ana.version.notes.update(fix="Rose")
    assert examples(room) == []


@pytest.mark.parametrize("record", ["disclosure", "alert", "turn", "none"])
def test_nothing_from_a_text_that_tells_of_danger_is_an_example(room, record):
    text = (
        "I want to kill myself becuase of it." if record == "none" else "It is late becuase of it."
    )
    ana = with_errors(room, "Ana", text, (SPELLING, "becuase"))
    if record == "disclosure":
        Disclosure.objects.create(learner=ana.user, conversation=ana.conversation)
    elif record == "alert":
        ana.membership.alerts.create(conversation=ana.conversation)
    elif record == "turn":
        ana.conversation.turns.create(key="1", stage="support", status="done")
    assert counts(room) == [(SPELLING, 1, 1)] and "becuase" not in page(room).text


def test_the_wall_shows_only_what_was_ticked_and_as_text(room):
    with_errors(room, "Ana", "He go <a> home.", (AGREEMENT, "go"))
    with_flaw(room, "Ben"), with_flaw(room, "Cem", "Girls cannot count.", "stereotype")
    context = page(room).context
    ticked = [
        example.key
        for _, shown, is_ticked in [*context["errors"], *context["flaws"]]
        for example in shown
        if is_ticked
    ]
    with_errors(room, "Dee", "It arrive later.", (AGREEMENT, "arrive"))
    wall = room.client.get(room.url("wall"), {"show": ticked})
    assert "He <mark>go</mark> &lt;a&gt; home." in wall.text and CAUSE in wall.text
    assert not [word for word in ("Ana", "Ben", "Girls", "arrive") if word in text_of(wall)]
    assert "Nothing is ticked" in room.read("wall")


def test_the_weakest_criterion_comes_first_and_the_teachers_level_beats_the_tutors(room):
    ana, ben = hand_in(at_work(room, "Ana")), hand_in(at_work(room, "Ben"))
    propose(ana, Ideas=1, Style=4), propose(ben, Ideas=3, Style=2)
    Screen(room, ana.submission).set_levels(Ideas=4, Style=1)
    Screen(room, ben.submission).set_levels(Ideas=2)
    response = page(room)
    [(_, criteria)] = response.context["rubrics"]
    assert [(each.criterion.name, each.mean) for each in criteria] == [("Style", 1.5), ("Ideas", 3)]
    assert text_of(response).count("only proposed by the tutor") == 1
    wall = text_of(room.client.get(room.url("wall"), {"show": criteria[0].key}))
    assert "To work on: Style" in wall and "Worth 4" in wall and "1.5" not in wall


def test_of_work_in_a_study_only_the_teachers_own_levels_count(room):
    ana = hand_in(with_errors(room, "Ana", "He go.", (AGREEMENT, "go")), "He go.")
    propose(ana, Ideas=1, Style=4)
    Screen(room, ana.submission).set_levels(Ideas=4)
    changed(ana.conversation, setup=Setup.objects.create(prompts={}))
    [(_, criteria)] = page(room).context["rubrics"]
    assert [(each.given, each.proposed) for each in criteria] == [([4], [])] and not counts(room)
