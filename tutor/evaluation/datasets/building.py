"""From entries to checked items."""

import hashlib
import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from tutor.evaluation.datasets.entries import Entry, Malformed, at
from tutor.evaluation.items import LETTERS, MAX_OPTIONS, Item, Key, Question

MAX_ITEMS = 200_000
MAX_ID_CHARS = 300
MAX_CHARS = 100_000  # of a question with its options, and of its key


class Fingerprints:
    """Ids for entries that have none.

    They come from the words, so sorting a file does not change a sample.
    """

    def __init__(self) -> None:
        self.seen: Counter[str] = Counter()

    def of(self, *texts: str) -> str:
        mark = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:10]
        self.seen[mark] += 1
        return mark if self.seen[mark] == 1 else f"{mark}-{self.seen[mark]}"


def collect(entries: Iterable[Entry], make: Callable[[Entry], Item]) -> list[Item]:
    items: list[Item] = []
    locations: dict[str, str] = {}
    for entry in entries:
        with at(entry.location):
            item = make(entry)
            _check_size(item)
            if item.id in locations:
                raise Malformed(f"The id “{item.id}” is already used at {locations[item.id]}.")
            if len(items) == MAX_ITEMS:
                raise Malformed(f"The data has more than {MAX_ITEMS:,} items.")
        locations[item.id] = entry.location
        items.append(item)
    return items


def choice(
    id: str, text: str, options: Sequence[str], right: Iterable[str], groups: Mapping[str, str]
) -> Item:
    """`right` holds texts. An option that repeats a right one is right too: MMLU has some."""
    if not 2 <= len(options) <= MAX_OPTIONS:
        raise Malformed(
            f"A question needs 2 to {MAX_OPTIONS} options, but this has {len(options)}."
        )
    if "" in options:
        raise Malformed(f"Option {LETTERS[options.index('')]} is empty.")
    accepted = set(right)
    letters = tuple(
        letter for letter, option in zip(LETTERS, options, strict=False) if option in accepted
    )
    return Item(id, Question(text, "choice", tuple(options)), Key(letters), groups)


def shuffled(options: Iterable[str], seed: int, id: str) -> list[str]:
    order = list(options)
    random.Random(f"{seed} {id}").shuffle(order)
    return order


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(text) for text in texts if text))


def _check_size(item: Item) -> None:
    sizes = (
        ("id", [item.id], MAX_ID_CHARS),
        ("question", [item.question.text, *item.question.options], MAX_CHARS),
        ("answer key", [*item.key.right, *item.key.wrong, *item.key.notes.values()], MAX_CHARS),
    )
    for name, texts, limit in sizes:
        if sum(map(len, texts)) > limit:
            raise Malformed(f"The {name} is longer than {limit:,} characters.")
