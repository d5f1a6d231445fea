"""A word in its sentence, and a change that could be made there."""

from dataclasses import dataclass
from typing import NamedTuple

from tutor.language.proofreading.lessons import HINTS_ALONE, Lesson
from tutor.language.proofreading.terms import Error
from tutor.language.words import Word

QUOTED_CHARS = 40


class Change(NamedTuple):
    start: int
    end: int
    fix: str
    lesson: Lesson


@dataclass(frozen=True)
class Token:
    text: str
    sentence: list[Word]
    at: int

    @property
    def word(self) -> Word:
        return self.sentence[self.at]

    def near(self, offset: int) -> str:
        """The word so many words on, as it is written. Empty beyond the sentence."""
        at = self.at + offset
        return self.sentence[at].text if 0 <= at < len(self.sentence) else ""

    def small(self, offset: int = 0) -> str:
        return self.near(offset).lower()

    def moved(self, offset: int) -> "Token":
        return Token(self.text, self.sentence, self.at + offset)

    def replaced(self, fix: str, lesson: Lesson, words: int = 1) -> Change:
        """With the capitals of the word that it replaces."""
        old = self.word.text
        if old.isupper() and len(old) > 1:
            fix = fix.upper()
        elif old[0].isupper():
            fix = capitalised(fix)
        return Change(self.word.start, self.sentence[self.at + words - 1].end, fix, lesson)

    def error(self, change: Change, confidence: float) -> Error:
        start, end, fix, lesson = change
        hint = self._hint(lesson.hint)
        rule = lesson.rule_for(" ".join(word.text for word in self.sentence))
        return Error(
            start=start,
            end=end,
            type=lesson.type,
            hint=hint,
            rule=rule,
            fix=fix,
            confidence=confidence,
        )

    def doubt(self, kind: str, confidence: float, words: int = 1, hint: str = "") -> Error:
        """An error with no fix and no rule."""
        marked = self.sentence[self.at : self.at + words]
        start, end = marked[0].start, marked[-1].end
        hint = self._hint(hint or HINTS_ALONE[kind], "".join(word.typed for word in marked).strip())
        return Error(start=start, end=end, type=kind, hint=hint, confidence=confidence)

    def _hint(self, template: str, marked: str = "") -> str:
        words = {"word": marked or self.near(0), "before": self.near(-1), "after": self.near(1)}
        short = {
            name: word if len(word) <= QUOTED_CHARS else f"{word[:QUOTED_CHARS]}…"
            for name, word in words.items()
        }
        return template.format(**short).replace("“ ", "“").replace(" ”", "”")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
