"""A file's answers, carried in the page while the researcher says what its labels mean."""

from django.conf import settings
from django.core import signing

from survey.analysis.reading_layouts import Entry, Reading
from tutor.lib.tables import BadTable

SALT = "survey.upload"


def pack(reading: Reading) -> str:
    """An ID may be a name or an e-mail address, so only a number stands for it."""
    entries, *rest = reading
    numbers: dict[str, str] = {}
    rows = [
        entry._replace(participant=numbers.setdefault(entry.participant, str(len(numbers))))
        for entry in entries
    ]
    # Columns compress best.
    packed = signing.dumps([list(zip(*rows, strict=True)), *rest], salt=SALT, compress=True)
    if len(packed) > 0.9 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        raise BadTable(
            "The file has labels of its own and is too large to ask about here. Use `analyze "
            "--choice`."
        )
    return packed


def unpack(packed: str) -> Reading:
    try:
        columns, *rest = signing.loads(packed, salt=SALT)
        return Reading([Entry(*row) for row in zip(*columns, strict=True)], *rest)
    except (signing.BadSignature, TypeError, ValueError) as error:
        raise BadTable("This page is too old. Please choose the file again.") from error
