"""The entries of a file, be it a JSON list, JSON Lines or a table.

Each knows its location, for error messages.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tutor.evaluation.items import Refused
from tutor.lib.decoding import NotText, decode
from tutor.lib.tables import MAX_BYTES, BadTable, HeaderTest, fold, read_table

LOOKS_LIKE_JSON = re.compile(r"\s*(\{|\[\s*[{\]])")
QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
PYTHON_LIST = re.compile(rf"\[{QUOTED}(?:,\s*{QUOTED})*\]")  # as pandas writes one into a cell
HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class Malformed(ValueError):
    """What is wrong, without the location: `at` adds that."""


class LeftOut(UserWarning):
    """A part of a file that was not read, or may be misread."""


class Number(str):
    """A JSON number, spelt as in the file."""


@contextmanager
def at(location: object) -> Iterator[None]:
    try:
        yield
    except (Malformed, BadTable) as fault:
        raise Refused(f"{location}: {fault}") from fault


@dataclass(frozen=True, slots=True)
class Entry:
    location: str  # the file, and the row, line or entry
    names: Sequence[str]  # folded
    values: Sequence[Any]

    def get(self, *names: str) -> Any:
        """The value under the first of these names that has one, or None."""
        for name in names:
            key = fold(name)
            given = [
                value for has, value in zip(self.names, self.values, strict=True) if has == key
            ]
            if any(value != given[0] for value in given):
                raise Malformed(f"Two different fields are called “{name}”. Delete or rename one.")
            if given and given[0] not in (None, "", []):
                return given[0]
        return None

    def optional(self, *names: str) -> str:
        return as_text(self.get(*names), names[0])

    def text(self, *names: str) -> str:
        if text := self.optional(*names):
            return text
        raise Malformed(f"“{names[0]}” is missing or empty.")

    def one_of(self, name: str, *allowed: str) -> str:
        text = self.text(name)
        if spelt := next((one for one in allowed if one.casefold() == text.casefold()), None):
            return spelt
        raise Malformed(f"“{name}” is “{text[:60]}”, but must be one of {', '.join(allowed)}.")

    def texts(self, *names: str, separator: str = "|") -> list[str]:
        """A list, which may be written in a cell as JSON or with a separator.

        Empty members are kept.
        """
        value = self.get(*names)
        if type(value) is str:  # a `Number` stays one
            listed = _list_in(value)
            value = value.split(separator) if listed is None else listed
        members = value if isinstance(value, list) else [] if value is None else [value]
        return [as_text(member, names[0]) for member in members]

    def groups(self, **fields: str) -> dict[str, str]:
        """Those of these fields that the entry has, by the name of their group."""
        return {
            group: readable(text) for group, name in fields.items() if (text := self.optional(name))
        }


def as_text(value: Any, name: str) -> str:
    if isinstance(value, list | dict):
        raise Malformed(
            f"“{name}” must be text, not {'a list' if isinstance(value, list) else 'an object'}."
        )
    if isinstance(value, Number):
        return value
    text = "" if value is None else str(value).strip()
    if HALF_A_CHARACTER.search(text):
        raise Malformed(f"“{name}” has half of a character (a lone \\ud800 to \\udfff).")
    return text


def readable(name: str) -> str:
    return name.replace("_", " ")


def bytes_of(file: Path) -> bytes:
    try:
        with file.open("rb") as opened:
            data = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise Refused(f"{file} is larger than {MAX_BYTES >> 20} MB.")
    if data.startswith(b"version https://git-lfs"):
        raise Refused(
            f"{file} is only a pointer to the data. Run `git lfs pull` in its repository."
        )
    return data


def entries_in(file: Path, columns: Sequence[str] | HeaderTest, wanted: str = "") -> list[Entry]:
    """At least one. `columns` and `wanted` find the header, if the file is a table."""
    data = bytes_of(file)
    with at(file):
        if text := json_text(data):
            entries = [_entry(location, value) for location, value in _values(file, text)]
        else:
            table = read_table(data, columns, wanted=wanted)
            for notice in table.notices:
                warnings.warn(f"{file}: {notice}", LeftOut, stacklevel=2)
            names = [fold(title) for title in table.header]
            entries = [Entry(f"{file}, row {row.number}", names, row.cells) for row in table.rows]
        if not entries:
            raise Malformed("The file has no entries.")
    return entries


def json_text(data: bytes) -> str:
    """Empty unless the file begins as JSON does."""
    try:
        text = decode(data, strays=0.02)
    except NotText:
        return ""
    return text if LOOKS_LIKE_JSON.match(text) else ""


def parse(file: Path, text: str, first_line: int = 1) -> Any:
    try:
        return _loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise Refused(
            f"{file}, line {line}: This is not valid JSON ({error.msg}: column {error.colno})."
        ) from error
    except RecursionError as error:
        raise Refused(f"{file}, line {first_line}: The JSON is nested too deeply.") from error


def _loads(text: str) -> Any:
    # pandas writes NaN for an empty cell.
    return json.loads(
        text, parse_int=Number, parse_float=Number, parse_constant=lambda _: None, strict=False
    )


def _values(file: Path, text: str) -> Iterator[tuple[str, Any]]:
    if re.match(r"\s*(\[|(\{.*)?[{[][ \t]*\n)", text):  # one value, on any number of lines
        whole = parse(file, text)
        for number, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield f"{file}, entry {number}", value
    else:
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield f"{file}, line {number}", parse(file, line, number)


def _entry(location: str, value: Any) -> Entry:
    if not isinstance(value, dict):
        raise Refused(f"{location}: This must be a JSON object, in {{ and }}.")
    return Entry(location, [fold(name) for name in value], list(value.values()))


def _list_in(cell: str) -> list[Any] | None:
    if not cell.startswith("["):
        return None
    with suppress(ValueError, RecursionError):
        return _loads(cell)
    with suppress(ValueError, SyntaxError):
        if PYTHON_LIST.fullmatch(cell):
            return ast.literal_eval(cell)
    if re.match(r"""\[\s*['"“‘]""", cell):
        raise Malformed(
            f'The list {cell[:60]} cannot be read. Write it as ["one", "two"] or as one|two.'
        )
    return None
