"""LaTeX tables. They need only the booktabs package."""

import re
import unicodedata
from collections.abc import Sequence

PREAMBLE = (
    r"% In the preamble: \usepackage{booktabs}. Letters that pdfLaTeX lacks need XeLaTeX or"
    r" LuaLaTeX."
)
SPECIAL = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    "[": "{[}", "]": "{]}", "*": "{*}",
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "≥": r"$\geq$", "≤": r"$\leq$", "≠": r"$\neq$", "→": r"$\to$",
    "−": "$-$",
}  # fmt: skip
# What pdfLaTeX sets with no package: Latin-1, Latin Extended-A and punctuation, but for a few.
UNKNOWN = re.compile(r"[^ -~¡-ž‘’“”–—…•€™]+|[«»ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]")
IN_T1 = "«»‹›„‚ÐðÞþĄąĐđĘęĮįŊŋŲų"  # the second font encoding that it knows
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0308\u030c\u0323\u0326", "`'^~=u\"vdc", strict=True)
)
GREEK = {
    "α": "alpha",
    "β": "beta",
    "δ": "delta",
    "η": "eta",
    "κ": "kappa",
    "μ": "mu",
    "ρ": "rho",
    "χ": "chi",
}


def escape(text: str) -> str:
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", unicodedata.normalize("NFC", text))
    return UNKNOWN.sub(_by_engine, text.translate(str.maketrans(SPECIAL)))


def _by_engine(match: re.Match[str]) -> str:
    """pdfLaTeX would stop at these letters, so it gets the nearest that it has, or
    a question mark.
    """
    if match[0] in GREEK:  # a statistic
        return _nearest(match[0])
    return rf"\ifdefined\Umathchar {match[0]}\else {''.join(map(_nearest, match[0]))}\fi{{}}"


def _nearest(letter: str) -> str:
    if letter in IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont {letter}}}"
    base, *marks = list(unicodedata.normalize("NFKD", letter))
    if base in GREEK:
        return rf"$\{GREEK[base]}$"
    if not (base.isascii() and base.isalnum()):
        return "?"
    for mark in marks:
        if mark in ACCENTS:
            base = rf"\{ACCENTS[mark]}{{{base}}}"
        elif mark.isascii() and mark.isalnum():
            base += mark
    return base


def table(caption: str, key: str, rows: Sequence[Sequence[str]], names: int = 1) -> str:
    """The first row is the header, and the first `names` columns are set left.

    All text is LaTeX already.
    """
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    lines = [
        r"\begin{table}[ht]",
        r"\centering\footnotesize",
        rf"\caption{{{caption}}}",
        rf"\label{{tab:{key}}}",
        rf"\begin{{tabular}}{{{'l' * names}{'c' * (len(rows[0]) - names)}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
