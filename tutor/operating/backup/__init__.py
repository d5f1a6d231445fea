"""A whole site in one file, which opens on either database and in every later release."""

from tutor.operating.backup.archive import Refused
from tutor.operating.backup.restoring import restore
from tutor.operating.backup.saving import save

__all__ = ["Refused", "restore", "save"]
