"""The runs that one report covers, and their records, item by item."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, groupby

from tutor.evaluation.folder import Folder
from tutor.evaluation.items import Refused
from tutor.evaluation.records import Record, Run, Settings

# `data` comes last, because another seed or sample can change it too.
SHARED = {
    "dataset": "its data set is {theirs}, and this run's is {ours}",
    "items": "its sample has {theirs} items, and this run's has {ours}",
    "seed": "its seed is {theirs}, and this run's is {ours}",
    "data": "its questions or answers differ from this run's, or are asked in another form",
}


@dataclass(frozen=True)
class Source:
    folder: Folder
    run: Run
    labels: dict[str, str]  # a model's name: what the report calls it

    def records(self) -> Iterator[Record]:
        for record in self.folder.records():
            if record.model in self.labels and record.method in self.run.methods:
                record.model = self.labels[record.model]
                yield record


def check_comparable(settings: Settings, other: Folder) -> None:
    other_settings = _run(other).settings
    for name, cause in SHARED.items():
        if (ours := getattr(settings, name)) != (theirs := getattr(other_settings, name)):
            raise Refused(
                f"{other.path} cannot be compared: {cause.format(ours=ours, theirs=theirs)}."
            )


def open_runs(folder: Folder, compare: Sequence[Folder]) -> list[Source]:
    """A model whose name is taken is told apart by its folder's name."""
    settings, taken, sources = _run(folder).settings, set[str](), dict[str, Source]()
    for each in (folder, *compare):
        if str(path := each.path.resolve()) in sources:
            continue
        check_comparable(settings, each)
        source = sources[str(path)] = Source(each, _run(each), {})
        for model in dict.fromkeys(source.run.settings.models):
            names = chain(
                [model, f"{model} ({path.name})"], (f"{model} ({path.name} {k})" for k in count(2))
            )
            source.labels[model] = next(name for name in names if name not in taken)
            taken.add(source.labels[model])
    return list(sources.values())


def by_item(sources: Sequence[Source]) -> Iterator[list[Record]]:
    """The records of each item, in the order of the models and methods."""
    pairs = [
        (model, method)
        for each in sources
        for model in each.labels.values()
        for method in each.run.methods
    ]
    order = {pair: rank for rank, pair in enumerate(pairs)}
    merged = heapq.merge(*(source.records() for source in sources), key=lambda record: record.item)
    for _, records in groupby(merged, key=lambda record: record.item):
        yield sorted(records, key=lambda record: order[record.model, record.method])


def _run(folder: Folder) -> Run:
    if (run := folder.run()) is None:
        raise Refused(f"{folder.path} holds no run of `evaluate`: it has no run.json.")
    return run
