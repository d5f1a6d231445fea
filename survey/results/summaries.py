"""The counts on the dashboard that need no statistics."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from survey.design import Arm
from survey.editing.arm_rules import steps_run_by
from survey.studies.exclusions import REASONS
from survey.studies.fidelity import FLAGGING, full_path_of

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


def enrolment(participants: "pd.DataFrame") -> list[Row]:
    """The arm is empty for those who left before they were given one."""
    return [{"arm": arm, **headcount(group)} for arm, group in participants.groupby("arm")]


def headcount(participants: "pd.DataFrame") -> Row:
    finished, withdrawn = int(participants.finished.sum()), int(participants.withdrawn.sum())
    return {
        "enrolled": len(participants),
        "finished": finished,
        "unfinished": len(participants) - finished - withdrawn,
        "withdrawn": withdrawn,
        "excluded": int(participants.excluded.sum()),
        "drop_out": _percent(len(participants) - finished, len(participants)),
    }


def excluded(participants: "pd.DataFrame") -> dict[str, int]:
    counts = Counter(" ".join(participants.exclusion_reasons).split())
    return {reason: counts[reason] for reason in REASONS}


def background(participants: "pd.DataFrame") -> list[Row]:
    pairs = Counter(zip(participants.academic_level, participants.proficiency, strict=True))
    return [
        {"academic_level": level, "proficiency": proficiency, "count": count}
        for (level, proficiency), count in sorted(pairs.items())
        if level and proficiency
    ]


def usage(turns: "pd.DataFrame", tutors: list[Arm]) -> dict[str, Row]:
    return {arm.name: _usage(turns[turns.condition == arm.name]) for arm in tutors}


def fidelity(turns: "pd.DataFrame", tutors: list[Arm]) -> dict[str, Row]:
    return {arm.name: _fidelity(turns[turns.condition == arm.name], arm) for arm in tutors}


def changed_pipeline(turns: "pd.DataFrame", tutors: list[Arm]) -> Row:
    marked = turns[turns.pipeline_changed.astype(bool)]
    parts = Counter(" ".join(marked.pipeline_changes).split())
    shares = {
        arm.name: _share(sum(marked.condition == arm.name), sum(turns.condition == arm.name))
        for arm in tutors
    }
    return {
        "turns": len(marked),
        "participants": marked.participant.nunique(),
        "parts": dict(sorted(parts.items())),
        "conditions": shares,
    }


def _usage(turns: "pd.DataFrame") -> Row:
    answered = turns[turns.status == "done"]
    return {
        "turns": len(answered),
        "prompt_tokens": _figure(answered.prompt_tokens, "mean"),
        "completion_tokens": _figure(answered.completion_tokens, "mean"),
        "total_tokens": _figure(
            turns.prompt_tokens.add(turns.completion_tokens, fill_value=0), "sum"
        ),
        "first_word_ms": _figure(answered.first_word_ms, "median"),
        "shown_wait_ms": _figure(answered.shown_wait_ms.fillna(answered.first_word_ms), "median"),
        "reply_ms": _figure(answered.reply_ms, "median"),
    }


def _fidelity(turns: "pd.DataFrame", arm: Arm) -> Row:
    judged = turns[turns.judged.astype(bool)]
    answered = int((judged.status == "done").sum())
    has_full_path = full_path_of(arm.condition, arm.steps_off)
    can_flag = any(step.name in FLAGGING for step in steps_run_by(arm))
    return {
        "turns": len(judged),
        "all_steps_ran": _share(judged.all_steps_ran.sum(), len(judged)),
        "fell_back": _share(judged.fell_back.sum(), len(judged)),
        "failed": _share(len(judged) - answered, len(judged)),
        "full_path": _share(judged.full_path.sum(), answered) if has_full_path else None,
        "flag_raised": _share(judged.flag_raised.sum(), answered) if can_flag else None,
        "missed_steps": dict(Counter(" ".join(judged.missed_steps).split()).most_common()),
        "stopped": int((turns.status == "stopped").sum()),
        "support": int((turns.stage == "support").sum()),
    }


def _share(count: int, of: int) -> Row:
    return {"count": int(count), "of": of, "percent": _percent(int(count), of)}


def _percent(count: int, of: int) -> float | None:
    return 100 * count / of if of else None


def _figure(values: "pd.Series", how: str) -> float | None:
    known = values.dropna()
    return float(known.agg(how)) if len(known) else None
