import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.measures import held_out
from tests.support.no_encoder import break_encoder
from tests.support.pipeline_kit import turn
from tutor.language import corpus, senses, wordnet
from tutor.language.difficulty import just_above, word_level
from tutor.language.wordnet import define


def test_the_first_sense_is_the_one_in_the_sentence():
    assert held_out.share(held_out.senses_right(held_out.rows("senses")[::6])) >= 0.75


def test_every_everyday_sentence_belongs_to_a_sense_of_its_word():
    rows = [
        line.split(" | ") for line in senses.EVERYDAY.read_text(encoding="utf-8").splitlines()[1:]
    ]
    with corpus.LOCK:
        assert not [
            row for row in rows if row[0] not in corpus.reader().synset(row[1]).lemma_names()
        ]


def test_the_part_of_speech_still_follows_the_sentence_without_the_encoder(monkeypatch):
    break_encoder(monkeypatch)
    assert define("book", "You should book a room.").senses[0].part_of_speech == "verb"
    assert define("book", "I lost the book.").senses[0].part_of_speech == "noun"


def test_the_word_is_found_in_another_form_far_into_a_text():
    context = held_out.ESSAY * 20 + " She watered the flowers."
    assert define("water", context).senses[0].part_of_speech == "verb"


@pytest.mark.parametrize(
    ("typed", "base"),
    [
        ("children", "child"),
        ("“Went,”", "go"),
        (" STUDIES! ", "study"),
        ("student’s", "student"),
        ("gave up", "give up"),
        ("to give something up", "give up"),
        ("looking forward to", "look forward"),
        ("points of view", "point of view"),
        ("well known", "well-known"),
    ],
)
def test_a_word_is_found_as_learners_type_it(typed, base):
    assert define(typed).base == base


@pytest.mark.parametrize(
    ("typed", "base"), [("was", "be"), ("has", "have"), ("is", "be"), ("are", "be"), ("does", "do")]
)
def test_a_helping_verb_is_never_a_noun_with_the_same_letters(typed, base):
    entry = define(typed)
    assert entry.base == base
    assert {sense.part_of_speech for sense in entry.senses} == {"verb"}


@pytest.mark.parametrize(
    "word",
    ["tool", "know", "love", "bed", "screw", "spade", "bull", "mess up", "fairy", "nonsense"],
)
def test_an_ordinary_word_shows_no_obscene_or_slur_sense(word):
    shown = define(word).model_dump_json().lower()
    assert '"definition"' in shown
    assert not [
        rude
        for rude in ("obscene", "slur", "offensive", "fuck", "shit", "penis", "nigg")
        if rude in shown
    ]


def test_a_word_that_is_only_rude_gets_a_note():
    assert define("asshole") == wordnet.Entry(word="asshole", note=wordnet.RUDE)


@pytest.mark.parametrize(
    "word", ["despite", "Because", "it", "us", "who", "in", "an", "or", "doesn't", "in spite of"]
)
def test_a_function_word_gets_no_false_entry(word):
    entry = define(word, f"We went out {word} the rain.")
    assert (entry.senses, entry.note) == ([], wordnet.FUNCTION_WORD)


def test_a_modal_verb_has_an_entry_only_where_it_is_a_noun():
    assert define("can", "I can swim.").senses == []
    assert define("can", "Open a can of beans.").senses[0].synset.startswith("can.n")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("recieve", "receive"), ("enviroment", "environment"), ("becuase", "because")],
)
def test_a_misspelling_gets_a_suggestion_and_no_entry(typed, meant):
    entry = define(typed)
    assert (entry.senses, entry.note, entry.suggestions[0]) == ([], wordnet.UNKNOWN, meant)


def test_a_sense_has_its_opposites_and_its_family():
    sense = define("happy").senses[0]
    assert "unhappy" in sense.antonyms
    assert "happiness" in sense.related
    assert "happy" not in sense.synonyms


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.text(max_size=20) | st.sampled_from(["bank", "to", "to it", "a b", "x" * 500]),
    st.text(max_size=40),
)
def test_any_text_gets_senses_or_a_note(word, context):
    entry = define(word, f"{context} {word} {context}")
    assert bool(entry.senses) != bool(entry.note)


