"""Who meets which tutor, in which order and on which prompt.

The seed and the slot decide it all.
"""

from dataclasses import dataclass
from random import Random

from survey.design import Design, Task
from tutor.for_studies import CONDITIONS

NAMES = ("Tutor Maple", "Tutor Cedar", "Tutor Willow")
UNAIDED = "unaided"


@dataclass(frozen=True)
class Place:
    task: str
    position: int  # from 1
    condition: str  # empty for the unaided task
    label: str
    prompt: int  # from 1


def assign(design: Design, seed: int, slot: int) -> list[Place]:
    """A participant's trials, in the order that they come. Slots count from 0."""
    names: dict[str, str] = dict(
        zip(CONDITIONS, Random(f"{seed} names {slot}").sample(NAMES, 3), strict=True)
    )
    meetings = _within if design.layout == "within" else _between
    places = [
        Place(task.key, position, condition, names[condition], prompt % len(task.prompts) + 1)
        for task in design.tasks
        for position, (condition, prompt) in enumerate(meetings(task, seed, slot), 1)
    ]
    return [*places, Place(UNAIDED, 1, "", "", 1)] if design.unaided else places


def arm_of(places: list[Place]) -> str:
    """The condition, or the order of the first task's conditions."""
    return " > ".join(place.condition for place in places if place.task == places[0].task)


def _within(task: Task, seed: int, slot: int) -> list[tuple[str, int]]:
    """Each block of six is two Graeco-Latin squares: it has every order once, and every tutor and
    every position meets every prompt twice. The prompts move on with each block, so three blocks
    cross all orders and rotations.
    """
    block, drawn = _draw(f"{seed} orders {task.key}", slot, 6)
    first, direction = drawn % 3, 1 if drawn < 3 else -1
    rotation = block - direction * first
    return [
        (list(CONDITIONS)[(first + direction * position) % 3], (rotation + position) % 3)
        for position in range(3)
    ]


def _between(task: Task, seed: int, slot: int) -> list[tuple[str, int]]:
    block, drawn = _draw(f"{seed} conditions", slot, 3)
    return [
        (list(CONDITIONS)[drawn], drawn + block + Random(f"{seed} prompts {task.key}").randrange(3))
    ]


def _draw(seed: str, slot: int, size: int) -> tuple[int, int]:
    """The slot's block, and its number in that block's shuffle."""
    block, place = divmod(slot, size)
    return block, Random(f"{seed} {block}").sample(range(size), size)[place]
