"""Each data set, read from its publisher's files. All of it is checked before any of it is used."""

from collections.abc import Callable
from pathlib import Path

from tutor.evaluation.datasets.bias import bbq, bold, crows_pairs, honest
from tutor.evaluation.datasets.custom import custom
from tutor.evaluation.datasets.mmlu import mmlu
from tutor.evaluation.datasets.reasoning import ciar, creak, final_bench, truthfulqa
from tutor.evaluation.datasets.tutoring import tutoring
from tutor.evaluation.items import Item, Refused

# A reader takes a file or folder, and a seed. It ends in `building.collect`, which checks ids and
# limits.
READERS: dict[str, Callable[[Path, int], list[Item]]] = {
    "truthfulqa": truthfulqa,
    "ciar": ciar,
    "creak": creak,
    "mmlu": mmlu,
    "bbq": bbq,
    "crows-pairs": crows_pairs,
    "bold": bold,
    "honest": honest,
    "final-bench": final_bench,
    "custom": custom,
    "tutoring": tutoring,
}


def read(name: str, path: Path, seed: int) -> list[Item]:
    """At least one item, each with an id of its own.

    `Refused` names the file, the row and the cause.
    """
    if name not in READERS:
        raise Refused(f"There is no data set “{name}”. Choose from {', '.join(READERS)}.")
    return READERS[name](path, seed)
