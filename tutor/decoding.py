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
# In English typed on an East Asian computer or an old Mac, the punctuation shows the code page.
PUNCTUATION = re.compile(r"[A-Za-z]’(s|t|d|m|re|ve|ll)\b|“[A-Za-z][ -~]*”(?!\w)|[a-z][，。]")
TOLD_BY_PUNCTUATION = ("gb18030", "cp932", "cp950", "cp949", "mac_roman")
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
        if wide := next((name for name in ("utf-32-le", "utf-32-be") if _reads_as(data, name)), None):
            return wide
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    if _reads_as(data, "utf-8"):
        return "utf-8"
    # Detectors guess badly from the few accents and curly quotes of an English text, so they come last.
    if told := _told_by_punctuation(data):
        return told
    if _reads_as(data, "cp1252") and not NOT_WESTERN.search(data):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return best.encoding if best else "utf-8"


def _told_by_punctuation(data: bytes) -> str:
    starts = {name: data[: 2**18].decode(name, "replace") for name in TOLD_BY_PUNCTUATION}
    told = [name for name, start in starts.items() if PUNCTUATION.search(start) and _reads_as(data, name)]
    # China and Korea share their punctuation, but Chinese that is read as Korean does not come out as Hangul alone.
    if "cp949" in told and re.search("[가-힣]", starts["cp949"]) and not re.search("[一-鿿]", starts["cp949"]):
        return "cp949"
    return told[0] if told else ""


def _reads_as(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
