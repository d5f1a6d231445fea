"""What one cell of a rubric says: a level's heading, a weight, or the name of a column."""

import re
import unicodedata
from typing import Literal, NamedTuple

from tutor.lib.tables import fold

FRACTIONS = "¼½¾"
NUMBER = rf"(?:(?:\d{{1,6}} ?)?[{FRACTIONS}]|\d{{1,6}}(?:[.,]\d{{1,20}})?|\.\d{{1,2}})"
UNIT = r"(?:points?|pts?|marks?|punkte?|puntos?|pontos?)\b\.?|[分点점]"
SPAN = rf"(?P<first>{NUMBER})(?: ?%? ?(?:[-–—~]|to|bis) ?>? ?(?P<second>{NUMBER}))?"
SCORE = re.compile(
    rf"(?P<below>\b(?:below|under) |< ?)?(?<![a-z\d.,/])(?P<minus>(?<![^(\n])[-−])?{SPAN}\+?"
    rf"(?: ?(?P<unit>{UNIT})| ?(?P<percent>%)|(?![a-z\d]|[.,]\d))(?:/{NUMBER})?",
    re.IGNORECASE,
)
LEVEL_WORD = re.compile(r"\b(?:level|band|score|stufe|nivel|niveau)(?: of)?\W{0,3}$", re.IGNORECASE)
GLUED_LEVEL = re.compile(r"\b(level|band|l)(?=\d)", re.IGNORECASE)
DATE = re.compile(r"\d{4}-\d\d-\d\d")
AROUND = " \n-–—:;,.=|/()[]"
WEIGHT = re.compile(
    rf"(?<![a-z\d.,])(?:(?P<percent>{NUMBER}) ?%|[x×*] ?(?P<times>{NUMBER})|(?P<by>{NUMBER}) ?[x×]"
    rf"|(?:/ ?|out of |max\.? ?)(?P<top>{NUMBER})(?: ?(?:{UNIT}))?|(?P<points>{NUMBER}) ?(?:{UNIT})"
    rf"|weight(?:ing)?[:= ]{{1,3}}(?P<weight>{NUMBER})(?! ?%))(?![a-z\d]|[.,]\d)",
    re.IGNORECASE,
)
WEIGHT_WORD = re.compile(r"\b(?:weight(?:ing)?|worth)\W{0,3}$", re.IGNORECASE)

Role = Literal["name", "weight", "points", "description", "trait", "level", "other"]
COLUMNS: dict[Role, str] = {
    "name": (
        "criterion criteria criterias category categories aspect aspects dimension dimensions "
        "skill skills trait traits area areas component components element elements strand "
        "assessmentcriteria markingcriteria gradingcriteria criterionname criterianame "
        "kriterium kriterien criterio criterios critério critérios critère critères 标准 评分标准"
    ),
    "weight": (
        "weight weights weighting weightage multiplier factor % percent percentage weightin "
        "weightpercent gewicht gewichtung peso poids pondération ponderación 权重"
    ),
    "points": (
        "points pts marks max maximum maxpoints maxmarks maxscore maximumpoints maximummarks "
        "maximumscore outof pointspossible possiblepoints marksavailable punkte puntos"
    ),
    "description": "description descriptor descriptors definition details focus",
    "trait": "scorertrait",
    "level": (
        "level levels band bands score scores mark grade rating ratings scale stufe nivel niveau"
    ),
    "other": (
        "comment comments note notes feedback remarks evidence total subtotal id no nr # number "
        "yourscore studentscore teacherscore pointsearned teachercomments selfassessment"
    ),
}
ROLES = {word: role for role, words in COLUMNS.items() for word in words.split()}
TOTALS = re.compile(
    r"(?:grand|sub|overall|final)?(?:totals?|sum)(?:score|points|marks?|possible|outof)*"
    r"|(?:overall|final)?(?:score|grade|mark|points)|gesamt|summe|总分"
)
# The usual names of levels, the worst first. They tell the order where there are no numbers.
LABEL_RANKS = (
    "not no missing absent unacceptable f",
    "poor weak beginning beginner emerging novice inadequate unsatisfactory insufficient fail "
    "failing below low minimal never a1 e",
    "limited needs developing approaching approaches basic partial partially rarely a2 d",
    "fair satisfactory adequate acceptable average pass sufficient intermediate sometimes b1 c",
    "good proficient accomplished strong meets meeting merit competent secure usually b2 b",
    "excellent advanced exceeds exceeding distinction high always superior c1 a",
    "exemplary outstanding exceptional distinguished mastery expert c2",
)
RANKS = {word: rank for rank, words in enumerate(LABEL_RANKS) for word in words.split()}


class Heading(NamedTuple):
    label: str
    score: float | None = None
    lowest: float | None = None  # of a range


class Weight(NamedTuple):
    value: float
    kind: Literal["percent", "times", "points", "plain"]


def number_in(text: str) -> float:
    if text[-1] in FRACTIONS:
        return float(text[:-1] or 0) + unicodedata.numeric(text[-1])
    return float(text.replace(",", "."))


