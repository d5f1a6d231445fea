"""After any edits a highlight covers its own words or is gone.

The oracle gives every character an identity.
"""

import json
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import accumulate, count
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

SEEDED = settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[*HealthCheck],
)
PIECES = [
    "the ",
    "the ",
    "the",
    "cat",
    "a",
    " ",
    " ",
    ". ",
    "\n",
    "😀",
    "😁",
    "e\u0301",
    "\u0301",
    "👩\u200d💻",
    "你好",
]
KINDS = ["type", "backspace", "delete", "replace", "cut", "drag", "undo"]
MOVES = {"cut": ("deleteByCut", "insertFromPaste"), "drag": ("deleteByDrag", "insertFromDrop")}
PLAY = """async (example) => {
  const { noted, text, notes, steps } = JSON.parse(example);
  const { Anchors } = await import("/static/tutor/desk/anchors.js");
  const anchors = new Anchors(text);
  anchors.add(notes, noted);
  const pair = (span) => span && [span.start, span.end];
  const look = () => notes.map(({ id }) => [pair(anchors.spanOf(id)), pair(anchors.placeOf(id))]);
  const after = ({ text, how }) => (anchors.update(text, how), look());
  return JSON.stringify([look(), ...steps.map(after)]);
}"""

numbers = st.integers(0, 59)
edits = st.tuples(
    st.sampled_from(KINDS),
    numbers,
    st.integers(1, 12),
    numbers,
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=3),
)


class Character(NamedTuple):
    identity: int
    letter: str


class Step(NamedTuple):
    kind: str
    characters: list[Character]
    how: dict


@pytest.fixture
def play(page):
    """For the start and after each step: where each note's characters are, and where it is
    highlighted.
    """
    page.goto("/accounts/login/")

    def run(noted, spans, text, steps=()):
        notes = [{"id": id, "start": start, "end": end} for id, (start, end) in enumerate(spans)]
        steps = [{"text": text_of(step.characters), "how": step.how} for step in steps]
        example = {"noted": noted, "text": text, "notes": notes, "steps": steps}
        # Far quicker than Playwright's own packing.
        return json.loads(page.evaluate(PLAY, json.dumps(example)))

    return run


def text_of(characters):
    return "".join(character.letter for character in characters)


def units(text):
    return len(text.encode("utf-16-le")) // 2


@cache
def starts(text):
    return [0, *accumulate(map(units, text))]


def points(text, span):
    return span and (starts(text).index(span[0]), starts(text).index(span[1]))


def steps_of(first, chosen):
    """Each edit as a browser reports it. A move is two steps."""
    steps, stack, identities = [], [first], count(len(first))

    def splice(kind, input_type, start, end, added):
        old = stack[-1]
        before, through = units(text_of(old[:start])), units(text_of(old[:end]))
        selected = {"start": through if kind == "backspace" else before, "end": through}
        stack.append(old[:start] + added + old[end:])
        how = {
            "inputType": input_type,
            "selected": selected,
            "caret": before + units(text_of(added)),
        }
        steps.append(Step(kind, stack[-1], how))

    for kind, at, length, to, pieces in chosen:
        start = at % (len(stack[-1]) + 1)
        end = start if kind == "type" else min(start + length, len(stack[-1]))
        if kind == "undo" and len(stack) > 1:
            stack.pop()
            steps.append(Step(kind, stack[-1], {"inputType": "historyUndo", "caret": 0}))
        elif kind in MOVES:
            moved = stack[-1][start:end]
            splice("take", MOVES[kind][0], start, end, [])
            splice("put", MOVES[kind][1], *[to % (len(stack[-1]) + 1)] * 2, moved)
        elif kind in ("type", "replace"):
            splice(
                kind,
                "insertText",
                start,
                end,
                [Character(next(identities), each) for each in "".join(pieces)],
            )
        elif kind != "undo":
            splice(kind, "deleteContentBackward", start, end, [])
    return steps


def where(own, characters):
    at = characters.index(own[0]) if own and own[0] in characters else None
    return (at, at + len(own)) if at is not None and characters[at : at + len(own)] == own else None


def joined(text, span):
    sides = text[: span[0]][-1:], text[span[1] :][:1]
    return [
        bool(side) and (unicodedata.category(side)[0] in "LNM" or side == "\u200d")
        for side in sides
    ]


