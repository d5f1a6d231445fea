"""A row for each turn of a study, in two queries. Prompts and replies stay in the database."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Case, F, JSONField, QuerySet, When
from django.db.models.fields.json import KT

from survey.models import Participant
from survey.studies import fidelity
from tutor.models import StepRecord, Turn

Row = dict[str, Any]
TOKENS = ("prompt_tokens", "cached_tokens", "completion_tokens")
COPIED = (
    "stage",
    "status",
    "model",
    "prompt_version",
    "first_word_ms",
    "shown_wait_ms",
    "pipeline_changes",
)


def turns_by_trial(people: QuerySet[Participant]) -> dict[int, list[Row]]:
    turns = Turn.objects.filter(conversation__trial__participant__in=people)
    steps, by_trial = _steps_by_turn(turns), defaultdict(list)
    for turn in turns.order_by("conversation__trial", "created_at").values(
        *("id", "message", "draft", "task", "rubric", "condition"),
        *("attempt", "queued_at", "ended_at", *COPIED),
        arm=F("conversation__trial__condition"),
        steps_off=F("setup__steps_off"),
        trial=F("conversation__trial"),
        participant=F("conversation__trial__participant"),
        wave=F("conversation__trial__wave"),
        task_key=F("conversation__trial__task"),
        position=F("conversation__trial__position"),
        errors_arrived=KT("outcome__detector"),
        exercise=F("outcome__exercise"),
        extracted=F("outcome__extracted_draft"),
    ):
        by_trial[turn["trial"]].append(turn)
    return {trial: list(_rows(conversation, steps)) for trial, conversation in by_trial.items()}


def _steps_by_turn(turns: QuerySet[Turn]) -> dict[Any, list[Row]]:
    result = Case(When(name__in=fidelity.DECIDING, then="output"), output_field=JSONField())
    records = StepRecord.objects.filter(turn__in=turns).order_by("attempt", "id")
    by_turn = defaultdict(list)
    for record in records.values("turn", "name", "cancelled", "error", *TOKENS, result=result):
        by_turn[record["turn"]].append(record)
    return by_turn


def _rows(conversation: list[Row], steps: dict[Any, list[Row]]) -> Iterator[Row]:
    in_chat = after_exercise = False
    for number, turn in enumerate(conversation, 1):
        in_chat = in_chat or bool(turn["extracted"])
        situation = fidelity.Situation(
            **{name: turn[name] for name in ("condition", "stage", "rubric", "task")},
            in_editor=bool(turn["draft"].strip()),
            in_chat=in_chat,
            after_exercise=after_exercise,
            steps_off=turn["steps_off"] or (),
        )
        if turn["status"] == "done" and turn["stage"] not in ("none", "discussion", "support"):
            after_exercise = bool(turn["exercise"])
        yield {
            **{name: turn[name] for name in ("participant", "wave", "position")},
            "condition": turn["arm"],
            "task": turn["task_key"],
            "turn": number,
            "last_at": turn["ended_at"] or turn["queued_at"],
            "pipeline_changed": bool(turn["pipeline_changes"]),
            "attempts": turn["attempt"],
            "message_words": len(turn["message"].split()),
            "reply_ms": _reply_ms(turn),
            "errors_arrived": turn["errors_arrived"] or "",
            **{name: turn[name] for name in COPIED},
            **{name: _total(steps[turn["id"]], name) for name in TOKENS},
            **fidelity.flags_of(situation, turn["status"], steps[turn["id"]]),
        }


def _reply_ms(turn: Row) -> int | None:
    return (
        round((turn["ended_at"] - turn["queued_at"]).total_seconds() * 1000)
        if turn["ended_at"]
        else None
    )


def _total(records: list[Row], name: str) -> int | None:
    """Failed and cancelled calls cost tokens too.

    A server that reports none gives no total, not zero.
    """
    counts = [record[name] for record in records if record[name] is not None]
    return sum(counts) if counts else None
