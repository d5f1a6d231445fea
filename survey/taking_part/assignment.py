"""Who meets which arm, in which order and on which prompt.

The seed and the slot decide it all.
"""

from dataclasses import dataclass
from random import Random

from survey.analysis.arms import THEN
from survey.design import Design, Task

NAMES = ("Tutor Maple", "Tutor Cedar", "Tutor Willow", "Tutor Birch", "Tutor Rowan", "Tutor Aspen")
UNAIDED = "unaided"

Meeting = tuple[int, int]  # an arm's index, and a prompt's before it is wrapped around


@dataclass(frozen=True)
class PlannedTrial:
    task: str
    position: int  # from 1
    condition: str  # the arm's name; empty for the unaided task
    label: str  # empty where there is no tutor
    prompt: int  # from 1
    wave: str = ""


def assign(design: Design, seed: int, slot: int) -> list[PlannedTrial]:
    """A participant's trials, in the order that they come. Slots count from 0."""
    tutors = [arm.name for arm in design.tutors]
    names = Random(f"{seed} names {slot}").sample(NAMES[: max(3, len(tutors))], len(tutors))
    labels = dict(zip(tutors, names, strict=True))
    if design.waves:
        block, drawn = _draw(f"{seed} conditions", slot, len(design.arms))
        arm = design.arms[drawn].name
        return through_waves(design, arm, labels.get(arm, ""), seed, turn=block)
    meetings = _within if design.layout == "within" else _between
    trials = []
    for task in design.tasks:
        for position, (index, prompt) in enumerate(meetings(len(design.arms), task, seed, slot), 1):
            arm, number = design.arms[index].name, prompt % len(task.prompts) + 1
            trials.append(PlannedTrial(task.key, position, arm, labels.get(arm, ""), number))
    return [*trials, PlannedTrial(UNAIDED, 1, "", "", 1)] if design.unaided else trials


def through_waves(design: Design, arm: str, label: str, seed: int, turn: int) -> list[PlannedTrial]:
    """The trials of the participant who is number `turn` in their arm, from 0.

    The orders of a task's prompts come round in the same turns in every arm.
    """
    prompts = {}
    for task in design.tasks:
        orders = williams_orders(len(task.prompts))
        _, drawn = _draw(f"{seed} prompt orders {task.key}", turn, len(orders))
        prompts[task.key] = iter(orders[drawn])
    trials = []
    for wave in design.waves:
        condition, tutor = (arm, label) if wave.tutor else ("", "")
        trials += [
            PlannedTrial(task.key, 1, condition, tutor, next(prompts[task.key]) + 1, wave.key)
            for task in design.tasks_in(wave)
        ]
    return trials


def assign_in_arm(design: Design, arm: str, seed: int, block: int) -> list[PlannedTrial]:
    """Each pupil takes this arm's slot of the next block, so that the prompts still rotate."""
    size = len(design.arms)
    drawn = (assign(design, seed, slot) for slot in range(block * size, (block + 1) * size))
    return next(trials for trials in drawn if arm_of(trials) == arm)


def arm_of(trials: list[PlannedTrial]) -> str:
    """The arm, or the order of the arms in the first task."""
    first = next(trial for trial in trials if trial.condition)
    return THEN.join(
        trial.condition for trial in trials if (trial.wave, trial.task) == (first.wave, first.task)
    )


def block_size(design: Design) -> int:
    arms = len(design.arms)
    return len(williams_orders(arms)) if design.layout == "within" else arms


def williams_orders(arms: int) -> list[list[int]]:
    """A balanced Latin square: each arm has each position, and follows each other arm, equally
    often. An odd number of arms needs the mirrored square too.
    """
    # 0, 1, -1, 2, -2, …
    offsets = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(arms)]
    return [
        [(first + direction * offset) % arms for offset in offsets]
        for direction in ((1, -1) if arms % 2 else (1,))
        for first in range(arms)
    ]


def _within(arms: int, task: Task, seed: int, slot: int) -> list[Meeting]:
    """A block has each of the square's orders once, so its arms meet its prompts equally often.

    The prompts move on with each block, so that they come in every position too.
    """
    orders = williams_orders(arms)
    rotation, drawn = _draw(f"{seed} orders {task.key}", slot, len(orders))
    order = orders[drawn]
    if arms == len(task.prompts) == 3:
        # Graeco-Latin squares, in which even one block has every prompt in every position.
        rotation += -order[0] if drawn < arms else order[0]
    return [(arm, rotation + position) for position, arm in enumerate(order)]


def _between(arms: int, task: Task, seed: int, slot: int) -> list[Meeting]:
    block, drawn = _draw(f"{seed} conditions", slot, arms)
    start = Random(f"{seed} prompts {task.key}").randrange(len(task.prompts))
    return [(drawn, drawn + block + start)]


def _draw(seed: str, slot: int, size: int) -> tuple[int, int]:
    """The slot's block, and its number in that block's shuffle."""
    block, index = divmod(slot, size)
    return block, Random(f"{seed} {block}").sample(range(size), size)[index]
