"""What `doctor` looks at. A check is a function that yields findings."""

from collections.abc import Callable, Iterable, Iterator

from tutor.management.checkup import model, site
from tutor.management.checkup.finding import Finding

# Each check under its name, with the advice to give if it raises.
CHECKS: list[tuple[str, Callable[[], Iterable[Finding]], str]] = [
    ("data folder", site.data_folder, "Make it writable, or set TUTOR_DATA_DIR to another folder."),
    ("database", site.database, "Check the file's permissions. If it is damaged, put a backup in its place."),
    ("wordnet", site.wordnet, "Set TUTOR_CACHE_DIR to an empty, writable folder, where WordNet is copied afresh."),
    ("mail", site.mail, "Check TUTOR_EMAIL_HOST, TUTOR_EMAIL_PORT, TUTOR_EMAIL_USER and TUTOR_EMAIL_PASSWORD."),
    ("model", model.model, "Correct the setting, then run doctor again."),
]


def findings() -> Iterator[tuple[str, Finding]]:
    for name, check, mend in CHECKS:
        try:
            for finding in check():
                yield name, finding
        except Exception as error:  # whatever is broken, the other checks must still run
            yield name, Finding("fault", str(error) or type(error).__name__, mend)
