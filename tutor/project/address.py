"""Where the site is, for commands that print a link."""

from django.conf import settings

from tutor.lib.folders import data_dir

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000


def remember(url: str) -> None:
    (data_dir() / "address").write_text(url)


def site_url() -> str:
    last_served = data_dir() / "address"
    return settings.TUTOR_SITE_URL or (
        last_served.read_text() if last_served.exists() else f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
    )
