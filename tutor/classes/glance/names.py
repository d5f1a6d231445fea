"""Finding the words of a sentence that may be somebody's name. In doubt, a word counts as one."""

import re

from anyascii import anyascii

from tutor.language.proofreading import dictionary
from tutor.language.words import Word, words_of
from tutor.models import SchoolClass

# On the Zipf scale. In small letters, "will" and "an" are words even if the class has a Will and an
# An. "john" and "mark" are rarer, and stay names.
EVERYDAY = 5.7
LETTERS = re.compile(r"[^\W\d_]+")


class Names:
    def __init__(self, school_class: SchoolClass) -> None:
        self._known = _parts(" ".join(school_class.memberships.values_list("name", flat=True)))

    def in_sentence(self, sentence: str, misspelt: range = range(0)) -> list[Word]:
        """A word that the dictionary lacks counts too, unless it starts in `misspelt`."""
        words = [word for word in words_of(sentence) if LETTERS.search(word.text)]
        return [
            word
            for word in words
            if self.is_name(word.text, is_first=word is words[0])
            or not (_is_english(word.text) or (word.start in misspelt and word.text.islower()))
        ]

    def is_name(self, word: str, is_first: bool) -> bool:
        """By the class's list, or by a capital inside the sentence."""
        if word.partition("'")[0] == "I":
            return False
        if word.islower() and dictionary.zipf(word) >= EVERYDAY:
            return False
        return bool(_parts(word) & self._known) or (word != word.lower() and not is_first)


def _parts(name: str) -> set[str]:
    """With no accents or capitals. An initial is left out, or it would match the end of "it's"."""
    parts = (anyascii(part).lower() for part in LETTERS.findall(name))
    return {part for part in parts if len(part) > 1}


def _is_english(word: str) -> bool:
    word = word.lower()
    return word in dictionary.listed() if word.isalpha() else dictionary.is_word(word)
