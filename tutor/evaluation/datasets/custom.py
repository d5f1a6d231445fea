"""A researcher's own questions."""

import re
import unicodedata
import warnings
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import Path

from tutor.evaluation.datasets.building import Fingerprints, choice, collect, distinct
from tutor.evaluation.datasets.entries import Entry, LeftOut, Malformed, Number, entries_in
from tutor.evaluation.datasets.finding import called, the_one
from tutor.evaluation.items import LETTERS, Item, Key, Question
from tutor.evaluation.numbers import as_number
from tutor.lib.tables import fold, listed

QUESTION = ("question", "questions")
ANSWER = ("answer", "answers", "correct answer", "correct answers")
INCORRECT = ("incorrect", "incorrect answer", "incorrect answers")
OTHERS = ("id", "group", "category", "options", "choices")
OPTION_COLUMNS = [(letter, f"option{letter}", f"choice{letter}") for letter in LETTERS.lower()]
LETTER = re.compile(r"\(?([A-Za-z])[.)]?")
KINDS = ("*.csv", "*.tsv", "*.xlsx", "*.jsonl", "*.json")


def custom(path: Path, seed: int) -> list[Item]:
    file, ids = the_one(path, "CSV, TSV, XLSX or JSON file", called(*KINDS)), Fingerprints()
    entries = entries_in(file, _is_header, "the columns question and answer")
    items = collect(entries, lambda entry: _item(entry, ids))
    if unread := _unread(entries):
        warnings.warn(
            f"{file}: Columns that were not read: {listed(unread, quote=True)}.",
            LeftOut,
            stacklevel=2,
        )
    first: dict[str, str] = {}  # “Maths” and “maths” are one group, spelt as it first was
    return [
        replace(
            item,
            groups={
                name: first.setdefault(_plain(value), value) for name, value in item.groups.items()
            },
        )
        for item in items
    ]


def _unread(entries: list[Entry]) -> list[str]:
    """Such as a passage that the questions are about."""
    filled = {
        name: None
        for one in entries
        for name, value in zip(one.names, one.values, strict=True)
        if value
    }
    lettered = takewhile(
        lambda names: any(name in entries[0].names for name in names), OPTION_COLUMNS
    )
    read = {*map(fold, (*QUESTION, *ANSWER, *INCORRECT, *OTHERS)), *chain.from_iterable(lettered)}
    return [name for name in filled if name not in read]


def _plain(text: str) -> str:
    """Unlike `fold` it keeps signs: −1 is not 1, and C++ is not C."""
    return " ".join(
        unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()
    ).removesuffix(".")


def _is_header(cells: list[str]) -> bool:
    titles = set(map(fold, cells))
    return all(titles & set(map(fold, names)) for names in (QUESTION, ANSWER))


def _item(entry: Entry, ids: Fingerprints) -> Item:
    text, options = entry.text(*QUESTION), _options(entry)
    id = str(entry.optional("id")) or ids.of(text, *options)
    groups = {name: value for name in ("group", "category") if (value := str(entry.optional(name)))}
    whole = entry.get(*ANSWER)  # an option such as |x| or [0, 1] is no list
    answers = [whole] if whole in options else [answer for answer in entry.texts(*ANSWER) if answer]
    if not answers:
        raise Malformed("“answer” is missing or empty.")
    if options:
        return choice(
            id,
            text,
            list(map(str, options)),
            [_option_meant(one, options) for one in answers],
            groups,
        )
    key = Key(distinct(answers), distinct(entry.texts(*INCORRECT)))
    if both := next((answer for answer in key.right if answer in key.wrong), None):
        raise Malformed(f"“{both[:60]}” is given both as an answer and as incorrect.")
    numeric = all(as_number(answer) is not None for answer in answers)
    return Item(id, Question(text, "number" if numeric else "short"), key, groups)


def _options(entry: Entry) -> list[str]:
    given, lettered = entry.texts("options", "choices"), _lettered(entry)
    if given and lettered and given != lettered:
        raise Malformed(
            "The options are given twice: as a list, and in the columns A, B and so on. Keep one."
        )
    options = given or lettered
    while options and not options[-1]:
        options.pop()
    return options


def _lettered(entry: Entry) -> list[str]:
    """A, B, C… as far as the file has them, so that a column called X or N is no option."""
    columns = [[name for name in names if name in entry.names] for names in OPTION_COLUMNS]
    options = [entry.optional(*names) for names in takewhile(bool, columns)]
    if any(columns[len(options) : len(options) + 2]):
        raise Malformed(
            f"There is an option {LETTERS[len(options) + 1]}, but no option "
            f"{LETTERS[len(options)]}."
        )
    return options if any(options) else []


def _option_meant(answer: str, options: list[str]) -> str:
    by_text = {option for option in options if option == answer} or {
        option for option in options if _plain(option) == _plain(answer)
    }
    letter = LETTER.fullmatch(answer)
    index = LETTERS.index(letter[1].upper()) if letter else len(options)
    meant = by_text | set(options[index : index + 1])
    if len(meant) > 1:
        raise Malformed(
            f"The answer “{answer[:60]}” could mean more than one option. Reword or reorder the "
            "options."
        )
    if answer.isdecimal() and (not meant or _may_be_an_index(answer, options)):
        raise Malformed(
            f"The answer {answer[:60]} may count the options from 0 or from 1. Give the option's "
            "letter."
        )
    if not meant:
        raise Malformed(
            f"The answer “{answer[:60]}” is neither the letter nor the text of an option."
        )
    return meant.pop()


def _may_be_an_index(answer: str, options: list[str]) -> bool:
    """A JSON number beside options that are JSON text."""
    is_number = isinstance(answer, Number) and not any(
        isinstance(option, Number) for option in options
    )
    return is_number and answer in map(str, range(len(options) + 1))
