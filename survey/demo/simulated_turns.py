"""Turns for a demonstration study. No model is asked, and every text says so."""

from datetime import datetime, timedelta
from random import Random
from typing import Any

from survey.studies import fidelity
from tutor.models import Conversation, StepRecord, Turn

MODEL = "simulated"
MESSAGES = {
    "ideas": "[Simulated message] A participant would ask for ideas here.",
    "drafting": "[Simulated message] A participant would ask how to go on here.",
    "reflection": "[Simulated message] A participant would ask how good the text is here.",
    "language": "[Simulated message] A participant would ask about grammar here.",
}
REPLY = "[Simulated reply] No model wrote this. In a real study, the tutor's answer is here."
FAULT = "A simulated fault."
TURN_FAILS, STEP_FAILS, NEEDS_REASONING, RAISES_FLAG = 0.01, 0.006, 0.7, 0.3
EVENED_WAIT_MS = 7000


def simulated_turn(
    conversation: Conversation, number: int, sent: datetime, rng: Random
) -> tuple[Turn, list[StepRecord]]:
    stage, failed = rng.choice(list(MESSAGES)), rng.random() < TURN_FAILS
    turn = Turn(
        conversation=conversation,
        key=str(number),
        message=MESSAGES[stage],
        attempt=1,
        model=MODEL,
        created_at=sent,
        queued_at=sent,
        **{
            name: getattr(conversation, name)
            for name in ("draft", "task", "rubric", "condition", "setup")
        },
    )
    steps = _steps(turn, stage, failed, rng)
    if failed:
        turn.status, turn.error, turn.cause = "failed", FAULT, FAULT
    else:
        turn.status, turn.stage, turn.reply = "done", stage, REPLY
        turn.outcome = {
            "stage": stage,
            "reply": REPLY,
            "missing": [step.name for step in steps if step.error],
        }
        turn.first_word_ms = steps[-1].started_ms + 200
        turn.shown_wait_ms = max(turn.first_word_ms, round(rng.gauss(EVENED_WAIT_MS, 500)))
    turn.ended_at = sent + timedelta(
        milliseconds=max(steps[-1].ended_ms, turn.shown_wait_ms or 0) + 3000
    )
    return turn, steps


def _steps(turn: Turn, stage: str, failed: bool, rng: Random) -> list[StepRecord]:
    outputs: dict[str, Any] = {
        "reasoning_check": {"needs_reasoning": rng.random() < NEEDS_REASONING},
        "monitor": {"flag": rng.random() < RAISES_FLAG},
        "control": {"flag": rng.random() < RAISES_FLAG},
    }
    steps: list[StepRecord] = []
    off = turn.setup.steps_off if turn.setup else ()
    situation = fidelity.Situation(turn.condition, stage, in_editor=True, steps_off=off)
    for name in fidelity.due_steps(situation, outputs):
        started = steps[-1].ended_ms if steps else 0
        step = StepRecord(
            turn=turn,
            name=name,
            model=MODEL,
            started_ms=started,
            ended_ms=started + rng.randint(300, 900),
        )
        if failed if name == "reply" else rng.random() < STEP_FAILS:
            step.error = FAULT
        else:
            step.output = {"simulated": True, **outputs.get(name, {})}
            step.prompt_tokens, step.completion_tokens = rng.randint(500, 900), rng.randint(20, 160)
        steps.append(step)
    return steps
