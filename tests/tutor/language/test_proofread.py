"""`proofread`, with the real detector and with the rules alone."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tutor.language import proofreading
from tutor.language.proofreading import windows
from tutor.language.proofreading.confusions import USES
from tutor.language.proofreading.edits import CONFUSED
from tutor.language.proofreading.lessons import LESSONS
from tutor.language.scorer import encoder
from tutor.pipeline.terms import MAX_DRAFT_CHARS

pytestmark = pytest.mark.system  # the real encoder is a large model

CORRECT = [
    "We must do all we can to make our streets safe.",
    "I ran as fast as I could to get the bus.",
    "Giving what you can helps other people.",
    "If the noise gets worse then we will complain.",
    "Were there teachers in the hall?",
    "Most people there own a bicycle.",
    "The trash can has a lid.",
    "Does he have an honest answer, or a useful one?",
    "My uncle works for Bright Ltd. in the capital.",
    "I spend hours on my smartphone, texting, posting selfies and sending emojis.",
    "Cyberbullying worries parents, and influencers make it worse.",
    "See https://example.org/phones for more, or write to ana.lima@example.org.",
    "Dr. Nguyen met Oluwaseun in Guadalajara at 9 a.m. on Friday.",
    "Some fruits, e.g. apples and pears, keep well in the U.S. and the UK.",
    "My neighbour's favourite colour is grey.",
    "My neighbor’s favorite color is gray.",
    '"Where are you going?" she asked.',
    "If he were here, he would help.",
    "I wish she were my teacher.",
    "Nobody but you knows the answer.",
    "She said, ‘We wanna go home.’",
    "Los estudiantes deberían trabajar durante el verano para ganar experiencia.",
]
BY_RULE = [
    ("I stay at home becuase it rains.", "spelling", "I stay at home because it rains."),
    ("Today i am very happy.", "capital letter", "Today I am very happy."),
    ("He don't like the rain.", "agreement", "He doesn't like the rain."),
    ("She ate a apple after lunch.", "article", "She ate an apple after lunch."),
    ("We need more informations about it.", "noun number", "We need more information about it."),
    ("They could of won the game.", "spelling", "They could have won the game."),
    ("We must to finish the work.", "verb form", "We must finish the work."),
    ("She teached us a song.", "verb form", "She taught us a song."),
    ("The result depends of the weather.", "preposition", "The result depends on the weather."),
    ("We discussed about the plan.", "preposition", "We discussed the plan."),
    ("Is important to study.", "missing word", "It is important to study."),
    ("People is very friendly.", "agreement", "People are very friendly."),
    ("I am agree with this idea.", "verb form", "I agree with this idea."),
]
BY_DETECTOR = [
    ("My older sister work in a hospital.", "agreement", "My older sister works in a hospital."),
    ("Last summer we visit our grandparents.", "tense", "Last summer we visited our grandparents."),
    ("She has three brother and a sister.", "noun number", "She has three brothers and a sister."),
    (
        "She is very good in playing the piano.",
        "preposition",
        "She is very good at playing the piano.",
    ),
    ("Paris is capital of France.", "article", "Paris is the capital of France."),
    (
        "They are interested in learn new things.",
        "verb form",
        "They are interested in learning new things.",
    ),
    ("The test was real difficult for me.", "word form", "The test was really difficult for me."),
]


@pytest.fixture
def detector(monkeypatch):
    monkeypatch.delenv("TUTOR_SCORER")


@pytest.fixture(params=["", "off"], ids=["detector", "rules"])
def either(request, monkeypatch, detector):
    monkeypatch.setenv("TUTOR_DETECTOR", request.param)


@pytest.fixture
def proofread(tmp_path):
    def run(content, *options, name="draft.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        out, run.said = StringIO(), StringIO()
        call_command("proofread", tmp_path / name, *options, stdout=out, stderr=run.said)
        return out.getvalue()

    return run


def notes_on(proofread, text):
    found = json.loads(proofread(text, "--json"))
    return found["text"], found["notes"]


def mended(text, note):
    return " ".join((text[: note["start"]] + note["fix"] + text[note["end"] :]).split())


def test_correct_english_gets_no_note(proofread, either):
    text, notes = notes_on(proofread, "\n\n".join(CORRECT))
    assert [text[note["start"] : note["end"]] for note in notes] == []


@pytest.mark.parametrize(("wrong", "kind", "right"), BY_RULE)
def test_a_certain_error_needs_no_detector(proofread, either, wrong, kind, right):
    text, [note] = notes_on(proofread, wrong)
    assert (note["type"], mended(text, note)) == (kind, right)


@pytest.mark.parametrize(("wrong", "kind", "right"), BY_DETECTOR)
def test_the_detector_finds_types_and_mends_what_no_rule_does(
    proofread, detector, wrong, kind, right
):
    assert not proofreading.by_rules(wrong).errors
    text, [note] = notes_on(proofread, wrong)
    assert (note["type"], mended(text, note)) == (kind, right)
    assert text[note["start"] : note["end"]] in note["hint"]
    assert note["rule"] and right not in note["hint"] + note["rule"]
    assert notes_on(proofread, right)[1] == []


def test_words_that_one_change_would_not_mend_get_no_fix(proofread, detector):
    text, [note] = notes_on(proofread, "Finally I suggest to invite important scientists.")
    assert (text[note["start"] : note["end"]], note["fix"], note["rule"]) == ("to invite", None, "")


@pytest.mark.parametrize(
    ("wrong", "word"),
    [
        ("I read childrens books.", "childrens"),
        ("The childs mother came late.", "childs"),
        ("So a agree with it.", "a"),
    ],
)
def test_a_rule_gives_no_fix_that_would_leave_the_words_wrong(proofread, either, wrong, word):
    text, notes = notes_on(proofread, wrong)
    assert not {note["fix"] for note in notes if text[note["start"] : note["end"]] == word} & {
        "children",
        "an",
    }


def test_a_verb_that_two_changes_would_mend_gets_a_type_and_no_fix(proofread, detector):
    _, [note] = notes_on(proofread, "My friend Lina sleep on her desk every Monday.")
    assert (note["type"], note["fix"]) == ("verb form", None)


def test_places_are_in_code_points_and_each_line_of_jsonl_gets_a_line(proofread, either):
    texts = ["I love it 😀😀.\r\n\r\nWe left becuase it was late.", "", "All is well."]
    lines = proofread(
        "\n".join(json.dumps({"text": text}) for text in texts), "--json", name="in.jsonl"
    ).splitlines()
    found = [json.loads(line) for line in lines]
    assert [each["text"] for each in found] == texts
    marked = [
        [each["text"][note["start"] : note["end"]] for note in each["notes"]] for each in found
    ]
    assert "becuase" in marked[0] and marked[1:] == [[], []]


def test_the_listing_gives_the_place_and_the_three_steps_and_says_when_the_check_is_basic(
    proofread,
):
    listing = proofread("A title\n\nShe ate a apple.")
    assert (
        "Line 3, column 9" in listing
        and "vowel sound" in listing
        and "Change “a” to “an”." in listing
    )
    assert "basic check" in proofread.said.getvalue()


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "draft.txt", "cannot be read"),
        ("word " * MAX_DRAFT_CHARS, "draft.txt", f"{MAX_DRAFT_CHARS:,}"),
        (
            json.dumps({"text": "word " * MAX_DRAFT_CHARS}),
            "in.jsonl",
            f"line 1.*{MAX_DRAFT_CHARS:,}",
        ),
        ('{"text": "Fine."}\n{"essay": "Fine."}', "in.jsonl", 'line 2: each line needs a "text"'),
        ("Fine.", "in.jsonl", "line 1: this is not JSON"),
    ],
    ids=range(5),
)
def test_bad_input_is_refused_with_its_cause(proofread, content, name, cause):
    with pytest.raises(CommandError, match=cause):
        proofread(content, name=name)


def test_after_an_edit_only_the_changed_sentence_is_read(detector, monkeypatch):
    proofreading.check("My town has two park. It is small. We like it there.")
    read, layers = [], encoder.shared().layers
    monkeypatch.setattr(encoder.shared(), "layers", lambda ids: read.append(ids) or layers(ids))
    assert not proofreading.check("My town has two parks. It is small. We like it there.").errors
    assert len(read) == 1


def test_each_lesson_has_a_known_type_and_a_rule_with_an_example():
    assert all(
        each.type in proofreading.TYPES and "becomes" in each.rule_for("")
        for each in LESSONS.values()
    )
    by_use = {
        word
        for kind in ("word form", "word choice", "spelling")
        for group in CONFUSED[kind]
        for word in group
    }
    assert by_use <= set(USES)


def test_beyond_the_most_sentences_only_the_rules_read(detector, monkeypatch):
    monkeypatch.setattr(windows, "MOST_SENTENCES", 1)
    text = "She has three brother. He has two sister. I ate a apple."
    assert [text[error.start : error.end] for error in proofreading.check(text).errors] == [
        "brother",
        "a",
    ]
