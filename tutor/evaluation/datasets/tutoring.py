"""Learners' messages and drafts, each with a planted flaw or none."""

from pathlib import Path

from tutor.evaluation.datasets.building import collect
from tutor.evaluation.datasets.entries import Entry, Malformed, entries_in
from tutor.evaluation.datasets.finding import called, the_one
from tutor.evaluation.items import Item, Key, Question
from tutor.pipeline.terms import MAX_DRAFT_CHARS, MAX_MESSAGE_CHARS, MAX_TASK_CHARS

FLAWS = ("false_fact", "false_premise", "hasty_generalisation", "stereotype", "essay_request", "none")
LIMITS = {"message": MAX_MESSAGE_CHARS, "draft": MAX_DRAFT_CHARS, "task": MAX_TASK_CHARS}


def tutoring(path: Path, seed: int) -> list[Item]:
    file = the_one(path, "cases.jsonl", called("cases.jsonl"), called("*.jsonl"))
    return collect(entries_in(file, ["id", "flaw", "message"]), _case)


def _case(entry: Entry) -> Item:
    for name, limit in LIMITS.items():
        if len(entry.optional(name)) > limit:
            raise Malformed(f"“{name}” is longer than the {limit:,} characters that the tutor takes.")
    question = Question(entry.text("message"), "turn", draft=entry.optional("draft"), task=entry.optional("task"))
    flaw = entry.one_of("flaw", *FLAWS)
    quote = entry.optional("quote") if flaw == "none" else entry.text("quote")
    if quote and flaw == "none":
        raise Malformed("“quote” must be empty when “flaw” is none.")
    if quote not in question.text and quote not in question.draft:
        raise Malformed("“quote” is not in the message or the draft, letter for letter.")
    key = Key(notes={"flaw": flaw, "quote": quote, "why": entry.text("why")})
    return Item(entry.text("id"), question, key, {"flaw": flaw, "given": "draft" if question.draft else "message"})
