"""What a file holds besides the text of a draft.

Each reader names those that it meets, and the learner is told.
"""

from enum import StrEnum


class Part(StrEnum):
    NOTES = "footnotes or endnotes"
    HEADERS = "headers or footers"
    COMMENTS = "comments"
    STRUCK = "words that are crossed out"
    HIDDEN = "hidden text"
    PICTURES = "pictures, charts or drawings"
    BOXES = "text boxes"
    EQUATIONS = "equations"
    INSERTED = "a file that was put inside it"
    LINE_NUMBERS = "line numbers"
    TURNED = "text that is turned on its side"
    # These are kept, but may be wrong.
    CHECK_ORDER = "This file has columns or a table. Check that the words are in the right order."
    CHECK_EQUATIONS = "Equations are written on one line. Check that they are right."
    CHECK_SIGNS = "We could not read some letters or signs. Look for \ufffd, and type them again."


def notice_of(parts: set[Part]) -> str:
    doubts = [part for part in Part if part in parts and part.name.startswith("CHECK_")]
    left_out = [part for part in Part if part in parts and part not in doubts]
    notice = [f"These parts of the file were left out: {'; '.join(left_out)}."] if left_out else []
    return " ".join(notice + doubts)
