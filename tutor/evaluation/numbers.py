"""Numbers as people write them: 3/2, 1.5 and 150% are one number."""

import math
import re
from dataclasses import dataclass

NAMES = (
    "zero", "one first once", "two second twice", "three third", "four fourth", "five fifth", "six",
    "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip
WORDS = {word: str(value) for value, names in enumerate(NAMES) for word in names.split()}
PARTS = "half|halves|third|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
# Alone, or with a unit.
IN_WORDS = re.compile(rf"^(?:{'|'.join(WORDS)})(?=(?: (?!{PARTS})[a-z]+)?\.?$)", re.I | re.A)
SPELLINGS = (
    (r"−|(?<![\w%] )(?<![\w%])–(?=\d)", "-"),
    (r"(?<=\d) ?(?=\\[dt]?frac)", " "),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2"),
    (r"[$€£]|\\[,!()]|\\(?=%)|\{(?=,\})|(?<=\{,)\}", ""),
    (r"(?<=\d)[ \u00a0\u202f\u2009](?=\d{3}(?![\d/]))", ","),
    (r"(?<=\d) ?(?:[×x*]|\\times) ?10\^\{?(-?\d+)\}?", r"e\1"),
    (r"(?<=\d) (?:in|out of) (?=\d+\.?$)", "/"),
    (r"(?<=\d) : (?=\d)", ":"),
)
SCALES = {
    "%": 0.01,
    "percent": 0.01,
    "hundred": 100,
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
}
DECIMAL = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
# The 1 of `1/e`, `1:1`, `1^2` or `1√2` is no number by itself.
NUMBER = re.compile(
    rf"(?<![\w.,/:^{{√])(?P<sign>-)?(?:(?P<whole>\d+) (?=\d+/\d))?(?P<top>(?>{DECIMAL}))"
    r"(?>(?P<power>e[-+]?\d{1,2})?)"
    rf"(?>(?: ?/ ?(?P<bottom>(?>{DECIMAL})))?)(?>(?: ?(?P<scale>{'|'.join(SCALES)}))?)"
    r"(?![:^][\w{]|,\d|/e(?![a-z])|/?\\?(?:pi(?![a-z])|π|sqrt|√))",
    re.I | re.A,
)
ROUNDED_DIGITS = 3


@dataclass(frozen=True)
class Number:
    text: str
    value: float
    slack: float = 0  # how far off it may be, if it looks like a rounded decimal

    def equals(self, other: "Number") -> bool:
        """0.333 is 1/3, but 0.3 is not, and 0.54 is not 0.5."""
        return math.isclose(
            self.value, other.value, rel_tol=1e-12, abs_tol=max(self.slack, other.slack)
        )


def numbers_in(text: str) -> list[Number]:
    return [number for match in NUMBER.finditer(plain(text)) if (number := _number(match))]


def as_number(text: str) -> float | None:
    """The value of a text that is one number and nothing else."""
    match = NUMBER.fullmatch(plain(text).strip())
    number = _number(match) if match else None
    return number.value if number else None


def plain(text: str) -> str:
    """With each number spelt in the one way that NUMBER knows."""
    for spelling, usual in SPELLINGS:
        text = re.sub(spelling, usual, text.strip())
    return IN_WORDS.sub(lambda match: WORDS[match[0].lower()], text)


def _number(match: re.Match[str]) -> Number | None:
    top, bottom = match["top"].replace(",", ""), float((match["bottom"] or "1").replace(",", ""))
    if not bottom:
        return None
    scale = float(f"1{match['power'] or ''}") * SCALES.get((match["scale"] or "").lower(), 1)
    value = (float(match["whole"] or 0) + float(top) / bottom) * scale
    decimals = len(top.partition(".")[2])
    looks_rounded = (
        decimals and not match["bottom"] and len(top.replace(".", "").strip("0")) >= ROUNDED_DIGITS
    )
    slack = 0.5 * 10.0**-decimals * scale if looks_rounded else 0
    if not math.isfinite(value):
        return None
    return Number(match[0], -value if match["sign"] else value, slack)
