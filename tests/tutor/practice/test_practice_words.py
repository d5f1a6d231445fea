"""The word bank."""

import pytest

from tests.support.participant_kit import make_study
from tutor.language import wordnet
from tutor.models import BankWord, WordUse
from tutor.pipeline.terms import Card
from tutor.practice.inflections import pattern_of, plain
from tutor.practice.word_bank import add_lesson, mark_uses

RELUCTANT = Card(
    word="reluctant", part_of_speech="adjective", level="B2", examples=["He was reluctant to go"]
)


def teach(conversation, *cards, draft=""):
    key = str(conversation.turns.count())
    add_lesson(conversation.turns.create(key=key, status="done", draft=draft), list(cards))


def add_version(conversation, text):
    version = conversation.versions.create(number=conversation.versions.count() + 1, text=text)
    mark_uses(version)


def card_for(word):
    sense = wordnet.define(word).senses[0]
    return Card(word=word, part_of_speech=sense.part_of_speech, definition=sense.definition)


@pytest.mark.parametrize(
    ("word", "part_of_speech", "uses", "others"),
    [
        (
            "art",
            "noun",
            ["Art matters", "the arts", "‘art’", "art's value"],
            ["start", "article", "state-of-the-art"],
        ),
        ("car", "noun", ["two cars"], ["she cared", "he cares"]),
        ("hop", "verb", ["hopping", "hopped"], ["hoping", "hoped", "hopes"]),
        ("study", "verb", ["studies", "studied", "studying"], ["student"]),
        ("agree", "verb", ["agreed", "agreeing"], ["disagree"]),
        ("seek", "verb", ["they sought help"], ["seeker"]),
        ("win", "verb", ["we won"], ["we won’t", "wine", "wines"]),
        ("criterion", "noun", ["three criteria"], ["critic"]),
        ("happy", "adjective", ["happier"], ["unhappy"]),
        ("wrong", "adjective", ["a wrong turn"], ["worse", "the worst"]),
        ("bad", "adjective", ["worse", "the worst"], ["badge"]),
        ("program", "verb", ["programmed", "programming", "programs"], ["programmer"]),
        ("new", "adjective", ["newest"], ["the news"]),
        (
            "give up",
            "verb",
            ["gave up", "giving it up", "gave the plan up"],
            ["give a speech up there", "give, up"],
        ),
        ("point of view", "noun", ["points of view"], ["the point of viewing", "a point"]),
        ("long-term", "adjective", ["in the long term", "long-term"], ["long terms"]),
        (
            "to take something into account",
            "",
            ["took the high cost into account", "taken into account"],
            ["take"],
        ),
        ("make up one's mind", "verb", ["made up her mind"], ["made up a story"]),
        ("in spite of", "", ["In spite of it"], ["in spite"]),
    ],
)
def test_a_word_is_found_in_any_of_its_forms_and_never_inside_another(
    word, part_of_speech, uses, others
):
    pattern = pattern_of(word, part_of_speech)
    assert [text for text in uses + others if pattern.search(plain(text))] == uses


def test_each_word_goes_in_once_in_its_base_form_and_a_misspelling_stays_out(conversation):
    teach(
        conversation,
        card_for("obstacles"),
        Card(word="despite"),
        Card(word="enviroment"),
        Card(word="?!"),
    )
    teach(conversation, card_for("obstacle"), Card(word="Despite"))
    assert sorted(word.card["word"] for word in conversation.owner.bank_words.all()) == [
        "despite",
        "obstacle",
    ]


def test_no_word_comes_from_a_study(owner, fake):
    teach(owner.conversations.create(setup=make_study().versions.get().setup), RELUCTANT)
    assert not BankWord.objects.exists()


def test_only_a_new_sentence_of_ones_own_earns_the_mark(client, owner, outsider, conversation):
    teach(conversation, RELUCTANT, draft="I am reluctant, I think.")
    add_version(conversation, "I am reluctant, I think. He was reluctant to go.")
    add_version(outsider.conversations.create(), "Somebody else is reluctant.")
    assert not WordUse.objects.exists()
    later = owner.conversations.create()
    add_version(later, "School starts early. Pupils are <b>reluctant</b> to get up! That is why.")
    add_version(later, "Teachers are reluctant too.")
    assert WordUse.objects.get().sentence == "Pupils are <b>reluctant</b> to get up!"
    client.force_login(owner)
    page = client.get("/words/?show=used").text
    assert (
        "used 1 of your 1 word." in page
        and "Pupils are &lt;b&gt;reluctant" in page
        and "B2" in page
    )
    assert "You have used every word" in client.get("/words/?show=unused").text
    later.delete()
    assert "Pupils" not in client.get("/words/").text


def test_a_learner_removes_only_their_own_word(client, owner, outsider, conversation):
    teach(conversation, RELUCTANT)
    teach(outsider.conversations.create(), RELUCTANT)
    client.force_login(owner)
    for _ in range(2):
        assert (
            "No words yet" in client.post("/words/remove/", {"word": "reluctant"}, follow=True).text
        )
    assert BankWord.objects.get().user == outsider
