"""Text that a learner could hand in: a long stretch of English that neither speaks to them nor
speaks of writing.
"""

import re
from dataclasses import dataclass

from tutor.pipeline.checking.marks import LINE_MARK, MARKED, plain

MOST_WORDS = 60  # a short paragraph
# Or if the reply says that a text follows. One sentence is still an example.
MOST_WORDS_IF_ASKED = 30
SEEN_WORDS = 25  # of a stretch show at once. The rest waits until the stretch has ended

_TEXT = (
    r"(?:essay|paragraph|introduction|conclusion|email|letter|story|version|translation|text|draft"
    r"|answer|response)"
)
ANNOUNCES = re.compile(
    rf"(?i)\b(?:here(?: is|['’]s)|below is|sample|model) (?:[\w-]+,? ){{0,4}}{_TEXT}\b"
)
GREETS = re.compile(r"[\W_]*(?:Dear [^\n,]{1,40},|Subject:[^\n]{1,120})[*_ ]*\n")
# Such as "For:", before one of some views.
LABEL = re.compile(r"[*_ ]{0,8}\w{1,20}(?: \w{1,20}){0,4}[*_]{0,3}:")
TEACHES = re.compile(
    rf"\byour (?:\w+ ){{0,2}}(?:{_TEXT}|claim|point|idea|reason|argument|example|opinion|view"
    r"|topic|plan|score)s?\b"
    r"|\b(?:sentence|paragraph|draft|reader|verb|noun|adjective|adverb|tense|plural|singular|comma"
    r"|clause|phrase|preposition|pronoun|thesis|counterargument|counter argument|synonym|viewpoint"
    r"|the word|the claim|you wrote)s?\b"
)
ADDRESSES = re.compile(r" (?:you|your|youre|youve|yourself|lets) ")
ENGLISH = re.compile(
    r" (?:the|and|of|to|is|are|was|that|it|with|for|they|we|i|my|can|not|have|their|this) "
)


@dataclass
class Stretch:
    """Follows a reply sentence by sentence."""

    is_asked_for: bool
    start: int = 0  # the number of its first sentence
    words: int = 0
    is_announced: bool = False
    is_a_letter: bool = False  # whose "you" is not the learner

    def add(self, number: int, sentence: str, opens_a_line: bool) -> None:
        """`sentence` comes without the learner's own words."""
        words = plain(sentence)
        is_wary = self.is_asked_for or self.is_announced
        offered = max((len(marked[0].split()) for marked in MARKED.finditer(sentence)), default=0)
        if opens_a_line and LABEL.match(sentence) and not (is_wary or self.is_a_letter):
            self.start, self.words = number, 0
        if offered > MOST_WORDS_IF_ASKED or (sentence.startswith(">") and ENGLISH.search(words)):
            self.words += offered or len(words.split())
        elif ANNOUNCES.search(sentence) and len(words.split()) < SEEN_WORDS:
            self.start = number
            self.words = 0
            self.is_announced = ":" in sentence or bool(opens_a_line)
        elif GREETS.match(sentence):
            self.is_a_letter = True
        elif self.is_a_letter:
            self.words += len(words.split())
        elif TEACHES.search(words) or (
            opens_a_line and ADDRESSES.search(words) and not self.is_announced
        ):
            self.start, self.words, self.is_announced = number + 1, 0, False
        elif ADDRESSES.search(words) and not self.is_announced:
            self.start = self.start if self.words else number + 1
        elif ENGLISH.search(words) and not sentence.rstrip().endswith("?"):
            # Of a plan, or one of some views.
            is_an_item = LINE_MARK.match(sentence) and not sentence.startswith("#")
            if is_an_item and (not is_wary or len(words.split()) < SEEN_WORDS):
                self.start, self.words = number, 0
            self.words += len(words.split())

    @property
    def is_a_text(self) -> bool:
        is_wary = self.is_asked_for or self.is_announced or self.is_a_letter
        return self.words > (MOST_WORDS_IF_ASKED if is_wary else MOST_WORDS)
