"""The task bank. Each file in bank/ is named after a rubric, and each table in it is a task."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tutor.language.rubrics import RUBRICS

FOLDER = Path(__file__).with_name("bank")
LEVELS = ("A2", "B1", "B2", "C1")
MAX_WORD_TARGET = 10_000


@dataclass(frozen=True)
class Task:
    key: str
    title: str
    rubric: str
    level: str
    words: int  # to aim for
    minutes: int  # in exam mode
    text: str  # plain; a paragraph's first line is its heading if it ends with a colon


def _tasks_for(rubric: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{rubric}.toml").read_text(encoding="utf-8"))


@cache
def bank() -> dict[str, Task]:
    """The easiest first."""
    tasks = [
        Task(key=key, rubric=rubric, **fields | {"text": fields["text"].strip()})
        for rubric in RUBRICS
        for key, fields in _tasks_for(rubric).items()
    ]
    return {task.key: task for task in sorted(tasks, key=lambda task: LEVELS.index(task.level))}