def _plain(cell: str) -> str:
    """With ordinary digits and brackets. Fractions stay, since NFKC makes "21⁄2" of "2½"."""
    return re.sub(f"[^{FRACTIONS}]+", lambda run: unicodedata.normalize("NFKC", run[0]), cell)


def role_of(cell: str) -> Role | None:
    """Of a column's heading. The corner of a table may name both ways, as "Criteria / Level"."""
    parts = re.split(r"[/\\(\n]", cell, maxsplit=1)
    return ROLES.get(fold(cell)) or ROLES.get(fold(parts[0].strip()))


def is_total(name: str) -> bool:
    letters = "".join(filter(str.isalpha, without_weight(name)[0].casefold()))
    return bool(TOTALS.fullmatch(letters))


def heading_in(cell: str) -> Heading:
    """Such as "Excellent (4)", "4 - Excellent", "Level 4", "17-20 pts" or "Good"."""
    text = GLUED_LEVEL.sub("level ", _plain(cell).replace("_", " "))
    matches = [] if DATE.match(text) else list(SCORE.finditer(text))
    if not matches:
        return Heading(" ".join(cell.split()))
    # In "Level 4 (10 points)" the points count, and in "4 (90%)" the 4.
    match = min(matches, key=lambda each: (not each["unit"], bool(each["percent"])))
    before = LEVEL_WORD.sub("", text[: match.start()])
    return _scored(match, _joined(before, text[match.end() :]))


def score_in(cell: str, is_strict: bool = False) -> Heading | None:
    """The score that a descriptor has at its start or end, clearly set apart.

    The label is the rest.

    So "2 errors at most" has none. Where the header has scores too, neither has a bare "2".
    """
    for match in SCORE.finditer(cell):
        before, after = cell[: match.start()].rstrip(" "), cell[match.end() :].lstrip(" ")
        is_first, is_last = not before.strip("(["), not after.strip(")].")
        in_brackets = before.endswith(("(", "[")) and after.startswith((")", "]"))
        ends_apart = not after or after.startswith(("\n", ":", "- ", "–", "—", "=", ")"))
        starts_apart = not before or before.endswith("\n")
        is_marked = bool(match["unit"]) or in_brackets
        has_own_line = after.startswith("\n") or before.endswith("\n")
        if match["percent"] or match["below"] or (is_strict and not (is_marked or has_own_line)):
            continue
        if (is_first and (is_marked or ends_apart)) or (is_last and (in_brackets or starts_apart)):
            rest = after.lstrip(AROUND) if is_first else before.rstrip(" \n([")
            return _scored(match, rest)
    return None


def _scored(match: re.Match[str], label: str) -> Heading:
    ends = sorted(number_in(end) for end in (match["first"], match["second"]) if end)
    if match["minus"]:
        ends = [-ends[0]]
    elif match["below"]:
        ends = [0, max(ends[0] - 1, 0)]
    lowest = ends[0] if ends[0] < ends[-1] else None
    return Heading(label, ends[-1], lowest)


def _joined(before: str, after: str) -> str:
    """What stood around a number, without the brackets and dashes that set it apart."""
    if before.rstrip().endswith(("(", "[")) and after.lstrip().startswith((")", "]")):
        before, after = before.rstrip()[:-1], after.lstrip()[1:]
    parts = (part.strip(" \n-–—:;,.=|/") for part in (before, after))
    words = " ".join(" ".join(parts).split())
    return words[1:-1] if words.startswith("(") and words.find(")") == len(words) - 1 else words


def weight_in(cell: str) -> Weight | None:
    """Of a cell that holds nothing else."""
    cell = _plain(cell)
    if re.fullmatch(rf"{NUMBER}(?:(?<=\d)[eE][+-]?\d\d?)?", cell):
        return Weight(number_in(cell), "plain")
    match = WEIGHT.fullmatch(cell.strip("() "))
    return _weight(match) if match else None


def without_weight(name: str) -> tuple[str, Weight | None]:
    """Takes the weight off an end of "Content (40%)", "Content x2" or "Content /20"."""
    for match in WEIGHT.finditer(name):
        before, after = WEIGHT_WORD.sub("", name[: match.start()]), name[match.end() :]
        is_set_apart = before.rstrip().endswith(("(", "[")) or after.startswith((":", " -", " –"))
        if not after.strip(AROUND) or (is_set_apart and after[:1] in ")]: "):
            rest = [before.rstrip(" -–—:,(["), after.lstrip(" -–—:,.)]")]
            return " ".join(rest).strip(), _weight(match)
    return name, None


def _weight(match: re.Match[str]) -> Weight:
    value = number_in(next(filter(None, match.groups())))
    if match["percent"]:
        return Weight(value, "percent")
    if match["top"] or match["points"]:
        return Weight(value, "points")
    return Weight(value, "plain" if match["weight"] else "times")


def rank_of(label: str) -> int | None:
    """The lowest of its words, so that "Not yet good" ranks low. A letter counts only alone."""
    words = re.findall(r"\w+", label.casefold())
    known = [RANKS[word] for word in words if word in RANKS and (len(word) > 1 or len(words) == 1)]
    return min(known, default=None)
