"""LaTeX tables. They need only the booktabs package."""

import re
from collections.abc import Sequence

PREAMBLE = r"% In the preamble: \usepackage{booktabs}"
SPECIAL = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}",
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
}  # fmt: skip


def escape(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", text).translate(str.maketrans(SPECIAL))


def table(caption: str, key: str, rows: Sequence[Sequence[str]], names: int = 1) -> str:
    """The first row is the header, and the first `names` columns are set left. All text is LaTeX already."""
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