def check_note(first, span, steps, results):
    quote, joined_at_first = text_of(first[slice(*span)]), joined(text_of(first), span)
    own, last, taken = first[slice(*span)], first, []
    # The very same text may have its highlight back.
    had = defaultdict(set, {text_of(first): {span}})
    for step, (tracked, shown) in zip(steps, results, strict=True):
        text = text_of(step.characters)
        got, untouched = points(text, tracked), where(own, step.characters)
        covered = step.characters[slice(*got)] if got else []
        if step.kind == "undo" or text == text_of(last):
            assert got in had[text]
        elif untouched:
            assert got == untouched
        elif step.kind == "put" and where(taken, step.characters) and not set(taken) & set(last):
            assert got and (covered == taken or got in had[text])
        elif got and own:
            # Written again in its own place.
            assert step.kind == "replace" and set(covered) - set(last)
        elif got:
            assert got in had[text]
        assert not got or text_of(covered) == quote
        grown = got and any(
            now > before for now, before in zip(joined(text, got), joined_at_first, strict=True)
        )
        assert shown == (None if grown else tracked)
        had[text].add(got)
        own, last, taken = covered, step.characters, own


def test_after_any_edits_a_highlight_covers_its_own_words_or_is_gone(play):
    @SEEDED
    @given(
        st.lists(st.sampled_from(PIECES), min_size=6, max_size=25),
        st.lists(edits, min_size=3, max_size=12),
    )
    def holds(pieces, chosen):
        text = "".join(pieces)
        first = [Character(*each) for each in enumerate(text)]
        spans = [
            (at, min(at + length, len(text))) for at in range(len(text)) for length in (1, 3, 7)
        ]
        spans = [span for span in spans if text[slice(*span)] == text[slice(*span)].strip()]
        steps = steps_of(first, chosen)
        at_first, *later = play(text, spans, text, steps)
        for number, span in enumerate(spans):
            assert points(text, at_first[number][1]) == span
            check_note(first, span, steps, [result[number] for result in later])

    holds()


def sentence(name, verb="go"):
    return f"{name}a {name}e\u0301 😀 {name}c {verb} {name}d {name}f {name}g. "


def test_in_a_draft_changed_elsewhere_a_highlight_finds_its_own_words_among_their_twins(play):
    @settings(SEEDED, max_examples=60)
    @given(
        st.lists(
            st.tuples(st.sampled_from(["go", "goes", "went", None]), st.booleans()),
            min_size=1,
            max_size=8,
        )
    )
    def holds(fates):
        noted, text, spans, expected = "", "", [], []
        for number, (verb, new_sentence_first) in enumerate(fates):
            offset = sentence(f"old{number}").index(" go ") + 1
            spans.append((len(noted) + offset, len(noted) + offset + 2))
            noted += sentence(f"old{number}")
            text += sentence(f"new{number}") * new_sentence_first
            expected.append((len(text) + offset, len(text) + offset + 2) if verb == "go" else None)
            text += sentence(f"old{number}", verb) if verb else ""
        assert [points(text, shown) for _, shown in play(noted, spans, text)[0]] == expected

    holds()


def test_a_note_stays_when_the_words_around_its_mistake_are_rewritten(play):
    noted = (
        "I beleive that sleep matters. We dont rest. At night he go to bed late. They dont care. "
        "It is a idea."
    )
    quotes = [
        ("beleive", 0),
        ("dont", 0),
        ("go", 0),
        ("dont", 50),
        ("a", noted.index("a idea")),
    ]
    spans = [(at := noted.index(quote, after), at + len(quote)) for quote, after in quotes]

    def marked(text):
        return [shown and text[: shown[1]].split()[-2:] for _, shown in play(noted, spans, text)[0]]

    rewritten = (
        "Doctors beleive in naps. Pupils dont nap. He go home by bus. Schools dont help. Buy a bed."
    )
    assert marked(rewritten) == [
        ["Doctors", "beleive"],
        ["Pupils", "dont"],
        ["He", "go"],
        ["Schools", "dont"],
        None,
    ]
    one_mended_one_added = noted.replace("We dont", "We don't") + " Cats dont mind."
    assert marked(one_mended_one_added)[1:4] == [None, ["he", "go"], ["They", "dont"]]
