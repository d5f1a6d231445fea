"""The text of an .rtf file, by striprtf.

That knows nothing of formats, so they are dealt with first.
"""

import re
from collections.abc import Iterator

from striprtf.striprtf import destinations, remove_pict_groups, rtf_to_text

from tutor.documents import refusals
from tutor.documents.parts import Part
from tutor.documents.refusals import Unreadable
from tutor.documents.signs import GAP, LOWERED, RAISED, SYMBOL_FONTS, symbol, without_gaps

START = rb"{\rtf"
TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.S)
FONT = re.compile(rf"\\f(\d+)[^;]{{0,200}}?[ }}]({'|'.join(SYMBOL_FONTS)})[;{{]")
SYMBOL_FIELD = re.compile(r'\{\\field\s*\{\\\*\\fldinst\s+SYMBOL (\d+) \\\\f "([^"]+)"[^{}]*\}')
MARKER = re.compile(r"^ *(•|\(?\w[\w.]{0,8}[.)]) ?\t")
UNSEEN = {"strike": Part.STRUCK, "striked": Part.STRUCK, "v": Part.HIDDEN}
FORMATS = {*UNSEEN, "deleted", "super", "sub", *SYMBOL_FONTS}
LETTERS = {"u", "tab", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"}
PARTS = {
    "footnote": Part.NOTES,
    "annotation": Part.COMMENTS,
    "shptxt": Part.BOXES,
    "mmath": Part.EQUATIONS,
}
PARTS |= dict.fromkeys(("pict", "object", "NeXTGraphic"), Part.PICTURES)
PARTS |= {
    f"{margin}{pages}": Part.HEADERS
    for margin in ("header", "footer")
    for pages in ("", "l", "r", "f")
}
# striprtf would add a link's address, draw cells with bars, and drop WordPad's list numbers.
REPLACED = {
    "fldinst": r"\fldtype ",
    "cell": r"\tab ",
    "nestcell": r"\tab ",
    "pntext": r"\listtext ",
}
REPLACED |= {"line": "\u2028", "NeXTGraphic": r"\pict "}
ASIDES = {*destinations, *PARTS} - {"pntext"}


def text_of(data: bytes, parts: set[Part]) -> str:
    if not data.rstrip(b"\0 \r\n").endswith(b"}"):
        raise Unreadable(refusals.DAMAGED)
    source = re.sub(
        "[\x80-\xff]",
        lambda byte: rf"\'{ord(byte[0]):x}",
        remove_pict_groups(data.decode("latin-1")),
    )
    source = SYMBOL_FIELD.sub(lambda field: "{" + symbol(field[2], int(field[1])), source)
    try:
        text = rtf_to_text("".join(_as_shown(source, parts)), errors="replace")
    except LookupError:  # a code page that Python lacks
        raise Unreadable(refusals.RTF) from None
    # An emoji comes in two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lines = (
        MARKER.sub(r"\1 ", without_gaps(line))
        for line in re.sub("[\uf0b7\uf0a7]", "•", text).split("\n")
    )
    return "\n\n".join(line.rstrip() for line in lines if line.strip())


def _as_shown(source: str, parts: set[Part]) -> Iterator[str]:
    groups: list[set[str]] = [set()]  # the formats and asides that hold in each open one
    fonts = dict(FONT.findall(source))
    for match in TOKEN.finditer(source):
        token, word, state = match[0], match[1], groups[-1]
        if token == "{":
            groups.append(set(state))
        elif token == "}":
            del groups[max(1, len(groups) - 1) :]
        elif word == "f":
            groups[-1] = state - set(SYMBOL_FONTS) | {fonts.get(match[2], "")} - {""}
        elif word and word not in LETTERS:
            _switch(word, match[2], state)
            token = REPLACED.get(word, token)
        elif token != r"\*" and token.strip("\r\n"):
            token = _formatted(token, state, parts)
        yield token


def _switch(word: str, value: str | None, state: set[str]) -> None:
    if word in ASIDES or (word in FORMATS and value != "0"):
        state.add(word)
    else:
        state -= {"plain": FORMATS, "nosupersub": {"super", "sub"}}.get(word, {word})


def _formatted(token: str, state: set[str], parts: set[Part]) -> str:
    if state & ASIDES:
        if "fldinst" not in state and any(map(str.isalpha, token)):
            parts.update(PARTS[each] for each in state & PARTS.keys())
        return "" if "pict" in state else token  # striprtf would read a picture letter by letter
    if state & {*UNSEEN, "deleted"}:
        parts.update(UNSEEN[each] for each in state & UNSEEN.keys())
        return GAP
    if token[0] != "\\":
        token = token.translate(RAISED if "super" in state else LOWERED if "sub" in state else {})
    for font in state.intersection(SYMBOL_FONTS):
        if token.startswith("\\'"):
            return symbol(font, int(token[2:], 16))
        if token[0] != "\\":
            return "".join(each if each.isspace() else symbol(font, ord(each)) for each in token)
    return token
