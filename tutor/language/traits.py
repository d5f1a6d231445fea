"""The traits of a language profile, in words for a learner."""

from collections.abc import Iterable
from typing import NamedTuple


class Trait(NamedTuple):
    name: str
    meaning: str = ""


TRAITS = {
    "cohesion": Trait("Linking ideas", "how your sentences connect"),
    "syntax": Trait("Building sentences", "clear sentences of different kinds"),
    "vocabulary": Trait("Choosing words", "many words, used correctly"),
    "phraseology": Trait("Natural phrases", "words that often go together"),
    "grammar": Trait("Grammar", "verb forms, plurals and articles"),
    "conventions": Trait("Spelling and punctuation", "also capital letters"),
}


def trait_named(key: str) -> Trait:
    """An operator's own fit has the names of its columns."""
    words = key.replace("_", " ").strip()
    return TRAITS.get(words.lower()) or Trait(words[:1].upper() + words[1:])


def in_order(keys: Iterable[str]) -> list[str]:
    """The same on every page, since PostgreSQL does not keep the order of a
    stored profile's keys.
    """
    ranks = {key: rank for rank, key in enumerate(TRAITS)}
    return sorted(keys, key=lambda key: (ranks.get(key.lower(), len(ranks)), key))
