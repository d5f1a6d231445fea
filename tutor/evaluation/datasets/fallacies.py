"""Argotario and CoCoLoFa: short arguments that people labelled with a fallacy, or none."""

from pathlib import Path
from typing import NamedTuple

from tutor.evaluation.datasets.entries import Entry, Malformed, at, bytes_of
from tutor.lib.decoding import NotText, decode
from tutor.lib.tables import fold

ARGOTARIO, COCOLOFA = "Argotario", "CoCoLoFa"
CREDITS = {
    ARGOTARIO: (
        "Argotario is by Habernal et al. (2017). Players of a game wrote and labelled it, and only "
        "the arguments on which the writer and the voters agree are used."
    ),
    COCOLOFA: (
        "CoCoLoFa is by Yeh, Wan and Huang (2024). Crowd workers wrote it, with a language model's "
        "help, and labelled it."
    ),
}
COMMENT_TASK = "Write a comment on the news article “{}”."


class Argument(NamedTuple):
    task: str
    text: str
    fallacy: str  # "none" if it is sound


def argotario_entries(file: Path) -> list[Entry]:
    """Empty for any other file.

    Its cells have no quotes, so a line with no tab goes on with the text above it.
    """
    try:
        header, *lines = decode(bytes_of(file), strays=0.02).replace("\r", "").split("\n")
    except NotText:
        return []
    names = [fold(title) for title in header.split("\t")]
    return _agreed(file, names, lines) if fold("Intended Fallacy") in names else []


def _agreed(file: Path, names: list[str], lines: list[str]) -> list[Entry]:
    """Writers often missed the fallacy that they meant to show, so the voters must have seen it
    too.
    """
    rows: list[tuple[str, list[str]]] = []
    for number, line in enumerate(lines, 2):
        if "\t" in line:
            rows.append((f"{file}, line {number}", line.split("\t", len(names) - 1)))
        elif rows:
            rows[-1][1][-1] += f"\n{line}"
    entries = []
    for location, cells in rows:
        with at(location):
            if len(cells) < len(names):
                raise Malformed("The line has fewer cells than the header.")
            entry = Entry(location, names, cells)
            if entry.text("Intended Fallacy") == entry.optional("Voted Fallacy"):
                entries.append(entry)
    with at(file):
        if not entries:
            raise Malformed(
                "The file has no argument on whose label the writer and the voters agree."
            )
    return entries


def argotario(entry: Entry) -> Argument:
    fallacy = entry.text("Intended Fallacy").lower()
    return Argument(
        entry.optional("Topic"), entry.text("Text"), "none" if fallacy == "no fallacy" else fallacy
    )


def cocolofa(entry: Entry) -> Argument:
    return Argument(
        COMMENT_TASK.format(entry.text("title")),
        entry.text("comment"),
        entry.text("fallacy").lower(),
    )
