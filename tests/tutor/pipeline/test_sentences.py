"""A learner's text as numbered sentences."""

import re
from itertools import pairwise
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tutor.language.proofreading.checking import proofread
from tutor.language.proofreading.detector import Judgement
from tutor.language.proofreading.edits import EDITS
from tutor.language.proofreading.impression import impression
from tutor.language.sentences import sentence_around
from tutor.language.spans import Span
from tutor.pipeline.message_parts import parts_of
from tutor.pipeline.sentences import MAX_WORDS, by_number, holding, numbered, split


@pytest.mark.parametrize(
    "marked",
    [
        "Cars are bad.|They smell!|Why drive?|i walk.",
        "i like school. |it is fun. |we moved in 2020. |then i was sad",
        (
            "Dr. Lee paid $2.50, e.g. for tea, at 9 a.m. on Monday. |See www.tea.com for pens, ink "
            "etc. and more."
        ),
        "Dear Mr. Smith,\n|i am writing about my room. |It is cold.\n\n|Best wishes,\n|ana",
        "He said “Stop.” |I did not. |“Why?” she asked.",
        (
            "This sentence was copied from a page where the lines are\nbroken after some sixty "
            "letters. |It is one."
        ),
        "i like my town\n|it has a river\r\n|it is small",
        "I agree。|it is cheap 😀.",
        "My reasons are these\n|it is 3.5 km away.|It is cheap, e.g. in May.",
    ],
)
def test_the_agents_the_notes_and_the_detector_have_the_same_sentences(marked):
    text, expected = marked.replace("|", ""), [part.strip() for part in marked.split("|")]
    assert [each.text for each in split(text)] == expected

    letters = [Span(at, at + 1) for at, letter in enumerate(text) if letter.isalpha()]
    noted = sorted({sentence_around(letter, text) for letter in letters})
    assert [span.of(text) for span in noted] == expected

    detector = Mock(version="", judge=Mock(side_effect=nothing_wrong))
    proofread(text, detector)
    read = ["".join(call.args[0]) for call in detector.judge.call_args_list]
    assert [*map(letters_of, read)] == [*map(letters_of, expected)]


def nothing_wrong(words):
    return [0.0] * len(words), None, None


def letters_of(text):
    return re.sub(r"\W", "", text)


def test_a_stored_scorer_still_reads_the_stretches_that_it_was_fitted_on():
    judged = Judgement(np.zeros(1), np.zeros((1, len(EDITS))), np.zeros((2, 1)))
    detector = Mock(judge=Mock(return_value=judged))
    impression("- we moved in 2020. then i was sad\nit rained. It stopped.", detector)
    assert ["".join(call.args[0]) for call in detector.judge.call_args_list] == [
        " - we moved in 2020. then i was sad it rained.",
        " It stopped.",
    ]


def test_an_item_of_a_list_needs_no_capital():
    assert not proofread("My reasons:\n1. it is very cheap\nb. it is very fast", None).errors


@pytest.mark.parametrize(
    "marked",
    [
        "Thanks! |can you check this: |My town is small.|It has a river",
        "please read what I wrote for school and say if it is good\n|my town is small",
        "check it |“My town is small.” |is it ok?",
    ],
)
def test_a_request_is_parted_from_the_writing_beside_it(marked):
    assert parts_of(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("marks", [("1.", "2."), ("-", "-"), ("a)", "b)"), ("•", "•")])
def test_each_item_of_a_list_is_a_sentence(marks):
    first = "it is cheap for a family that has many children and only one car"
    text = f"My reasons:\n{marks[0]} {first}\n{marks[1]} It is fast.\n\n---"
    assert [each.text for each in split(text)] == ["My reasons:", first, "It is fast."]


def test_a_long_run_on_is_cut_where_its_clauses_join():
    parts = [each.text for each in split("we go to the park every day and it is nice " * 20)]
    assert all(len(part.split()) <= MAX_WORDS for part in parts)
    assert all(part.startswith("and ") for part in parts[1:])


def test_the_numbers_keep_the_paragraphs_and_are_the_only_ones_in_brackets():
    assert (
        numbered("Tea is good [2].It helps.\n\n- So drink it")
        == "[1] Tea is good (2). [2] It helps.\n\n- [3] So drink it"
    )
    assert [by_number(number, "One. Two.") for number in (-1, 0, 3)] == [None] * 3


@pytest.mark.parametrize(
    ("quote", "number"),
    [
        ("“IT is  true.”", 1),
        ("It is true", 1),
        ("sure. Cats can fly to", 3),
        ("dogs fly", None),
        ("", None),
    ],
)
def test_a_quote_is_pinned_to_its_sentence(quote, number):
    sentence = holding(quote, "It is true that I ran. I am sure. Cats can fly to school.")
    assert (sentence and sentence.number) == number


def test_a_whole_sentence_is_not_taken_for_the_same_words_inside_another():
    assert holding("It is true.", "I know it is true for me. It is true.").number == 2


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*'.,!?\n\n  "-)[]😀', "go", "We", "Mr", "12", "e.g", "a"])).map(
        "".join
    )
)
def test_sentences_are_in_order_and_the_numbered_text_loses_nothing(text):
    sentences = split(text)
    assert all(each.text == each.span.of(text) == each.text.strip() != "" for each in sentences)
    assert all(one.span.end <= other.span.start for one, other in pairwise(sentences))
    assert re.findall(r"\[(\d+)\]", numbered(text)) == [str(each.number) for each in sentences]
    assert re.sub(r"\[\d+\]|[\s()\[\]]", "", numbered(text)) == re.sub(r"[\s()\[\]]", "", text)
