"""The progress page."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.participant_kit import make_study
from tutor.drafts.advice import ADVICE
from tutor.language.proofreading import TYPES, UNKNOWN
from tutor.practice.charts import MAX_POINTS, chart

HUNDRED_WORDS = "word " * 100


def profile(grammar, scorer="a", **more):
    figure = {"value": grammar, "low": grammar - 0.5, "high": grammar + 0.5}
    return {
        "score": figure,
        "traits": {"grammar": figure},
        "lowest": 1,
        "highest": 5,
        "scorer": scorer,
    } | more


def add_version(conversation, language=None, model="m", text=HUNDRED_WORDS, **values):
    number = conversation.versions.count() + 1
    scored = conversation.scored_drafts.create(profile=language) if language else None
    turn = conversation.turns.create(key=str(number), status="done", model=model, scored=scored)
    conversation.versions.create(number=number, text=text, rubric="email", turn=turn, **values)


@pytest.fixture
def look(client, owner):
    client.force_login(owner)
    return lambda: client.get("/progress/")


def test_with_no_version_the_page_says_what_to_do_and_shows_no_other_work(
    look, owner, outsider, fake
):
    add_version(owner.conversations.create(setup=make_study().versions.get().setup), score=4)
    add_version(outsider.conversations.create(), score=4)
    assert "Your progress starts with one draft" in look().text


def test_two_hundred_versions_take_no_more_queries_than_one(look, conversation):
    def queries():
        with CaptureQueriesContext(connection) as made:
            return look().text, len(made)

    add_version(conversation, profile(3), score=0, estimate=0)
    look()
    page, for_one = queries()
    assert "0 out of 5" in page and "the same as the score" in page
    for number in range(199):
        add_version(conversation, profile(3), score=number % 6, estimate=3)
    page, for_many = queries()
    assert for_many == for_one
    assert max(points.count(",") for points in re.findall(r'points="(.*?)"', page)) <= MAX_POINTS
    assert "average of up to 9 versions" in page and page.count(", version 200<") == 4


def test_a_chart_puts_each_value_on_its_scale():
    drawn = chart({"solid": [1, 2, 5]}, 1, 5)
    assert drawn.lines[0].points == [("0.0", "100.0"), ("50.0", "75.0"), ("100.0", "0.0")]
    assert drawn.ticks[1] == ("2", "75.0")


def test_guesses_zeros_and_another_scorers_figures_are_not_joined_to_the_line(look, conversation):
    add_version(conversation, profile(4.4, scorer="old"), model="old", score=5)
    for language in (
        profile(2.5),
        profile(1.1, too_short=True),
        profile(3.2),
        profile(0, zero_reason="Copied"),
    ):
        add_version(conversation, language, score=3)
    add_version(conversation)  # not scored yet
    shown = look().context
    assert [values for _, values in shown["traits"]["rows"]] == [[2.5], [3.2]]
    assert shown["traits"]["left_out"] == 1
    assert [len(line.points) for line in shown["scores"]["chart"].lines] == [1, 4]


@pytest.mark.parametrize(
    ("estimates", "verdict"),
    [
        (
            [2],
            (
                "Your last estimate was lower than the score. After 3 estimates you will see a "
                "pattern."
            ),
        ),
        ([2, 2, 2], "Lately you guess lower than the score, by about 1 point."),
        (
            [5, 5, 5, 4, 4, 3],
            "Lately you guess higher than the score, by about 1.3 points. You are getting closer.",
        ),
        (
            [3] * 6,
            (
                "Lately your estimates are close to the scores. You are about as close as you were "
                "at first."
            ),
        ),
        (
            [3, 3, 3, 5, 1, 3],
            "Lately you sometimes guess too high, and sometimes too low. You were closer at first.",
        ),
    ],
)
def test_a_sentence_says_how_the_learner_estimates(look, conversation, estimates, verdict):
    for estimate in estimates:
        add_version(conversation, score=3, estimate=estimate)
    assert f"<p>{verdict}</p>" in look().text


def test_an_error_recurs_only_across_texts_and_mending_it_in_a_text_is_not_a_fall(look, owner):
    for number, spelling in enumerate([4, 4, 2, 0]):
        conversation = owner.conversations.create()
        once = {"Comparing": 3} if number == 0 else {}
        add_version(
            conversation, text=HUNDRED_WORDS * 2, slips={"Spelling": spelling, "A or an": 2} | once
        )
        add_version(conversation, slips=once)
    assert look().context["recurring"] == [
        ("A, an and the", ADVICE["article"], 4, 1, 1, "About the same"),
        ("Spelling", ADVICE["spelling"], 3, 2, 0.5, "Falling"),
    ]


def test_errors_are_shown_in_every_hundred_words_by_type_and_only_one_checks_are_joined(
    look, conversation
):
    add_version(conversation, slips={"Spelling": 1})  # by an older release
    add_version(
        conversation,
        text=HUNDRED_WORDS * 2,
        slips={"article": 8, "tense": 3, UNKNOWN: 1},
        detector="rules",
    )
    add_version(conversation, slips={"article": 1}, detector="rules")
    add_version(conversation, notes_due=True)
    page = look()
    errors = page.context["errors"]
    assert errors["kinds"] == ["All errors", "A, an and the", "Tense", "Words to check"]
    assert [rates for _, rates in errors["rows"]] == [(6, 4, 1.5, 0.5), (1, 1, 0, 0)]
    assert [line[:3] for line in errors["lines"]] == [("A, an and the", 4, 1), ("Tense", 1.5, 0)]
    assert "We left out 2 versions" in page.text


def test_every_known_type_has_advice():
    assert ADVICE.keys() == TYPES.keys() - {UNKNOWN}
