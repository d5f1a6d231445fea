"""Did a turn get its arm's treatment?

What was due is worked out here from the condition, stage and draft, and not taken from the
pipeline's own report. So a step that the pipeline never started counts as missed, like one that
failed.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tutor.for_studies import ABOUT_A_DRAFT, MIN_SOURCE_WORDS, Facts, StepKind
from tutor.language.rubrics import RUBRICS
from tutor.pipeline.conditions import CONDITIONS, STEPS

FULL_PATH = ("brainstorm", "monitor", "control", "synthesize")
FLAGGING = ("monitor", "control")
DECIDING = [name for name, step in STEPS.items() if step.deciding]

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
    steps_off: Collection[str] = ()

    @property
    def can_be_scored(self) -> bool:
        needs_sources = self.rubric in RUBRICS and RUBRICS[self.rubric].needs_sources
        return (self.in_editor or self.in_chat) and not (
            needs_sources and len(self.task.split()) < MIN_SOURCE_WORDS
        )

    @property
    def score_is_due(self) -> bool:
        may_be_an_answer = self.after_exercise and self.stage == "language"
        return self.stage in ABOUT_A_DRAFT and self.can_be_scored and not may_be_an_answer


def steps_that_ran(records: Iterable[Mapping[str, Any]]) -> Outputs:
    """Records come oldest first.

    An attempt reuses an earlier one's steps, so each step's last result counts.
    """
    last = {record["name"]: record for record in records if not record["cancelled"]}
    return {name: record["result"] for name, record in last.items() if not record["error"]}


def due_steps(turn: Situation, ran: Outputs) -> list[str]:
    if turn.stage == "support":  # a fixed text, the same in every arm
        return []
    facts = _facts(turn, ran)
    return [step.name for step in _steps(turn) if step.due(facts)]


def flags_of(turn: Situation, status: str, records: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Only a turn that was answered or that failed is judged: one that its writer stopped says
    nothing of the arm.
    """
    records = list(records)
    ran = steps_that_ran(records)
    begun = {record["name"] for record in records if not record["cancelled"]}
    # Whether some steps are due rests on the plan, the notes or an exercise as they stood. Then
    # only a failure shows.
    also_due = sorted(begun & {step.name for step in _steps(turn) if not step.only_by_rule})
    due = dict.fromkeys([*due_steps(turn, ran), *also_due])
    judged = status in ("done", "failed") and turn.stage != "support"
    answered = judged and status == "done"
    missed = [name for name in due if name not in ran] if answered else []
    full_path, facts = full_path_of(turn.condition, turn.steps_off), _facts(turn, ran)
    return {
        "judged": judged,
        "all_steps_ran": answered and not missed,
        "missed_steps": " ".join(missed),
        "fell_back": bool(missed),
        "full_path": answered and bool(full_path) and all(name in ran for name in full_path),
        "flag_raised": answered and any(facts.says(name, "flag") for name in FLAGGING),
    }


def full_path_of(condition: str, steps_off: Collection[str]) -> list[str]:
    """Those of MetaCrit's agents that an arm has. With no `brainstorm` there is no full path."""
    names = [step.name for step in CONDITIONS[condition].steps_without(steps_off)]
    return [name for name in FULL_PATH if name in names] if "brainstorm" in names else []


def _steps(turn: Situation) -> list[StepKind]:
    return CONDITIONS[turn.condition].steps_without(turn.steps_off)


def _facts(turn: Situation, ran: Outputs) -> Facts:
    return Facts(turn.stage, turn.in_editor, turn.score_is_due, ran)
