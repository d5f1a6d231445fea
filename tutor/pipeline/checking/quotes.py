"""Whether a sentence gives words as the learner's that are not theirs.

A teacher also quotes words to learn, corrections and patterns. The words that bring a quote in tell
which it is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from tutor.pipeline.checking.marks import LINE_MARK, MARKED, plain, sentences

Role = Literal["theirs", "offered", "unsaid"]
TERM_WORDS = 2  # so few are a word under discussion, unless they are said to be the learner's
STRESS_WORDS = 4  # in italics, so few are only stressed
FRAME_WORDS = 5  # so few with a gap are a pattern to fill
LEAD_CHARS = 200
ALIKE = 0.6

_UNIT = (
    r"(?:sentence|word|phrase|line|expression|claim|statement|opening|ending|conclusion"
    r"|introduction|thesis|part)s?"
)
_WORK = (
    rf"(?:{_UNIT}|draft|essay|text|paragraph|email|story|writing|answer|point|idea|example|reason"
    r"|argument|use|own)"
)
_NTH = "(?:first|second|third|last|final|opening|closing)"
_TO_COME = "corrected|improved|next"
_SAYS = (
    r"wr[io]te|written|says?|said|use[ds]?|put|state[ds]?|claim(?:ed|s)?|mention(?:ed|s)?"
    r"|argue[ds]?|call(?:ed|s)?|describe[ds]?|(?:start|open|end|repeat)(?:ed|s)?|beg[ia]ns?"
    r"|conclude[ds]?|told"
    " me|tell us|chose|added|ask(?:ed|s)?|reads?"
)
_SMALL = r"(?:that|this|these|here|it|is|was|with|as|of|an?|the|in|things?|something|like|\w+ly)"
_FILL = rf"(?:\W{{1,12}}+(?:{_SMALL}|{_UNIT}|(?:in )?your (?:\w+ )?{_WORK})){{0,6}}\W{{0,12}}$"
_YOU_SAY = (
    r"(?<!can )(?<!could )(?<!would )(?<!if )(?<!might )(?<!should )(?<!suggest )(?<!n['’]t )"
    r"\byou(?:['’]ve| have| had)?(?: also| then| even| often| just| first| still| \w+ly)? "
    rf"(?:{_SAYS})\b"
    r"|\byou(?:['’]re| are| keep) (?:saying|using|writing|claiming)\b"
)
YOU_SAY = re.compile(rf"(?:{_YOU_SAY}){_FILL}")
ABOUT_THEIRS = re.compile(rf"{_YOU_SAY}|\byour (?:\w+ ){{0,2}}{_WORK}\b|\b(?:errors?|mistakes?)\b")
THEIRS = re.compile(
    rf"(?:{_YOU_SAY}|\b(?:your (?!{_TO_COME})(?:\w+ ){{0,2}}{_WORK}"
    rf"|the (?:draft|essay|{_NTH} sentence))"
    rf"(?: (?:{_SAYS}))?){_FILL}"
    r"|\b(?:your|change|replace|original|i (?:like|love)d?|use of)\W*$"
)
THEIRS_AFTER = re.compile(
    rf"\W*(?:as )?you (?:wr[io]te|say|said)\W*$|\W*(?:in|from) your (?:\w+ )?{_WORK}\b"
)
_OFFER = (
    r"(?:try|us(?:e|ing)(?! of)|writ(?:e|ing)|say(?:ing)?|add(?:ing)?"
    r"|(?<!the )(?:start(?:ing)?|begin|end)|put|(?:rewrite|fix|soften)(?: it| this)? (?:as|to)"
    r"|english|prefer|(?:useful|helpful|linking) (?:word|phrase|expression)"
    r"|(?:link|join|connect|start|begin|end)(?: \w+){1,4} with"
    r"|suggest(?:ion)?|needs?|missing|means?|meant|called|learn|ask(?: yourself)?|wonder|avoid"
    r"|link|join|(?:should|could|would|might|must|can) (?:be|read)|becomes?|(?:how|what) about"
    r"|better|correct(?:ed|ion)?|(?:the|a) fix|fix(?=\W{0,2}:)"
    r"|pattern|frame|starter|template|structure|form|title|topic|question|task|prompt|rule|saying"
    r"|idiom|proverb|(?:people|others|critics|some|reader|someone|task|prompt|question) (?:\w+ )?"
    r"(?:says?|asks?|argues?|thinks?))s?"
)
OFFERS = re.compile(rf"\b{_OFFER}\b")
OFFERED = re.compile(
    rf"\b{_OFFER}(?: instead| version| way| \w+ {_UNIT})?{_FILL}|(?:→|->|=>|⇒|✅|✓)\W{{0,12}}$"
)
OFFERED_AFTER = re.compile(
    r"\W*(?:means|instead|(?:is|sounds|would be) (?:better|correct|more|safer|softer|clearer)|would"
    r"|is an? (?:useful|common))\b"
)
CHANGE_TO = re.compile(
    r"\W*(?:to|with|into|not)\W*$|.*\b(?:change|replace|turn|make) (?:it|this|that)(?: \w+)?\W*$"
)
EXAMPLE = re.compile(
    r"\b(?:(?<!the )examples?|instance|such as|(?<!\bi )(?<!really )like(?: this)?|e\.g|as in"
    r"|compare)\W*$"
)
AND = re.compile(r"\W*(?:(?:and|or|then|later|also)\W*){0,2}")
LINKING = re.compile(
    r" (?:in|on|for|as|at|by|from|to|according|even|due|not only|first of|because of) (?:\S+ ){1,3}"
)
SHOWS_A_RULE = re.compile(
    r"(?!.*\b(?:wrong|check|look|here)\b).*\b(?:verb|noun|tense|plural|article)s?\b.{0,80}:\W{0,9}$"
)
GAP = re.compile(r"\.{3}|…|\[[^\[\]]{0,40}\]")
SLOT = re.compile(r"__|\[[^\[\]]{1,40}\]|\+|\b[XY]\b")
UNMARKED = re.compile(r"^[ \t]*>+(?P<block>.+)|\b[Yy]ou (?:wr[io]te|said):(?P<told>.+)")


@dataclass(frozen=True)
class Sources:
    """As `plain` gives them."""

    task: str
    drafts: str
    learners: str  # their messages too
    others: str  # the task, the lesson, and what the tutor has said
    about_a_draft: bool  # a reader then takes any longer quote for their own words


class Quote(NamedTuple):
    words: str
    style: str
    before: str  # back to the quote before it
    after: str


def is_in(words: str, source: str) -> bool:
    """A quote may leave words out, if it shows where."""
    return all(piece in source for piece in map(plain, GAP.split(words)) if piece.strip())


def has_a_false_quote(sentence: str, sources: Sources, lead: str = "") -> bool:
    """`lead` is the line that brings this one in, such as "You wrote:"."""
    role: Role = "unsaid"
    said, last = "", ""
    for quote in _quotes(sentence, lead):
        said = f"{said} {quote.before}"[-LEAD_CHARS:]
        role = _role(quote, said, role if last else None)
        if not is_in(quote.words, sources.learners) and _passes_for_theirs(
            quote, role, last, sources
        ):
            return True
        last = quote.words
    return False


def without_false_quotes(comment: str, draft: str, task: str, rubric: str = "") -> str:
    """The sentences of a comment on a draft that put no words in its writer's mouth."""
    own = plain(draft)
    sources = Sources(plain(task), own, own, plain(f"{task}\n{rubric}"), about_a_draft=True)
    kept = (each for each in sentences(comment) if not has_a_false_quote(each, sources))
    return "".join(kept).strip()


