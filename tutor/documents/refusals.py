"""The limits on a file, and what a learner is told when one cannot be opened, or only in part."""

from typing import NamedTuple

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_PAGES = 100

_PASTE = "or copy the text and paste it as your draft."
_SAVE_AS = f"Save it as a Word document (.docx) and open that, {_PASTE}"
_ONLY_YOURS = "Make a file with only the text that you want to work on, and open that."

TOO_LARGE = (
    f"This file is too large. The limit is {MAX_MEGABYTES} MB. Save it without its pictures, "
    f"{_PASTE}"
)
TOO_LONG = "This text is too long. A draft can have {limit:,} characters. " + _ONLY_YOURS
TOO_MANY_PAGES = f"This PDF has more than {MAX_PAGES} pages. {_ONLY_YOURS}"
TOO_HARD = f"This file takes too much work to read. Save your text in a new file, {_PASTE}"
BUSY = "Many files are being opened now. Please try again in a minute."
EMPTY = (
    "There is no text in this file. Check that you saved your work, and that this is the right "
    "file."
)
DAMAGED = f"This file is damaged. Save or download it again, {_PASTE}"
LOCKED = f"This file has a password. Save a copy with no password and open that, {_PASTE}"
SCAN = (
    "This PDF is a scan or a photo, so we cannot read its words. Open the file that it was made "
    "from, or type it."
)
BAD_LETTERS = (
    "We cannot read the letters in this PDF. Open the file that it was made from, or type the text."
)
PICTURE = (
    "This file is a picture, so we cannot read its words. Type the text, or open a .docx, .txt or "
    ".pdf file."
)
OLD_WORD = f"This is an old Office file, such as a .doc. {_SAVE_AS}"
RTF = f"We cannot read this Rich Text file (.rtf). {_SAVE_AS}"
OPEN_DOCUMENT = f"We cannot read this OpenDocument file. {_SAVE_AS}"
PAGES = (
    "This is an Apple Pages file. In Pages, choose File, Export To, Word. Open the new file, "
    f"{_PASTE}"
)
GOOGLE = (
    "This is only a link to Google Docs. There, choose File, Download, Microsoft Word. Open that "
    f"file, {_PASTE}"
)
MARKUP = f"This is a web page or an XML file. {_SAVE_AS}"
OTHER = f"We cannot read this kind of file. Open a .docx, .odt, .rtf, .txt or .pdf file, {_PASTE}"
SOME_SCANS = (
    "We cannot read a scan or a photo, so these pages were left out: {pages}. Type any words that "
    "you need."
)
GUESSED = (
    "We had to guess some letters in this file. If they look wrong, save it as UTF-8 and open it "
    "again."
)


class Opened(NamedTuple):
    text: str
    notice: str = ""  # for the learner, if a part was left out


class Unreadable(Exception):
    """The message is for the learner."""
