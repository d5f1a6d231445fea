"""A learner's text as numbered sentences."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
    ],
)
def test_learners_sentences_are_found(marked):
    assert [each.text for each in split(marked.replace("|", ""))] == [
        part.strip() for part in marked.split("|")
    ]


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
