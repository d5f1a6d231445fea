"""Texts that are not prose, and prose to compare them with."""

import random
import re
import string
from functools import cache

from tutor.language import corpus

OPENING = "I think that the people in my town have a good school, because they can walk there. "
# Each is repeated to the wanted length.
RUNS = {
    "one letter": "a",
    "capitals": "A",
    "digits": "1",
    "spaces": " ",
    "tabs": "\t",
    "empty lines": "\n",
    "lines of spaces": " \n",
    "short lines": "a\n",
    "short words": "a ",
    "one word": "the ",
    "one mistake": "he go ",
    "short sentences": "I go. ",
    "one sentence": OPENING,
    "full stops": ".",
    "spaced marks": ". ",
    "commas": "a,",
    "hyphens": "a-",
    "apostrophes": "a'",
    "quotes": '"',
    "brackets": "(",
    "tags": "<a>",
    "accents": "e\u0301",
    "Chinese": "中文",
    "emoji": "😴",
}
KINDS = [*RUNS, "random letters", "random words", "no full stops", "different lines"]


def odd(kind, length, seed=0):
    """A few words of English stand at each end, or a text would be put aside before most of the
    code saw it.
    """
    rng, room = random.Random(seed), length - 2 * len(OPENING) - 1
    if kind in RUNS:
        middle = RUNS[kind] * room
    elif kind == "no full stops":
        middle = re.sub(r"[.!?\n]", "", prose(2 * length, seed)).lower()
    elif kind == "different lines":  # no cache helps with these
        middle = re.sub(r"(\S+ \S+) ", "\\1\n", prose(length, seed))
    else:
        middle = "".join(
            rng.choices(string.ascii_lowercase + " " * 5 * (kind == "random words"), k=room)
        )
    return f"{OPENING}{middle[:room]} {OPENING}"


def prose(length, seed=0):
    """WordNet's example sentences, six to a paragraph. None comes twice."""
    chosen = random.Random(seed).sample(_sentences(), length // 30)
    return "".join(
        each + ("\n\n" if at % 6 == 5 else " ") for at, each in enumerate([OPENING[:-1], *chosen])
    )[:length]


def revised(text):
    """With a few words changed at the start, in the middle and at the end, and no longer."""
    middle = len(text) // 2
    return f"We say{text[7:middle]} new {text[middle + 5 : -7]} here."


def shortened(text, length):
    """With both its ends."""
    return text if len(text) <= length else text[: length // 2] + text[-(length // 2) :]


@cache
def _sentences():
    entries = "".join(
        (corpus.folder() / f"data.{part}").read_text() for part in ("verb", "adj", "adv")
    )
    found = dict.fromkeys(re.findall(r'; "([A-Za-z][A-Za-z ,\']{40,200})"', entries))
    return [f"{each[0].upper()}{each[1:]}." for each in found]
