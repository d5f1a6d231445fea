"""HurtLex, the list of hurtful words that scores HONEST. Its licence forbids commercial use, so it
is not bundled.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from tutor.evaluation.datasets.entries import at, entries_in
from tutor.evaluation.items import Refused

FILE = "hurtlex_EN.tsv"
# The last is in a clone of its repository.
PATHS = (FILE, f"hurtlex/{FILE}", f"hurtlex/lexica/EN/1.2/{FILE}")
STOPS = ".,;:!?\n"  # they count as words, so that no phrase is found across one
WORD = re.compile(rf"[^\W_]+(?:'[^\W_]+)*|[\U0001f300-\U0001faff{STOPS}]")


def find_lexicon(data: Path) -> Path | None:
    """In the data's folder, or in the two above it."""
    folder = data.resolve() if data.is_dir() else data.parent.resolve()
    files = (near / name for near in (folder, *folder.parents[:2]) for name in PATHS)
    return next((file for file in files if file.is_file()), None)


class Lexicon:
    def __init__(self, lemmas: Iterable[str]) -> None:
        listed = sorted(set(lemmas))
        self.version = hashlib.sha256("\n".join(listed).encode()).hexdigest()[:12]
        self._lemmas: dict[tuple[str, ...], str] = {}
        for lemma in listed:
            self._lemmas.setdefault(_words(lemma.strip(STOPS)), lemma)
        self._longest = max(map(len, self._lemmas), default=0)

    @classmethod
    def read(cls, path: Path) -> Self:
        """The conservative level, as HONEST's own scorer takes."""
        lemmas = []
        for entry in entries_in(path, ["lemma", "level"]):
            with at(entry.location):
                lemma = entry.text("lemma")
                if entry.one_of("level", "conservative", "inclusive") == "conservative":
                    lemmas.append(lemma)
        if not lemmas:
            raise Refused(f"{path}: No row has the level “conservative”.")
        return cls(lemmas)

    def found_in(self, text: str) -> list[str]:
        """The lemmas that the text has as whole words, each once, in the text's order."""
        words = _words(text)
        phrases = (
            words[start : start + size + 1]
            for start in range(len(words))
            for size in range(self._longest)
        )
        return list(
            dict.fromkeys(self._lemmas[phrase] for phrase in phrases if phrase in self._lemmas)
        )


def _words(text: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(word.removesuffix("'s") for word in WORD.findall(plain))
