"""The tutor's prompts: the text files in this folder, MetaCrit's, and the rubrics."""

from functools import cache
from pathlib import Path

from tutor.language.rubrics import RUBRICS
from tutor.llm.prompts import Prompts
from tutor.metacrit.agents import PROMPTS as METACRIT_PROMPTS


@cache
def shipped() -> Prompts:
    files = Prompts.read(Path(__file__).parent, METACRIT_PROMPTS)
    return Prompts({**files.texts, **{f"rubrics/{key}": rubric.as_text() for key, rubric in RUBRICS.items()}})
