"""A draft with notes of a test's own choosing."""

import json
import uuid

from playwright.sync_api import expect

from tests.support.browser.learner import conversation_id, write


def note_on(
    text, quote, kind="language", title="Look again", hint="What is missing here?", help=(), after=0
):
    start = text.index(quote, after)
    words = {"quote": quote, "start": start, "end": start + len(quote)}
    return words | {
        "kind": kind,
        "title": title,
        "hint": hint,
        "help": json.dumps(help),
        "status": "open",
    }


def insert(site, table, **row):
    columns, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
    return site.rows(
        f"INSERT INTO {table} ({columns}) VALUES ({marks}) RETURNING id", *row.values()
    )[0]["id"]


def with_notes(site, page, text, notes):
    """The notes are given best first."""
    write(page, text)
    version = {
        "number": 1,
        "text": text,
        "task": "",
        "rubric": "",
        "slips": "{}",
        "created_at": "2026-01-01 00:00",
    }
    id = insert(
        site, "tutor_draftversion", conversation_id=uuid.UUID(conversation_id(page)).hex, **version
    )
    for rank, note in enumerate(notes):
        insert(site, "tutor_note", id=uuid.uuid4().hex, version_id=id, rank=rank, **note)
    page.reload()
    expect(page.locator("#notes")).to_be_visible()
