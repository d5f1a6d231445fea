"""The tutor's prompts: the text files in this folder, MetaCrit's, and the rubrics."""

from functools import cache
from pathlib import Path

from tutor.language.rubrics import RUBRICS
from tutor.llm.prompts import Prompts
from tutor.metacrit.agents import PROMPTS as METACRIT_PROMPTS

# Where a set with its own `system` keeps the original, for the call that looks for danger.
STAGE_SYSTEM = "stage_system"


@cache
def shipped() -> Prompts:
    # The tutor's `shapes` replaces MetaCrit's.
    files = Prompts.read(METACRIT_PROMPTS, Path(__file__).parent)
    return Prompts(
        {**files.texts, **{f"rubrics/{key}": rubric.as_text() for key, rubric in RUBRICS.items()}}
    )
