"""A file's text as a draft.

Its content says what kind of file it is, since names are often wrong.
"""

import re
import unicodedata

from tutor.documents import process, refusals, rich_text
from tutor.documents.refusals import Opened, Unreadable
from tutor.lib.decoding import NotText, decoded

OFFICE = b"\xd0\xcf\x11\xe0"  # old files, and new ones with a password
PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|.{4}ftyp(hei|mif|avi)",
    re.S,
)
NOT_PROSE = {
    r"\{\\rtf": refusals.RTF,
    r"<(\?xml|!doctype html|html)|MIME-Version:": refusals.MARKUP,
    r'\{.{0,500}"doc_id"': refusals.GOOGLE,
}
LINE_ENDS = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
MOST_BYTES_A_CHARACTER = 8  # a Windows line end in UTF-32


def read_draft(data: bytes, limit: int) -> Opened:
    """At most `limit` characters. Raises Unreadable."""
    if len(data) > refusals.MAX_BYTES:
        raise Unreadable(refusals.TOO_LARGE)
    text, notice = _open(data, limit)
    text = UNSEEN.sub("", LINE_ENDS.sub("\n", text)).rstrip().lstrip("\n")
    if not text:
        raise Unreadable(refusals.EMPTY)
    if len(text) > limit:
        raise Unreadable(refusals.TOO_LONG.format(limit=limit))
    return Opened(unicodedata.normalize("NFC", text.replace("\xa0", " ")), notice)


def _open(data: bytes, limit: int) -> Opened:
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return process.read("docx", data, limit)
    if data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"endobj" in data):
        return process.read("pdf", data, limit)
    if data.startswith(rich_text.START):
        return process.read("rtf", data, limit)
    if data.startswith(OFFICE):
        raise Unreadable(
            refusals.LOCKED if "EncryptedPackage".encode("utf-16-le") in data else refusals.OLD_WORD
        )
    if PICTURE.match(data):
        raise Unreadable(refusals.PICTURE)
    return _plain(data, limit)


def _plain(data: bytes, limit: int) -> Opened:
    most = limit * MOST_BYTES_A_CHARACTER
    # More than that cannot be a draft. Its start is enough to tell why not.
    start = (
        data
        if len(data) <= most
        else data[:4096].decode("ascii", "ignore").replace("\0", "").encode()
    )
    try:
        text, guess = decoded(start, strays=0.02)
    except NotText:
        raise Unreadable(refusals.OTHER) from None
    for pattern, message in NOT_PROSE.items():
        if re.match(pattern, text.lstrip(), re.I | re.S):
            raise Unreadable(message)
    if len(data) > most:
        raise Unreadable(refusals.TOO_LONG.format(limit=limit))
    return Opened(text, refusals.GUESSED if guess else "")
