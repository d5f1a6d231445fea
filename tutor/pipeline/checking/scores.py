"""The scores that a sentence states."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tutor.language.rubric_table import RubricTable
from tutor.language.rubrics import TOP_SCORE
from tutor.pipeline.terms import Assessment

WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = rf"(?:\d{{1,3}}(?:[.,]\d{{1,2}}|½)?|(?:{'|'.join(WORDS)})(?: and a half| point five)?)"
_VALUE = (
    rf"(?<![\w.,/$])(?P<value>{NUMBER})(?:(?: ?[-–] ?| or (?:an? )?| to (?:an? )?| and )"
    rf"(?P<other>{NUMBER}))?"
)
_TOP = r"(?P<top>5(?:\.0)?|five|[4-9]|four|six|nine|10|ten|15|20|25|30|50|100)"
# "Four out of five students" and "two reasons" count things. After a score comes no noun but one of
# these.
_NO_NOUN = (
    r"(?![\w/]|[.,:]\d)(?![ -](?!(?:for|because|and|but|so|on|in|as|is|was|at|with|if|when|since"
    r"|which|that|to|or|from|by|it|you|your|i|this|here|now|right|today|overall|again|too|yet"
    r"|already|though|while|would|means|shows|reflects|points?|marks?|stars?|score|band|level"
    r"|rating|essay|draft|answer|response|range|out|\w+ly)\b)[a-z])"
)
_SCORE = (
    r"\b(?:scor(?:e[ds]?|ing)|bands?|grade[ds]?|(?<!question )mark"
    r"|marked(?= (?:it|this|your|at|as))|rat(?:ing|ed)|ielts|toefl)"
)
_BETWEEN = (
    r"(?:[ :=,(~≈–—-]{1,4}(?:today|first|second|new|revised|is|was|be|of|at|an?|the|it|this|that"
    r"|you|your|my|would|will|could|might|now|still|so far"
    r"|for|as|about|around|between|only|just|stays|remains|comes|goes|went|rises|rose|has|risen|up"
    r"|down|to|from|here|draft|essay|text|work|writing|version|answer|email|solid|strong|good|high"
    r"|low|close|near|i|give|\w+ly)){0,8}"
    r"[ :=|(~≈–—-]{1,4}"
)
_GIVES = (
    r"\b(?:giv(?:e|es|ing)|gave|award(?:ed)?|earn(?:s|ed)?|deserves?|gets?|got|receive[ds]?|worth"
    r"|rate|reach|(?:put|place)s? (?:it|this|you))"
)
_ADJECTIVE = r"(?:(?:solid|strong|good|high|low|weak|clear|perfect|full) )?"
_OUT_OF = (
    rf"{_VALUE}(?: points?| marks?| stars?)?"
    r"(?: ?[/⁄／] ?|[ (-]{1,2}out[ -]of[ -](?:a possible |a maximum of )?"
    r"| (?:of|over|de|sobre|sur|su|von|из|من) "
    r"| on (?:a|the|our) (?:scale (?:of|from) [01] to )?)"
)
FRACTION = re.compile(rf"{_OUT_OF}{_TOP}(?:-point|{_NO_NOUN})")
# A teacher's rubric can be out of any number.
ANY_FRACTION = re.compile(
    rf"{_OUT_OF}(?P<top>\d{{1,4}}(?:[.,]\d{{1,2}})?|{'|'.join(WORDS)})(?:-point|{_NO_NOUN})"
)
NAMED = re.compile(rf"{_SCORE}{_BETWEEN}{_VALUE}(?P<top> ?%| percent)?{_NO_NOUN}")
STATED = (
    re.compile(
        rf"^\W*(?:\w+ )?(?:score|band|grade|rating) ?: ?{_VALUE}(?![\w/%]| ?/| out| of|[.,]\d)"
    ),
    NAMED,
    re.compile(
        rf"{_GIVES}{_BETWEEN}(?!(?<!a )[a-z]++(?! point| mark| star)){_VALUE}"
        rf"(?P<top> ?%)?{_NO_NOUN}(?! points? to\b)"
    ),
    re.compile(
        rf"\b(?:an? {_ADJECTIVE}|level |overall: |total: )(?!one\b){_VALUE}(?!%|-point){_NO_NOUN}"
    ),
    re.compile(rf"{_VALUE}(?:[ -]stars?\b| marks\b| ?[分점](?!钟))"),
    re.compile(
        rf"^\W*(?:\w+ )?(?:content|language|organi[sz]ation|grammar|vocabulary|ideas): {_VALUE}\W*$"
    ),
)
LETTER = re.compile(
    rf"(?i:{_SCORE}{_BETWEEN}|{_GIVES}{_BETWEEN}(?<=[an] ))[A-F](?![\w'’]"
    r"| (?!for|because|and)[a-z])"
)
STARS = re.compile("[★⭐]{2,}|[★⭐]☆")
FULL = re.compile(
    rf"(?:{_GIVES}|\bis){_BETWEEN}(?:full marks|top marks|(?:perfect|top|highest|maximum) score)"
)
SCALE = re.compile(r"\b(?:from|between) (?:0|zero|1) (?:to|and) (?:5|five)\b(?<!of 1 to 5)")
AIM = re.compile(
    r"\b(to (?:reach|get|get to|earn|move up to|move to|achieve)|aim for) (?:an? )?"
    r"(?:score of |band |level )?"
    rf"(?P<value>{NUMBER})(?: ?/ ?5| out of (?:5|five))?(?=,|\.(?!\d))",
    re.IGNORECASE,
)


class Score(NamedTuple):
    value: float | None  # None for a letter
    top: float | None = None  # None if the sentence does not say


def stated(sentence: str, draft: str = "", table: RubricTable | None = None) -> Iterator[Score]:
    """A figure that the draft itself gives is no score."""
    sentence = re.sub(r"[*_`\"“”]", "", sentence).replace("\xa0", " ")
    text = sentence.lower()
    text = text if " scale " in text and FRACTION.search(text) else SCALE.sub("", text)
    if LETTER.search(sentence):
        yield Score(None)
    if FULL.search(text):
        yield Score(table.maximum if table else TOP_SCORE)
    for stars in STARS.finditer(text.replace("\ufe0f", "")):
        yield Score(len(stars[0].rstrip("☆")), TOP_SCORE)
    fraction = ANY_FRACTION if table else FRACTION
    for pattern in (fraction, *STATED):
        for match in pattern.finditer(text):
            is_theirs = pattern is fraction and match[0] in draft.lower()
            if is_theirs and not re.search(f"{_SCORE}|{_GIVES}", text):
                continue
            parts = match.groupdict()
            top = _top(parts["top"]) if parts.get("top") else None
            yield from (Score(_value(parts[end]), top) for end in ("value", "other") if parts[end])


def _top(words: str) -> float | None:
    return 100 if words.strip() in ("%", "percent") else _value(words)


def on_the_page(sentence: str, lead: str, assessment: Assessment | None) -> set[Score]:
    """The score, and that of each criterion which the sentence or its heading names."""
    if assessment is None:
        return set()
    tops = {criterion.name: criterion.top for criterion, _ in assessment.by_criterion}
    words = f"{lead} {sentence}".lower() if assessment.table else sentence.lower()
    shown = [Score(assessment.score, assessment.out_of)] + [
        Score(each.score, tops.get(each.name, TOP_SCORE))
        for each in assessment.criteria
        if each.score is not None and each.name.lower() in words
    ]
    return {*shown, *(Score(each.value) for each in shown)}


def without_aims(sentence: str, assessment: Assessment | None) -> str:
    """Advice that begins "To reach a 4" is worth keeping, but a learner may take its figure for
    their score.
    """

    def higher(aim: re.Match[str]) -> str:
        is_above = assessment and (_value(aim["value"].lower()) or 0) > assessment.score
        # With several criteria, the figure may be on the scale of any of them.
        is_unclear = assessment and assessment.table
        return f"{aim[1]} a higher score" if is_above or is_unclear else aim[0]

    return AIM.sub(higher, sentence)


def _value(number: str) -> float | None:
    word, _, half = number.partition(" ")
    if word in WORDS:
        return WORDS.index(word) + 0.5 * bool(half)
    return float(number.replace(",", ".").replace("½", ".5")) if number[0].isdigit() else None
