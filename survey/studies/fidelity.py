"""Did a turn get its condition's treatment?

What was due is worked out here from the condition, stage and draft, and not taken from the
pipeline's own report. So a step that the pipeline never started counts as missed, like one that
failed.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tutor.for_studies import ABOUT_A_DRAFT, MIN_SOURCE_WORDS, PRE_PHASE
from tutor.language.rubrics import RUBRICS

FULL_PATH = ("brainstorm", "monitor", "control", "synthesize")
# The steps whose output is read here.
DECIDING = ("reasoning_check", "monitor", "control", "vocab_fetch", "wordnet")
# Whether these are due can rest on the plan, the notes or an exercise as they stood. Then only a
# failure shows.
DUE_IF_BEGUN = {"assess", "plan", "weigh_reply"}

Outputs = Mapping[str, Any]  # of the steps that ran, by name


@dataclass(frozen=True)
class Situation:
    condition: str
    stage: str
    in_editor: bool = False  # the editor held a draft
    in_chat: bool = False  # this message or an earlier one held a draft
    rubric: str = "analytical"
    task: str = ""
    after_exercise: bool = False  # the message may be its answer, which gets no score

    @property
    def can_be_scored(self) -> bool:
        needs_sources = self.rubric in RUBRICS and RUBRICS[self.rubric].needs_sources
        return (self.in_editor or self.in_chat) and not (
            needs_sources and len(self.task.split()) < MIN_SOURCE_WORDS
        )


def steps_that_ran(records: Iterable[Mapping[str, Any]]) -> Outputs:
    """Records come oldest first.

    An attempt reuses an earlier one's steps, so each step's last result counts.
    """
    last = {record["name"]: record for record in records if not record["cancelled"]}
    return {name: record["result"] for name, record in last.items() if not record["error"]}


def due_steps(turn: Situation, ran: Outputs) -> list[str]:
    if turn.stage == "support":  # a fixed text, the same in every arm
        return []
    if turn.condition == "zero-shot":
        return ["stage", "meta_prompt", "reply"]
    understanding = ["stage", "topic"] if turn.in_editor else ["stage", "topic", "extract"]
    critique = _critique(ran) if turn.condition == "metacrit" else []
    return [*understanding, "aggregate", *_material(turn, ran), *critique, "reply"]


def flags_of(turn: Situation, status: str, records: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Only a turn that was answered or that failed is judged: one that its writer stopped says
    nothing of the arm.
    """
    records = list(records)
    ran = steps_that_ran(records)
    begun = sorted({record["name"] for record in records if not record["cancelled"]} & DUE_IF_BEGUN)
    due = dict.fromkeys([*due_steps(turn, ran), *begun])
    judged = status in ("done", "failed") and turn.stage != "support"
    answered = judged and status == "done"
    missed = [name for name in due if name not in ran] if answered else []
    return {
        "judged": judged,
        "all_steps_ran": answered and not missed,
        "missed_steps": " ".join(missed),
        "fell_back": bool(missed),
        "full_path": answered and all(name in ran for name in FULL_PATH),
        "flag_raised": answered
        and any(_says(ran, name, "flag") for name in ("monitor", "control")),
    }


def _material(turn: Situation, ran: Outputs) -> list[str]:
    if turn.stage in ABOUT_A_DRAFT:
        may_be_an_answer = turn.after_exercise and turn.stage == "language"
        return ["assess"] if turn.can_be_scored and not may_be_an_answer else []
    if turn.stage not in PRE_PHASE:
        return []
    look_up = ["wordnet"] if _says(ran, "vocab_fetch", "words") else []
    return ["vocab_fetch", *look_up, *(["vocab_explain"] if ran.get("wordnet") else [])]


def _critique(ran: Outputs) -> list[str]:
    return [
        "reasoning_check",
        *(FULL_PATH if _says(ran, "reasoning_check", "needs_reasoning") else ["monitor"]),
    ]


def _says(ran: Outputs, step: str, field: str) -> bool:
    return bool((ran.get(step) or {}).get(field))
