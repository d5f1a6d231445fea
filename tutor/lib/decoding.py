"""Bytes to text, for files as people save them."""

import re
from itertools import islice
from typing import NamedTuple

# What Windows, a Mac and Linux save. With DOS and rare Mac pages to choose from, “don’t” is taken
# for one of those.
UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be"
PAGES = (
    "cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 gb18030 big5 cp932 cp949 "
    "mac_roman euc-jp"
)
# Whose users type a plain apostrophe.
OLDER_PAGES = "iso8859-1 iso8859-2 iso8859-7 iso8859-9 koi8-r"
NO_IDEA = 0.015  # chardet's confidence
CLEAR_LEAD = 2  # times another guess's confidence
NOT_ASCII = re.compile(rb"(?<![^\s,;])[^\s,;\x80-\xff]*+[\x80-\xff][^\s,;]*+")  # a word
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
DOUBTFUL = re.compile(r"[^\x00-\x7f\xa0‘’“”–—…•]")  # a wrong guess does not give only these


class NotText(ValueError):
    pass


class Decoded(NamedTuple):
    text: str
    guess: str  # the encoding, if another could have given other letters


def decode(data: bytes, strays: float = 0) -> str:
    return decoded(data, strays).text


def decoded(data: bytes, strays: float = 0) -> Decoded:
    """The text, with `\\n` line ends.

    Up to the share `strays` of it may be control characters, which are dropped.
    """
    encoding = _encoding(data)
    try:
        text = data.decode(encoding).rstrip("\0\x1a")
    except UnicodeDecodeError as error:
        raise NotText(
            "it is not a text file, or its encoding cannot be told; save it as UTF-8"
        ) from error
    text, dropped = CONTROL.subn("", text)
    if dropped > strays * len(text):
        raise NotText("it is not a text file")
    text = (
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    )
    return Decoded(
        text, "" if encoding.lower().startswith("utf") or not DOUBTFUL.search(text) else encoding
    )


def _encoding(data: bytes) -> str:
    """Our files are mostly English, which drowns the few bytes that tell.

    So chardet sees only their words.
    """
    if data.isascii() and b"\0" not in data:
        return "utf-8"
    import chardet

    words = (
        data
        if b"\0" in data
        else b" ".join(word[0] for word in islice(NOT_ASCII.finditer(data), 5000))
    )
    # It knows no English in East Asian code pages, so it would not see the apostrophe of “don’t” in
    # one.
    pages = [
        page
        for page in PAGES.split()
        if any(each.encode(page) in words for each in ("n’t", "t’s", "I’m"))
    ]
    allowed = UNICODE.split() + (pages or f"{PAGES} {OLDER_PAGES}".split())
    otherwise = pages[0] if pages and "cp1252" not in pages else "cp1252"
    best, *others = chardet.detect_all(
        words,
        ignore_threshold=True,
        include_encodings=allowed,
        prefer_superset=True,
        no_match_encoding=otherwise,
    )
    if pages and best["confidence"] < NO_IDEA:
        return otherwise
    if best["encoding"] == "Windows-1250" and any(
        each["encoding"] == "Windows-1252" and each["confidence"] * CLEAR_LEAD > best["confidence"]
        for each in others
    ):
        # “Muñoz” and “Muńoz” are the same bytes, and the western page is far commoner.
        return "Windows-1252"
    return best["encoding"] or "utf-8"  # it names none for text with many control characters
