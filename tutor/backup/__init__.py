"""A whole site in one file, which opens on either database and in every later release."""

from tutor.backup.archive import Refused
from tutor.backup.restoring import restore
from tutor.backup.saving import save

__all__ = ["Refused", "restore", "save"]
