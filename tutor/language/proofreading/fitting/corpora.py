"""The corpora, each cut into a part to fit, a part to set thresholds on, and a part
to measure on.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from tutor.language.sentences import between_plain_ends

Part = Literal["fit", "tune", "test"]
Item = TypeVar("Item")
EIGHT_TO_FIT: Sequence[Part] = ("fit",) * 8
# Neighbours share a writer, so the parts take turns in long runs.
FCE_TURNS: Sequence[Part] = [*EIGHT_TO_FIT, "tune", *EIGHT_TO_FIT, "test", "fit", "test"]
CWEB_TURNS: Sequence[Part] = ["fit", "test", "fit", "tune", "fit", "test", "fit", "fit"]
JFLEG_TURNS: Sequence[Part] = ["tune", "test"]
ATTACHED = re.compile(r"[,.!?;:)\]%]+|n't|'(?:s|m|re|ve|ll|d)?", re.IGNORECASE)
GOOD_GRAMMAR = 4


@dataclass(frozen=True)
class Marked:
    text: str
    tokens: list[tuple[int, int]]
    wrong: list[bool]


def fce(data: Path, part: Part) -> list[Marked]:
    blocks = (data / "fce" / "en_fce_train.tsv").read_text(encoding="utf-8").strip().split("\n\n")
    sentences = []
    for block in _part(blocks, part, FCE_TURNS, run=236):
        tokens, labels = zip(*(line.split("\t") for line in block.splitlines()), strict=True)
        text, spans = joined([token.replace('\\"', '"') for token in tokens])
        sentences.append(Marked(text, spans, [label == "i" for label in labels]))
    return sentences


def cweb(data: Path, part: Part) -> list[str]:
    """The sentences that both annotators left alone."""
    files = sorted((data / "cweb").glob("*.m2"))
    blocks = [
        block.splitlines()
        for file in files
        for block in file.read_text(encoding="utf-8").strip().split("\n\n")
    ]
    clean = [sentence for sentence, *edits in blocks if all("|||noop|||" in edit for edit in edits)]
    return [joined(sentence.split()[1:])[0] for sentence in _part(clean, part, CWEB_TURNS, run=100)]


def jfleg(data: Path, part: Part) -> list[list[str]]:
    """Each sentence, then its four rewrites."""
    names = ["dev.src", *(f"dev.ref{number}" for number in range(4))]
    columns = [(data / "jfleg" / name).read_text(encoding="utf-8").splitlines() for name in names]
    rows = [[joined(line.split())[0] for line in row] for row in zip(*columns, strict=True)]
    return _part(rows, part, JFLEG_TURNS, run=29)


def ellipse(data: Path) -> list[str]:
    """Sentences on school topics, from essays with good grammar. Some have errors."""
    with (data / "ellipse" / "train.csv").open(encoding="utf-8", newline="") as file:
        essays = [
            row["full_text"]
            for row in csv.DictReader(file)
            if float(row["grammar"]) >= GOOD_GRAMMAR
        ]
    sentences = (
        "".join(word.typed for word in words).strip()
        for essay in essays
        for words in between_plain_ends(essay)
    )
    return [sentence for sentence in sentences if "_" not in sentence]  # as in Generic_Name


def joined(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text as it was before it was tokenised, and each token's span in it."""
    text, spans, in_quotes, opened = "", [], False, True
    for token in tokens:
        closes = token == '"' and in_quotes
        text += "" if opened or closes or ATTACHED.fullmatch(token) else " "
        spans.append((len(text), len(text) + len(token)))
        text += token
        in_quotes ^= token == '"'
        opened = token in ("(", "[", "$", "£") or (token == '"' and in_quotes)
    return text, spans


def _part(items: Sequence[Item], part: Part, turns: Sequence[Part], run: int) -> list[Item]:
    return [item for number, item in enumerate(items) if turns[number // run % len(turns)] == part]
