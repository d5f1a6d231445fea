"""A study's files, in one zip."""

from survey.export.archive import Interrupted, build, build_and_store

__all__ = ["Interrupted", "build", "build_and_store"]
