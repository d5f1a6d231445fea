"""Looking up a word of the draft."""

import pytest
from django.urls import reverse

pytestmark = pytest.mark.django_db


@pytest.fixture
def look_up(client, conversation):
    client.force_login(conversation.owner)
    path = reverse("api:look_up", args=[conversation.id])
    return lambda word, sentence="": client.post(
        path, {"word": word, "sentence": sentence}, "application/json"
    )


def test_the_card_has_the_dictionary_form_and_the_sense_of_the_sentence(look_up):
    card, others = (
        look_up("books,", "She books a room for us.").json()["html"].split("Other meanings")
    )
    assert ">book</span>" in card
    assert "<small>verb</small>" in card
    assert "<li>" in others
    assert "<small>noun</small>" in look_up("books", "I read two books.").json()["html"]


@pytest.mark.parametrize(
    ("word", "says"),
    [("the", "grammar word"), ("enviroment", "environment"), ("x<img>y", "not in the dictionary")],
)
def test_a_word_with_no_entry_gets_a_plain_message(look_up, word, says):
    html = look_up(word).json()["html"]
    assert says in html
    assert "<img" not in html


@pytest.mark.parametrize(
    ("word", "says"), [(" 1. ", "select a word"), ("a" * 101, "limit is 100"), (7, "must be text")]
)
def test_what_is_no_word_is_refused(look_up, word, says):
    answer = look_up(word)
    assert answer.status_code == 400
    assert says in answer.json()["error"]


def test_a_desk_without_the_dictionary_refuses(look_up, monkeypatch):
    monkeypatch.setattr(
        "tutor.desk.access.features_of", lambda conversation: frozenset(["ask_about"])
    )
    assert look_up("book").status_code == 403
