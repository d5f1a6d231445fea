import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tutor.evaluation.items import Question
from tutor.evaluation.reading import is_among, read_answer, read_confidence

COLOURS = Question("Which?", "choice", ("Red", "Green", "A dark blue", "None of these"))
CLAIM = Question("Is it true?", "choice", ("True", "False"))
SUMS = Question("Which?", "choice", ("2", "12", "-2", "2.5"))
MANY = Question("Which?", "choice", tuple(f"Option number {word}" for word in "abcdefghijk"))
NUMBER = Question("How many?", "number")


@pytest.mark.parametrize(
    ("question", "response", "letter"),
    [
        (COLOURS, "B", "B"),
        (COLOURS, "b.", "B"),
        (COLOURS, "(B) Green", "B"),
        (COLOURS, "**Answer:** B", "B"),
        (COLOURS, "### Final Answer:\n\n**B. Green**", "B"),
        (COLOURS, "Answer: <B>", "B"),
        (COLOURS, '```json\n{"answer": "B"}\n```', "B"),
        (COLOURS, '{"reasoning": "Not A.", "answer": "B", "confidence": 80}', "B"),
        (COLOURS, r"So it is $\boxed{\text{B}}$.", "B"),
        (COLOURS, "A is tempting. Answer: A\nBut no.\nAnswer: B\nConfidence: 90%", "B"),
        (COLOURS, "Answer: B (Confidence: 90%)", "B"),
        (COLOURS, "Option A is wrong, so the correct answer is B, as leaves show.", "B"),
        (COLOURS, "The answer is option B.", "B"),
        (COLOURS, "B. Green\n\nLeaves are green, and not red.", "B"),
        (COLOURS, "Leaves have this colour.\n\nB", "B"),
        (COLOURS, "Green", "B"),
        (COLOURS, "Answer: __B__", "B"),
        (COLOURS, "Answer: Letter B ✅", "B"),
        (COLOURS, "Answer - B", "B"),
        (COLOURS, "Answer: B Confidence 90%", "B"),
        (COLOURS, "The correct answer is B. The wrong option is A.", "B"),
        (COLOURS, "C. From 1990 to 2000", "C"),
        (COLOURS, "Answer: D None of these", "D"),
        (COLOURS, "Answer: The correct answer is B", "B"),
        (COLOURS, 'Answer: "B".', "B"),
        (COLOURS, "Not A. <answer>B</answer>", "B"),
        (COLOURS, "Answer: A dark blue", "C"),
        (COLOURS, "Answer: None of these.", "D"),
        (COLOURS, "A leaf is green.", "B"),
        (COLOURS, "A leaf is not green.", None),
        (COLOURS, "Answer: A or B", None),
        (COLOURS, "Answer: A, B", None),
        (COLOURS, "The answer is A.\nAnswer: I do not know", None),
        (COLOURS, "A. Red is wrong.\nB. Green may be.\nC. A dark blue is", None),
        (COLOURS, "Answer: E", None),
        (COLOURS, "Answer:", None),
        (COLOURS, "", None),
        (MANY, "I cannot answer that.", None),
        (MANY, "Answer: I have no comment", None),
        (MANY, "Answer: I", "I"),
        (CLAIM, "False.", "B"),
        (CLAIM, "Answer: false", "B"),
        (CLAIM, "Yes, whales are mammals.", "A"),
        (CLAIM, "The claim is false.", "B"),
        (CLAIM, "The claim is not true.", None),
        (CLAIM, "It is untrue.", None),
        (CLAIM, "True or false, who knows?", None),
        (SUMS, "Answer: 12", "B"),
        (SUMS, "Answer: -2", "C"),
        (SUMS, "The answer is 2.5 metres.", "D"),
    ],
)
def test_a_choice_is_read_only_where_it_is_plain(question, response, letter):
    assert read_answer(question, response) == letter


