"""What `doctor` looks at. A check is a function that yields findings."""

from collections.abc import Callable, Iterable, Iterator

from tutor.operating.doctor import model, safety, scorer, services, site
from tutor.operating.doctor.finding import Finding

# Each check under its name, with the advice to give if it raises.
CHECKS: list[tuple[str, Callable[[], Iterable[Finding]], str]] = [
    ("data folder", site.data_folder, "Make it writable, or set TUTOR_DATA_DIR to another folder."),
    ("disk space", site.disk_space, "Set TUTOR_CACHE_DIR to a writable folder."),
    (
        "postgresql",
        services.postgresql,
        "Start PostgreSQL, or correct the host, user, password or name in DATABASE_URL.",
    ),
    (
        "database",
        site.database,
        "Check that it can be reached and written. If it is damaged, use `restore` on a new one.",
    ),
    (
        "redis",
        services.redis,
        "Start Redis, give it more memory, or correct the host or password in REDIS_URL.",
    ),
    ("secret key", safety.secret_key, "Make the data folder writable, or set TUTOR_SECRET_KEY."),
    ("https", safety.https, "Correct TUTOR_SITE_URL."),
    ("help", safety.help_contacts, "Set TUTOR_HELP_CONTACTS."),
    (
        "wordnet",
        site.wordnet,
        "Set TUTOR_CACHE_DIR to an empty, writable folder, where WordNet is copied afresh.",
    ),
    ("scorer", scorer.scorer, scorer.MEND),
    (
        "mail",
        site.mail,
        "Check TUTOR_EMAIL_HOST, TUTOR_EMAIL_PORT, TUTOR_EMAIL_USER and TUTOR_EMAIL_PASSWORD.",
    ),
    ("model", model.model, "Correct the setting, then run doctor again."),
    ("endpoints", model.further_endpoints, "Correct TUTOR_ENDPOINTS, then run doctor again."),
]


def findings() -> Iterator[tuple[str, Finding]]:
    for name, check, mend in CHECKS:
        try:
            for finding in check():
                yield name, finding
        except Exception as error:  # whatever is broken, the other checks must still run
            yield name, Finding("fault", " ".join(str(error).split()) or type(error).__name__, mend)