def _quotes(sentence: str, lead: str) -> Iterator[Quote]:
    text = sentence[mark.end() :] if (mark := LINE_MARK.match(sentence)) else sentence
    marked = [each for each in MARKED.finditer(text) if not _is_a_label(each)]
    unmarked = UNMARKED.search(text)
    if unmarked and not any(each["double"] or each["single"] for each in marked):
        marked = [unmarked]
    at = 0
    for match in marked:
        style = match.lastgroup or ""
        before = text[at : match.start(style)] if match is unmarked else text[at : match.start()]
        if not at and not plain(before).strip():
            before = f"{lead} {before}"
        at = match.end()
        if (
            style in ("bold", "italic")
            and MARKED.search(match[style])
            and re.search("[\"“‘']", match[style])
        ):
            yield from _quotes(
                f"{before} {match[style]} {text[at : at + LEAD_CHARS].split('*')[0]}", ""
            )
        else:
            yield Quote(
                match[style],
                style,
                before[-LEAD_CHARS:].lower(),
                text[at : at + LEAD_CHARS].lower(),
            )


def _is_a_label(match: re.Match[str]) -> bool:
    return bool(match["bold"] or match["italic"]) and match[0].rstrip("*_").endswith(":")


def _role(quote: Quote, said: str, earlier: Role | None) -> Role:
    before = quote.before
    if earlier and AND.fullmatch(before) and not re.search("[→>]", before):
        return earlier
    if (
        quote.style in ("bold", "italic") and len(quote.words.split()) <= STRESS_WORDS
    ) or quote.style == "bold":
        if YOU_SAY.search(before) and re.search(r"wr[io]te|sa(?:y|id)", before):
            return "theirs"
        return "offered"
    if YOU_SAY.search(before):
        return "theirs"
    theirs, offered = THEIRS.search(before), OFFERED.search(before)
    if theirs and not (offered and re.search(r"\b(?:with|as|like)\W*$", before)):
        return "theirs"
    if offered or (CHANGE_TO.match(before) and (earlier or "it" in before or "th" in before)):
        return "offered"
    if THEIRS_AFTER.match(quote.after):
        return "theirs"
    if EXAMPLE.search(before) or SHOWS_A_RULE.match(before):
        if OFFERS.search(re.sub(_YOU_SAY, "", said)) or not ABOUT_THEIRS.search(said):
            return "offered"
        return "unsaid"
    return "offered" if OFFERED_AFTER.match(quote.after) else "unsaid"


def _is_an_aside(quote: Quote) -> bool:
    """Italics and block quotes also set off the tutor's own tips, questions and examples."""
    if quote.style == "italic" and not plain(quote.before + quote.after).strip():
        return True
    return quote.style in ("italic", "block") and bool(
        re.search(r"\?|\b(?:[Yy]our?|Tip|Note)\b", quote.words)
    )


def _passes_for_theirs(quote: Quote, role: Role, last: str, sources: Sources) -> bool:
    if role != "unsaid":
        return role == "theirs"
    size = len(plain(quote.words).split())
    is_a_pattern = SLOT.search(quote.words) or (GAP.search(quote.words) and size <= FRAME_WORDS)
    corrects = (
        SequenceMatcher(None, plain(last)[:LEAD_CHARS], plain(quote.words)[:LEAD_CHARS]).ratio()
        >= ALIKE
    )
    is_a_term = size <= TERM_WORDS or LINKING.fullmatch(plain(quote.words))
    if (
        is_a_term
        or is_a_pattern
        or corrects
        or _is_an_aside(quote)
        or is_in(quote.words, sources.others)
    ):
        return False
    return sources.about_a_draft or bool(
        ABOUT_THEIRS.search(quote.before) and not OFFERS.search(quote.before)
    )
