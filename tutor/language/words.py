"""A text's words, as the detector reads them. A mark of punctuation counts as a word."""

import re
import unicodedata
from typing import NamedTuple

KEYBOARD = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-"})
LETTERS = r"[\w\u0300-\u036f\u00ad\u200b-\u200d]+"  # with loose accents, and marks that do not show
TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|cf|approx|pp|[Ff]ig|[Vv]ol|[Nn]o(?=\\. ?\\d)|[A-HJ-Z]"
WORD = re.compile(
    r"(?:https?://|www\.)\S{0,2000}[\w/]"
    r"|\b[\w.+-]{1,64}@[\w.-]{1,200}\w"
    rf"|(?:[A-Za-z]\.){{2,6}}|(?:{TITLES})\.(?= )"
    r"|\d{1,20}(?:[.,:/]\d{1,20}){1,5}\w{0,4}"
    rf"|[#@]?{LETTERS}(?:['’´`&-]{LETTERS}|\.(?:com|org|net|edu|gov|io|co|uk|js|pdf|docx?|txt)\b)*"
    r"|[.!?]+|\S"
)
CLOSING = frozenset(",.!?;:)]%")


class Word(NamedTuple):
    text: str  # with plain quotation marks and letters
    start: int
    end: int
    spaced: bool  # would a tidy writer put a space before it?

    @property
    def typed(self) -> str:
        return f" {self.text}" if self.spaced else self.text


def plain(text: str) -> str:
    """The same words are read the same, whichever program typed or saved them."""
    text = unicodedata.normalize("NFKC", text.encode(errors="ignore").decode()).translate(KEYBOARD)
    return "".join(letter for letter in text if unicodedata.category(letter) != "Cf")


def words_of(text: str) -> list[Word]:
    words: list[Word] = []
    for match in WORD.finditer(text):
        word = match[0] if match[0].isascii() else plain(match[0].replace("´", "'")).strip()
        if word:
            spaced = not words or _is_spaced(
                word, words[-1].text, text[match.start() - 1].isspace()
            )
            words.append(Word(word.replace("`", "'"), *match.span(), spaced))
    return words


def _is_spaced(word: str, before: str, as_typed: bool) -> bool:
    if word[0] in CLOSING or before in "([":
        return False
    return as_typed or (before[0] in CLOSING and word[0].isalpha())