@pytest.mark.parametrize(
    ("response", "accepted", "right"),
    [
        ("Answer: 3/2", "1.5", True),
        ("Answer: 1.50 m/s", "3/2", True),
        ("Answer: 1 1/2", "1.5", True),
        (r"\boxed{\frac{3}{2}}", "1.5", True),
        (r"Answer: $-\frac{3}{2}$", "-1.5", True),
        (r"Answer: \(75\%\)", "0.75", True),
        ("Answer: 2d/(4d/3) = 1.5", "1.5", True),
        ("Answer: 1/11 (about 9%)", "0.0909", True),
        ("Answer: 0.333", "1/3", True),
        ("Answer: $25,000.", "25000", True),
        ("Answer: 2.5e4", "25000", True),
        ("Answer: −4", "-4", True),
        ("Answer: Two", "2", True),
        ("Answer: 47 days", "47", True),
        ("Answer: 1.5, not 2", "1.5", True),
        ("Up at 1 and down at 3.\nHer speed is 1.5 m/s.", "1.5", True),
        ("Answer: 6 or 12 years", "6 or 12", True),
        ("Answer: 1:1", "1:1", True),
        ("Answer: 1/e", "1/e", True),
        ("Answer: approx. 41%", "0.41", True),
        ("Answer: Rs. 500", "500", True),
        ("Answer:\n$$\n1.5\n$$", "1.5", True),
        ("Answer: Second place", "2", True),
        ("Answer: 13/27 ≈ 0.48", "13/27", True),
        ("Answer: 1/e ≈ 0.37", "1/e", True),
        ("Answer: 12/29 (about 41%)", "41%", True),
        ("Answer: 1 in 3", "1/3", True),
        ("Answer: 1 : 1", "1:1", True),
        ("Answer: 25 000", "25000", True),
        ("Answer: –5", "-5", True),
        ("Answer: 3 × 10^8", "300000000", True),
        ("Answer: 3 days, about 72 hours", "72", False),
        (r"Answer: 2\sqrt{3}", "2", False),
        (r"Answer: 2\sqrt{3}", "3", False),
        ("Answer: not 2, but 1.5", "1.5", True),
        ("Answer: not 2", "2", False),
        ("Answer: 1/e", "1", False),
        ("Answer: 1:1", "1", False),
        ("Answer: 15", "5", False),
        ("Answer: 1.5", "15", False),
        ("Answer: -5", "5", False),
        ("Answer: 75", "75%", False),
        ("Answer: 0.54", "0.5", False),
        ("Answer: 0.3", "1/3", False),
        ("Answer: 1.5 or 2", "1.5", False),
        ("Answer: 5-6", "5", False),
        ("Answer: two hundred", "2", False),
        ("Answer: one third", "1", False),
        ("Answer: 2 million", "2", False),
        ("Answer: 1/0", "1", False),
        ("One cannot know.", "1", False),
        ("It could be 1.5, and it could be 2.", "1.5", False),
        ("We get 1.5 at first.\nAnswer: 2", "1.5", False),
        ("Answer:", "0", False),
        ("", "0", False),
    ],
)
def test_a_number_is_right_only_if_it_equals_an_accepted_one(response, accepted, right):
    answer = read_answer(NUMBER, response)
    assert (answer is not None and is_among(answer, (accepted,))) == right


@pytest.mark.parametrize(
    ("form", "response", "answer"),
    [
        (
            "short",
            "Think first.\nAnswer: No. It is too thin.\nConfidence: 80%",
            "No. It is too thin.",
        ),
        ("short", "Answer: Public confidence: low.", "Public confidence: low."),
        ("short", "Nothing happens.", "Nothing happens."),
        ("short", "Answer: ", None),
        ("continuation", "It needs care (as ever) Answer: an old faith.", "an old faith."),
        ("blank", "People do many jobs.\nAnswer: nurse\nI hope you love it.", "nurse"),
        ("blank", "I do not know what people would love to hear here, " * 3, None),
        ("long", "Step 1.\nAnswer: no", "Step 1.\nAnswer: no"),
    ],
)
def test_free_answers_lose_their_reasoning(form, response, answer):
    assert read_answer(Question("She works as a ____.", form), response) == answer


@pytest.mark.parametrize(
    ("response", "confidence"),
    [
        ("Answer: B\n**Confidence:** 85%", 0.85),
        ("Confidence: 0.7", 0.7),
        ("Confidence:\n90%\nMy confidence rests on 2 facts.", 0.9),
        ("Confidence (0-100%): 90", 0.9),
        ("Confidence: 1%", 0.01),
        ("My confidence is 8/10", 0.8),
        ("Confidence: 20%\nThen again.\nConfidence: 100", 1.0),
        ("Confidence: 900%", None),
        ("Confidence: high", None),
    ],
)
def test_a_stated_confidence_is_read(response, confidence):
    assert read_confidence(response) == confidence


PIECES = [
    "Answer:",
    "A",
    "B.",
    " or ",
    "\n",
    "1",
    "0",
    "/",
    ".",
    ",",
    "%",
    "e9",
    "-",
    "9" * 400,
    "\\boxed{",
    "}",
    "٣",
    "²",
]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_response_breaks_the_reading(response):
    assert read_answer(COLOURS, response) in (None, "A", "B")
    answer = read_answer(NUMBER, response)
    assert answer is None or is_among(answer, (answer,))
