"""A design as one flat table, such as {"questions.Q3.aspect": "intelligence"}.

Forms, rules and the comparison of versions all name a value by this path.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from survey.analysis.arms import MOST_ARMS
from survey.design import Design

Values = dict[str, Any]

# Each list, and the field that tells its items apart.
LISTS = {
    "arms": "key",
    "background": "id",
    "tasks": "key",
    "waves": "key",
    "ratings": "id",
    "aspects": "key",
    "questions": "id",
}
FEWEST_PROMPTS = 3  # of a task. It has room for one for each arm


def flatten(design: Design) -> Values:
    data = design.model_dump()
    data["unaided"] = data["unaided"] or {"prompt": "", "rubric": "analytical"}
    for name, key in LISTS.items():
        data[name] = {item.pop(key): item for item in data[name]}
    for task in data["tasks"].values():
        task["prompts"] = dict(zip_longest(range(1, MOST_ARMS + 1), task["prompts"], fillvalue=""))
    for arm in data["arms"].values():  # one value, since each arm rewords different prompts
        arm["prompts"] = sorted(arm["prompts"].items())
    positions = {key: position for position, key in enumerate(data["tasks"])}
    for wave in data["waves"].values():  # as a form sends them, so that their order is no edit
        wave["tasks"].sort(key=lambda key: positions.get(key, 0))
    return dict(_leaves(data))


def _leaves(data: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def build(values: Values) -> Design:
    data: dict[str, Any] = {name: {} for name in LISTS}
    for path, value in values.items():
        *parents, leaf = path.split(".")
        node = data
        for parent in parents:
            node = node.setdefault(parent, {})
        node[leaf] = value
    for task in data["tasks"].values():
        prompts = [prompt for _, prompt in sorted(task["prompts"].items())]
        task["prompts"] = [*prompts[:FEWEST_PROMPTS], *filter(None, prompts[FEWEST_PROMPTS:])]
    for arm in data["arms"].values():
        arm["prompts"] = dict(arm.get("prompts", ()))
    for name, key in LISTS.items():
        data[name] = [{key: id, **item} for id, item in data[name].items()]
    return Design.model_validate(
        data | {"unaided": data["unaided"] if data["unaided"]["prompt"] else None}
    )


def item_of(path: str) -> str:
    """`questions.Q3` for any path inside that question; empty for a path outside the lists."""
    parts = path.split(".")
    return ".".join(parts[:2]) if parts[0] in LISTS and len(parts) > 1 else ""


def pattern_of(path: str) -> str:
    item = item_of(path)
    return path.replace(item, f"{path.split('.')[0]}.*", 1) if item else path


def ids_in(design: Design, name: str) -> list[str]:
    return [getattr(item, LISTS[name]) for item in getattr(design, name)]


def inside(values: Values, item: str) -> Values:
    return {path: value for path, value in values.items() if path.startswith(f"{item}.")}
