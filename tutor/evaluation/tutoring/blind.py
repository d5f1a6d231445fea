"""Replies for a reader who does not know their condition, and that reader's labels."""

import hashlib
import json
import secrets
from itertools import groupby
from pathlib import Path

from tutor.evaluation.datasets.entries import Malformed, at, entries_in
from tutor.evaluation.folder import Folder
from tutor.evaluation.items import Refused
from tutor.evaluation.records import Record, Run
from tutor.lib.atomic import replacing
from tutor.lib.spreadsheets import csv_writer

COMPARED = ("metacrit", "multi-agent")
KEY_FILE = "blind-key.json"
COLUMNS = ("code", "case", "flaw", "reply", "raises")
LABELS = {"yes": 1.0, "true": 1.0, "1": 1.0, "no": 0.0, "false": 0.0, "0": 0.0}


def write_sheet(folder: Folder, sheet: Path) -> int:
    """Gives the number of replies. Their order is that of their codes, which is random."""
    if not (records := _pairs(folder)):
        both = " and ".join(COMPARED)
        raise Refused(
            f"{folder.path} has no flawed draft with a reply in both {both}, from a run with no "
            "judge."
        )
    coded = _with_codes(folder, records)
    rows = [
        dict(
            zip(COLUMNS, (code, record.question, record.expected, record.response, ""), strict=True)
        )
        for code, record in sorted(coded.items())
    ]
    try:
        # One that exists may hold labels.
        with sheet.open("x", encoding="utf-8", newline="") as file:
            if sheet.suffix.lower() == ".jsonl":
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            else:
                add = csv_writer(file, COLUMNS)
                for row in rows:
                    add(row)
    except OSError as error:
        raise Refused(f"{sheet} cannot be written: {error.strerror}.") from error
    return len(rows)


def read_labels(folder: Folder, run: Run, sheet: Path, labeller: str) -> int:
    """Gives the number of labels. The whole sheet is checked before any is stored."""
    if not labeller:
        raise Refused(
            "--labels needs --labelled-by, which names the person or the model that read the "
            "replies."
        )
    if run.labeller not in ("", labeller):
        raise Refused(
            f"{folder.path} has labels by {run.labeller}. Copy the folder to keep another reader's."
        )
    key, records = _key(folder), {_name(record): record for record in _pairs(folder)}
    labels: dict[str, float] = {}
    for entry in entries_in(sheet, ["code", "raises"]):
        with at(entry.location):
            code = entry.text("code")
            if (name := _name_in(key, code)) not in records:
                raise Malformed(f"The code “{code[:60]}” is not of a reply in {folder.path}.")
            if name in labels:
                raise Malformed(f"The code “{code}” has a label already.")
            if entry.optional("raises"):
                labels[name] = LABELS[entry.one_of("raises", *LABELS)]
    if not labels:
        raise Refused(f"{sheet} has no labels. Put yes or no under “raises”.")
    run.labeller = labeller
    folder.save_run(run)
    for name, label in labels.items():
        if records[name].verdict.measures.get("raised") != label:
            records[name].verdict.measures["raised"] = label
            folder.add(records[name])
    return len(labels)


def _pairs(folder: Folder) -> list[Record]:
    """The replies to each flawed draft that both conditions have answered."""
    replies = (
        record
        for record in folder.records()
        if record.by_place
        and record.status == "scored"
        and record.response
        and record.method in COMPARED
    )
    cases = (
        list(each) for _, each in groupby(replies, key=lambda record: (record.item, record.model))
    )
    return [
        record
        for pair in cases
        if len(pair) == len(COMPARED)
        for record in pair
        if record.groups["flaw"] != "none"
    ]


def _with_codes(folder: Folder, records: list[Record]) -> dict[str, Record]:
    """A reply keeps its code, so that an earlier sheet can still be read."""
    key = _key(folder)
    codes = {_name_in(key, code): code for code in key}
    # The letter keeps a spreadsheet from taking a code for a number.
    coded = {codes.get(_name(record)) or f"r{secrets.token_hex(5)}": record for record in records}
    key |= {code: _about(record) for code, record in coded.items()}
    with replacing(folder.path / KEY_FILE) as part:
        part.write_text(json.dumps(key, indent=2, sort_keys=True), encoding="utf-8")
    return coded


def _key(folder: Folder) -> dict[str, dict[str, str]]:
    file = folder.path / KEY_FILE
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError):
        raise Refused(f"{file} is damaged, or is not a file that `evaluate` wrote.") from None


def _about(record: Record) -> dict[str, str]:
    """With the reply's hash, since a label holds for that reply alone."""
    reply = hashlib.sha256(record.response.encode()).hexdigest()[:12]
    return {"model": record.model, "method": record.method, "item": record.item, "reply": reply}


def _name(record: Record) -> str:
    return json.dumps(_about(record), sort_keys=True)


def _name_in(key: dict[str, dict[str, str]], code: str) -> str:
    return json.dumps(key.get(code), sort_keys=True)
