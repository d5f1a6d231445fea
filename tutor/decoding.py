"""Bytes to text, for files as people save them."""

import codecs
import re

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Bytes that Windows-1252 gives to signs that nobody puts inside a word, or a run that no Western word has.
NOT_WESTERN = re.compile(rb"[\x80-\xff]{4}|[A-Za-z][\x81\x8d-\x90\x9d\xa1-\xac\xaf\xb1\xb3\xb6\xb8\xb9][A-Za-z]")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


class NotText(ValueError):
    pass


def decode(data: bytes, strays: float = 0) -> str:
    """The text, with `\\n` line ends. Up to the share `strays` of it may be control characters, which are dropped."""
    try:
        text = data.decode(_encoding(data)).rstrip("\0\x1a")
    except UnicodeDecodeError as error:
        raise NotText("its encoding cannot be told; save it as UTF-8") from error
    text, dropped = CONTROL.subn("", text)
    if dropped > strays * len(text):
        raise NotText("it is not a text file")
    return re.sub(r"\r+\n|\r", "\n", text).replace("\ufeff", "")


def _encoding(data: bytes) -> str:
    if marked := next((name for mark, name in MARKS if data.startswith(mark)), None):
        return marked
    if data.count(0) > len(data) // 4:
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    if _reads_as(data, "utf-8"):
        return "utf-8"
    # Detectors guess badly from the few accents and curly quotes of an English text, so they come last.
    if _reads_as(data, "cp1252") and not NOT_WESTERN.search(data):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return best.encoding if best else "utf-8"


def _reads_as(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
