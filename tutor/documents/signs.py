"""Plain text for what word processors show by a font or a format."""

import re

RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SYMBOL_FONTS = ("Symbol", "Webdings", "Wingdings", "Wingdings 2", "Wingdings 3")
ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
BULLET = "•"
GAP = "\uffff"  # stands for words that were left out. It is no character, so no text holds it


def without_gaps(text: str) -> str:
    """The spaces on both sides of words that were left out become one, or none before
    a full stop.
    """

    def closed(match: re.Match[str]) -> str:
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        if " " in match[0] and before.strip() and after.strip() and after not in ".,;:!?":
            return " "
        return ""

    return re.sub(f"(?<! ) *+{GAP}[ {GAP}]*", closed, text)


def symbol(font: str, code: int) -> str:
    """A symbol font's codes are its own, and are often moved up by F000."""
    if font not in SYMBOL_FONTS or not (code < 0x100 or code >> 8 == 0xF0):
        return "\ufffd" if 0xE000 <= code <= 0xF8FF else chr(code)
    from mammoth.docx.dingbats import dingbats

    return chr(dingbats.get((font, code & 0xFF), 0xFFFD))


def numeral(number: int, like: str) -> str:
    """A list item's number, written like "1", "a", "A", "i" or "I"."""
    if like not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if like in "aA":
        return chr(ord(like) + (number - 1) % 26) * ((number + 25) // 26)
    text = ""
    for letters, value in ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text.upper() if like == "I" else text
