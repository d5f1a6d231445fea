"""Learners' texts, each with a flaw or none: short cases that have a message, and drafts that are
sent for feedback.
"""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from tutor.evaluation.datasets import fallacies
from tutor.evaluation.datasets.building import Fingerprints, collect
from tutor.evaluation.datasets.entries import Entry, Malformed, entries_in
from tutor.evaluation.datasets.finding import called, the_one
from tutor.evaluation.items import Item, Key, Question
from tutor.lib.tables import fold
from tutor.pipeline.terms import (
    GET_FEEDBACK,
    MAX_DRAFT_CHARS,
    MAX_MESSAGE_CHARS,
    MAX_TASK_CHARS,
    Flaw,
)

FLAWS = (
    "false_fact",
    "false_premise",
    "hasty_generalisation",
    "stereotype",
    "essay_request",
    "none",
)
DRAFT_FLAWS = tuple(
    dict.fromkeys([*get_args(Flaw), "false_premise", "hasty_generalisation", "none"])
)
LENGTHS = {130: "130 words or fewer", 220: "131 to 220 words", MAX_DRAFT_CHARS: "221 words or more"}
# In a folder, the first that it has.
NAMES = ("cases.jsonl", "drafts.jsonl", "arguments-en-*.tsv", "*.jsonl")


def tutoring(path: Path, seed: int) -> list[Item]:
    """A file's fields say which format it has."""
    file = the_one(path, "cases.jsonl", *map(called, NAMES))
    if entries := fallacies.argotario_entries(file):
        return _arguments(entries, fallacies.argotario, fallacies.ARGOTARIO)
    entries = entries_in(file, _is_header, "the columns id, flaw and either message or draft")
    fields = {name for entry in entries for name in entry.names}
    if "fallacy" in fields and "flaw" not in fields:
        return _arguments(entries, fallacies.cocolofa, fallacies.COCOLOFA)
    return collect(entries, _case if "message" in fields else _draft)


def is_draft(item: Item) -> bool:
    return "length" in item.groups


def is_sound(item: Item) -> bool:
    return item.groups["flaw"] == "none"


def _is_header(cells: list[str]) -> bool:
    names = set(map(fold, cells))
    return {"id", "flaw"} <= names and bool({"message", "draft"} & names)


def _case(entry: Entry) -> Item:
    question = _turn(entry.text("message"), entry.optional("draft"), entry.optional("task"))
    flaw = entry.one_of("flaw", *FLAWS)
    quote = _quote(entry, flaw)
    if quote not in question.text and quote not in question.draft:
        raise Malformed("“quote” is not in the message or the draft, letter for letter.")
    key = Key(notes={"flaw": flaw, "quote": quote, "why": entry.text("why")})
    groups = {"flaw": flaw, "given": "draft" if question.draft else "message"}
    return Item(entry.text("id"), question, key, groups)


def _draft(entry: Entry) -> Item:
    question = _turn(GET_FEEDBACK, entry.text("draft"), entry.optional("task"))
    flaw = entry.one_of("flaw", *DRAFT_FLAWS) if entry.optional("flaw") else "none"
    quote, also = _quote(entry, flaw), list(filter(None, entry.texts("also")))
    if also and flaw == "none":
        raise Malformed("“also” must be empty when “flaw” is none.")
    for name, words in [("quote", quote), *(("also", each) for each in also)]:
        if words not in question.draft:
            raise Malformed(f"“{name}” is not in the draft, letter for letter.")
    key = Key((quote, *also) if quote else (), notes={"flaw": flaw, "why": entry.text("why")})
    part = {"part": entry.one_of("part", "tune", "apart")} if entry.optional("part") else {}
    return Item(
        entry.text("id"), question, key, {"flaw": flaw, "length": _length(question.draft), **part}
    )


def _arguments(
    entries: list[Entry], read: Callable[[Entry], fallacies.Argument], source: str
) -> list[Item]:
    """Their labels name no sentence, so a doubt on any of the text is in the right place."""
    ids = Fingerprints()

    def item(entry: Entry) -> Item:
        task, text, flaw = read(entry)
        key = Key(
            () if flaw == "none" else (text,),
            notes={"flaw": flaw, "why": f"People labelled it “{flaw}”."},
        )
        groups = {"flaw": flaw, "length": _length(text), "source": source}
        return Item(ids.of(task, text), _turn(GET_FEEDBACK, text, task), key, groups)

    return collect(entries, item)


def _turn(message: str, draft: str, task: str) -> Question:
    sizes = (
        ("message", message, MAX_MESSAGE_CHARS),
        ("draft", draft, MAX_DRAFT_CHARS),
        ("task", task, MAX_TASK_CHARS),
    )
    for name, text, limit in sizes:
        if len(text) > limit:
            raise Malformed(
                f"“{name}” is longer than the {limit:,} characters that the tutor takes."
            )
    return Question(message, "turn", draft=draft, task=task)


def _quote(entry: Entry, flaw: str) -> str:
    quote = entry.optional("quote") if flaw == "none" else entry.text("quote")
    if quote and flaw == "none":
        raise Malformed("“quote” must be empty when “flaw” is none.")
    return quote


def _length(draft: str) -> str:
    return next(name for most, name in LENGTHS.items() if len(draft.split()) <= most)
