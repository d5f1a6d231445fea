"""A reply's sentences, and the words that it sets apart in them.

A reply is Markdown that is still arriving, so `language.sentences` does not serve here.
"""

import re
from functools import lru_cache
from itertools import pairwise

# Put after a text that is still coming. It closes what is open, so that no sentence ends in there.
MORE = "\ue000"
_SINGLE = rf"[^'’\n{MORE}]|['’](?=\w)|(?<=s)['’](?= [a-z][^'‘\n]{{1,80}}\S['’](?!\w))"
MARKED = re.compile(
    rf"""(?:(?<![A-Za-z0-9.,!?])"|(?<=,)"(?=\w)|[“„«「『])
        (?P<double>(?>(?:[^"“”»」』\n]|“[^“”\n]{{1,80}}”(?=[^“”\n]{{0,200}}”)
            |\n(?!\n)){{1,2000}}))["“”»」』]?
    |(?<!\w)['‘](?=\S)(?P<single>(?>(?:{_SINGLE}){{1,600}}))['’{MORE}]
    |`(?P<code>[^`\n{MORE}]{{1,600}}+)[`{MORE}]
    |(?<![\w*])[*_](?![\s*_])(?P<italic>(?>(?:[^*_\n{MORE}]|\*\*){{1,600}}))[*_{MORE}](?![A-Za-z])
    |\*\*(?![\s*])(?P<bold>[^*\n{MORE}]{{1,600}}+)(?:\*\*|{MORE})""",
    re.VERBOSE,
)
LINE_MARK = re.compile(r"[ \t]{0,12}(?:[-*•+]|\d{1,2}[.)]|#{1,6})[ \t]+")
END = re.compile(
    r"""\n\s*+|[。！？][^\S\n]*+(?=\S)
    |(?<!\be\.g)(?<!\bi\.e)(?<!\bM[rs])(?<!\bDr)(?<!\bvs)(?<!\.\.)
        [.!?]["”’'*_)]{0,4}\ +(?=[^\sa-z(→–—-])""",
    re.VERBOSE,
)


def sentences(text: str) -> list[str]:
    """With the space after each, so that they join to the text again.

    A quote is never cut, nor a block quote.
    """
    return [
        sentence
        for paragraph in re.split(rf"(?<=\n\n)(?=[^\s{MORE}])", text)
        for sentence in _split(paragraph)
    ]


@lru_cache(maxsize=1024)  # a stream brings each paragraph many times
def _split(text: str) -> list[str]:
    inside = {
        at for marked in MARKED.finditer(text) for at in range(marked.start() + 1, marked.end())
    }
    cuts = [0]
    for end in END.finditer(text):
        so_far = text[cuts[-1] : end.end()]
        goes_on = "\n" not in end[0] and (so_far.startswith(">") or LINE_MARK.fullmatch(so_far))
        if (
            end.end() not in inside
            and not goes_on
            and text[end.end() : end.end() + 1] not in ("", MORE)
        ):
            cuts.append(end.end())
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


def plain(text: str) -> str:
    """Its words alone, with a space at each end. Models tidy case, punctuation and spaces."""
    words = re.findall(
        r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", re.sub("['’*]", "", text.casefold())
    )
    return f" {' '.join(words)} "
