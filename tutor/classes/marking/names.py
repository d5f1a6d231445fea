"""Hiding pupils' names, so that a teacher marks the text and not its writer."""

import hashlib
import re
import unicodedata

from anyascii import anyascii

from tutor.models import ClassTask
from tutor.models.classes import CODE_LETTERS

DOT = "•"
CODE_LENGTH = 5
SIGNATURE_WORDS = 4  # a line so short may be a heading or a signature


def shown_name(task: ClassTask, work_id: int, name: str) -> str:
    """A hidden name is a code, which stays the same as others hand in and says nothing of order."""
    if not task.hide_names:
        return name
    digest = hashlib.sha256(f"{task.school_class_id}:{work_id}".encode()).digest()
    letters = [CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:CODE_LENGTH]]
    return f"Text {''.join(letters)}"


def masked(text: str, name: str) -> str:
    """With dots for the name, so that every span stays where it is.

    A part of a name may be a common word, such as Will, so it is covered only on a short line.
    """
    plain_name = "".join(map(_plain, name))
    parts = [re.escape(part) for part in plain_name.replace(",", " ").split()]
    if not parts:
        return text
    any_part = re.compile(rf"(?<!\w)(?:{'|'.join(parts)})(?!\w)", re.IGNORECASE)
    orders = " ".join(parts), " ".join([*parts[1:], parts[0]])  # a list may put the surname first
    whole = re.compile(rf"(?<!\w)(?:{'|'.join(orders)})(?!\w)", re.IGNORECASE)

    def covered(line: str) -> str:
        if len(line.split()) <= SIGNATURE_WORDS:
            return _with_dots(any_part, line)
        return _with_dots(whole, line) if len(parts) > 1 else line

    return "\n".join(map(covered, text.split("\n")))


def _plain(character: str) -> str:
    """A list may say Zoë where the pupil types Zoe, or the other way round."""
    is_symbol = unicodedata.category(character).startswith("S")  # an emoji would become a word
    return character if is_symbol else anyascii(character)


def _with_dots(name: re.Pattern[str], line: str) -> str:
    """A character can have several plain ones, as ß has, or none, as a loose accent has."""
    plain = [_plain(character) for character in line]
    places = [place for place, letters in enumerate(plain) for _ in letters] + [len(line)]
    shown = list(line)
    for match in name.finditer("".join(plain)):
        start, last = places[match.start()], places[match.end() - 1]
        end = max(last + 1, places[match.end()])
        shown[start:end] = DOT * (end - start)
    return "".join(shown)