def test_look_ups_from_eight_threads_agree_with_those_from_one():
    words = sorted(set(held_out.ESSAY.lower().split())) * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(define, words)) == [define(word) for word in words]


def test_two_first_uses_at_once_make_one_whole_copy_and_load_no_science_library(tmp_path):
    (tmp_path / "wordnet.partial").mkdir()  # as an interrupted first use leaves it
    script = (
        "import sys; from tutor.language.wordnet import "
        "define;print(define('zygote').senses[0].synset, {'scipy', 'sklearn', 'pandas'} & "
        "set(sys.modules))"
    )
    env = os.environ | {"TUTOR_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.Popen([sys.executable, "-c", script], env=env, stdout=subprocess.PIPE, text=True)
        for _ in "ab"
    ]
    assert [run.communicate()[0].strip() for run in runs] == ["zygote.n.01 set()"] * 2
    assert {file.stat().st_nlink for file in (tmp_path / "wordnet-3.0").iterdir()} == {1}


def test_harder_words_have_higher_levels():
    assert word_level("dog") == word_level("Dogs") == "A1"
    assert word_level("dog") < word_level("sustainable") < word_level("ubiquitous")
    assert word_level("xqzzy") == word_level("") == ""


@pytest.mark.parametrize(
    ("words", "levels"),
    [
        ("banana umbrella homework vegetable delicious expensive café", "A1 A2"),
        ("pollution renewable consequence significant environment community", "B1 B2"),
        ("biodiversity meticulous mitigate zygote", "C1 C2"),
    ],
)
def test_a_word_has_the_level_that_a_teacher_would_expect(words, levels):
    assert not [word for word in words.split() if word_level(word) not in levels.split()]


def test_a_word_that_only_wordnet_knows_has_a_level():
    assert define("aardwolf").level == "C2"


@pytest.mark.parametrize(
    ("learner", "offered", "taught"),
    [
        ("B1", "A1 B1 B2 B2 C1 C2", "B2 B2 C1"),
        ("A2", "A1 A2 B1 C2", "A2 B1"),
        ("A1", "C2 B2 C1", "B2"),
        ("C2", "A1 C2 B1", "C2"),
        ("native", "A1 B2", "B2"),
        ("", "A1", "A1"),
    ],
)
def test_a_lesson_keeps_the_words_just_above_the_learner_and_is_never_empty(
    learner, offered, taught
):
    levels = {f"word{place}": level for place, level in enumerate(offered.split())}
    assert [levels[word] for word in just_above(levels, learner, 6)] == taught.split()


async def test_a_lesson_teaches_the_asked_word_at_any_level_and_adds_only_words_just_above(fake):
    fake.answers["stage"] = {"stage": "vocabulary"}
    fake.answers["vocab_fetch"] = {
        "words": ["dog", "banana", "sustainable", "meticulous", "crucial"]
    }
    outcome, _ = await turn("What does dog mean?", condition="multi-agent")
    assert [card.word for card in outcome.lesson] == ["dog", "sustainable", "crucial"]


def run_define(*arguments):
    call_command("define", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_the_command_prints_json_with_the_best_fit_first():
    entry = json.loads(
        run_define("bank", "--context", "I opened an account at the bank.", "--json")
    )
    assert (entry["word"], entry["level"]) == ("bank", "A1")
    assert entry["senses"][0].keys() >= {"synset", "definition", "examples", "synonyms"}
    assert "financial institution" in entry["senses"][0]["definition"]


def test_the_command_prints_a_readable_entry():
    assert run_define("gave", "up").startswith("gave up → give up (B1)\n 1. verb: ")
    assert "Did you mean: receive" in run_define("recieve")
    with pytest.raises(CommandError, match="no word"):
        run_define(" ")


@pytest.mark.parametrize("word", ["amazing", "dismal", "sublime", "gentle"])
def test_a_definition_has_no_leftovers_of_its_examples(word):
    for sense in define(word).senses:
        assert "; ;" not in sense.definition
        assert "; -" not in sense.definition
