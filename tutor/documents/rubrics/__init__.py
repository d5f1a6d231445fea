"""Rubrics as teachers keep them: in a spreadsheet, in a Word table, or as pasted cells."""

from tutor.documents.rubrics.reading import Reading, only_rubric, read_rubrics

__all__ = ["Reading", "only_rubric", "read_rubrics"]
