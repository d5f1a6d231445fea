from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "warning", "fault"]  # with a warning the tutor still works
    detail: str
    mend: str = ""
