"""Files that are named on the command line."""

from pathlib import Path

from django.core.management import CommandError

from tutor.decoding import NotText, decode


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from error
    except NotText as error:
        raise CommandError(f"{path} cannot be read: {error}.") from error
