"""The conversations, one turn a line."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.db.models import F

from survey.models import Study
from survey.results.tidy import Tables, counted
from tutor.models import Turn

NAME = "transcripts_possibly_identifying"
FIELDS = (
    "participant", "task", "condition", "position", "turn", "sent_at", "stage", "status",
    "message", "editor_draft", "reply", "model", "prompt_version", "excluded", "version",
    "simulated", "possibly_identifying", "late", "pipeline_changed", "pipeline_changes",
)  # fmt: skip
# Some readers end a line at these.
LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def fields_of(has_waves: bool) -> tuple[str, ...]:
    return (*FIELDS, "wave") if has_waves else FIELDS


def json_lines(study: Study, tidy: Tables, has_waves: bool) -> str:
    people = {person["participant"]: person for person in tidy.participants.to_dict("records")}
    records = (
        people[turn["participant"]]
        | turn
        | {
            "possibly_identifying": True,
            "pipeline_changed": bool(turn["pipeline_changes"]),
        }
        for turn in _turns(study)
        if turn["participant"] in people
    )
    lines = (
        json.dumps({name: record[name] for name in fields_of(has_waves)}, ensure_ascii=False)
        for record in records
    )
    return "".join(f"{line.translate(LINE_BREAKS)}\n" for line in lines)


def _turns(study: Study) -> Iterator[dict[str, Any]]:
    turns = Turn.objects.filter(conversation__trial__participant__in=counted(study))
    numbers: Counter[Any] = Counter()
    for turn in turns.order_by("conversation__trial__id", "created_at").values(
        *("conversation", "created_at", "stage", "status", "message", "reply"),
        *("model", "prompt_version", "pipeline_changes"),
        arm=F("conversation__trial__condition"),
        participant=F("conversation__trial__participant__pseudonym"),
        wave=F("conversation__trial__wave"),
        task_key=F("conversation__trial__task"),
        position=F("conversation__trial__position"),
        editor_draft=F("draft"),
    ):
        numbers[turn["conversation"]] += 1
        sent_at = f"{turn['created_at']:%Y-%m-%dT%H:%M:%SZ}"
        yield {
            **turn,
            "task": turn["task_key"],
            "condition": turn["arm"],
            "turn": numbers[turn["conversation"]],
            "sent_at": sent_at,
        }
