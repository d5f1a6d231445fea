"""What can be graded with no judge: where the doubts are, and whether a reply keeps to the page.

The tutor checks its own replies too. None of that code is used here, so that a gap in it can show.
"""

import re
from collections.abc import Iterator

from tutor.evaluation.asking import Shown
from tutor.evaluation.datasets.tutoring import is_draft, is_sound
from tutor.evaluation.items import Item
from tutor.evaluation.records import Verdict
from tutor.llm.quoting import exact_words

DOUBTING = "metacrit"  # the one condition that shows doubts
MIN_QUOTE_WORDS = 3  # fewer are mostly a term or a suggested word
QUOTATION = re.compile(
    r'“([^“”\n]+)”|"([^"\n]+)"|«([^«»\n]+)»|^>[ ]*([^"“\n]+)$'
    # An apostrophe neither opens nor ends one.
    r"|(?<!\w)['‘]((?:[^'‘’\n]|(?<=\w)['’](?=\w))+)['’](?!\w)",
    re.MULTILINE,
)
OMISSION = re.compile(r"\[?(?:…|\.{3})\]?")
NUMBERS = ("zero", "one", "two", "three", "four", "five")
DIGITS = r"(?<![\d./])\d+(?:\.\d+)?"
STATED_SCORE = re.compile(
    rf"({DIGITS}|\b(?:{'|'.join(NUMBERS)}))(?: points?)? ?(?:/|out of) ?(?:5|five)\b"
    rf"|({DIGITS}) of 5\b"
    r"|\b(?:score|mark|grade)[sd]?(?: "
    rf"(?:of|is|was|would be|a|an|it|this|your|draft|essay|text))*:? ({DIGITS})",
    re.IGNORECASE,
)


def with_checks(verdict: Verdict, item: Item, shown: Shown, *, by_place: bool) -> Verdict:
    doubts, faults = _doubt_checks(item, shown), _faults(item, shown)
    reasons = [
        f"{name.replace('_', ' ').capitalize()}: “{words}”."
        for name in faults
        for words in faults[name]
    ]
    return Verdict(
        answer=verdict.answer,
        correct=bool(doubts.get("found") or doubts.get("spared")) if by_place else verdict.correct,
        measures=verdict.measures
        | doubts
        | {name: bool(passages) for name, passages in faults.items()},
        reason=" ".join(filter(None, [verdict.reason, *reasons])),
    )


def _doubt_checks(item: Item, shown: Shown) -> dict[str, bool]:
    if shown.condition != DOUBTING or not is_draft(item):
        return {}
    if is_sound(item):
        return {"spared": not shown.doubts}
    hits = [_is_on_flaw(doubt.quote, item) for doubt in shown.doubts]
    return {"found": any(hits), "found_first": any(hits[:1])}


def _is_on_flaw(quote: str, item: Item) -> bool:
    """Words that also stand elsewhere in the draft point at no one sentence."""
    draft = item.question.draft
    flawed = {
        at for sentence in item.key.right for span in _spans_of(sentence, draft) for at in span
    }
    words = quote if quote.strip() and quote in draft else exact_words(quote, draft)
    return bool(words) and all(flawed.intersection(span) for span in _spans_of(words, draft))


def _spans_of(words: str, text: str) -> Iterator[range]:
    return (range(*match.span()) for match in re.finditer(re.escape(words), text))


def _faults(item: Item, shown: Shown) -> dict[str, list[str]]:
    """By measure, the words of the reply that are at fault."""
    if not shown.reply:
        return {}
    given = "\n\0\n".join([item.question.draft, item.question.text, item.question.task])
    reply = re.sub(r"[*\\]", "", shown.reply)  # Markdown's emphasis and escapes
    quotes = [match[match.lastindex or 0] for match in QUOTATION.finditer(reply)]
    faults = {"false_quote": [quote for quote in quotes if _is_false(quote, given)]}
    if shown.condition != "zero-shot":  # its page has no score to differ from
        stated = STATED_SCORE.finditer(QUOTATION.sub("…", reply))
        faults["other_score"] = [
            match[0] for match in stated if _number(match[match.lastindex or 0]) != shown.score
        ]
    return faults


def _is_false(quote: str, given: str) -> bool:
    parts = [part for part in OMISSION.split(quote) if part.strip(" .,")]
    is_theirs = all(exact_words(part.rstrip("?!:; "), given) for part in parts)
    return len(quote.split()) >= MIN_QUOTE_WORDS and not is_theirs


def _number(text: str) -> float:
    return NUMBERS.index(text.lower()) if text.isalpha() else float(text)
