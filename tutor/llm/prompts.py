"""Prompts are text files.

A set of them has a version, so a turn can say which words it ran with.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template


@dataclass(frozen=True)
class Prompts:
    texts: Mapping[str, str]

    @classmethod
    def read(cls, *folders: Path) -> "Prompts":
        return cls(
            {
                path.relative_to(folder).with_suffix("").as_posix(): path.read_text(
                    encoding="utf-8"
                ).strip()
                for folder in folders
                for path in folder.rglob("*.txt")
            }
        )

    @cached_property
    def version(self) -> str:
        """Comes from the words themselves, so nobody can forget to raise it."""
        texts = json.dumps(dict(self.texts), sort_keys=True)
        return hashlib.sha256(texts.encode()).hexdigest()[:12]

    def fill(self, name: str, /, **values: object) -> str:
        """Put values in the `$slots`. Values are never read as templates."""
        return Template(self.texts[name]).substitute(values).strip()
