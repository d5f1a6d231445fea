"""A researcher's own questions."""

import re
from pathlib import Path

from tutor.evaluation.datasets.building import Fingerprints, choice, collect, distinct
from tutor.evaluation.datasets.entries import Entry, Malformed, Number, entries_in
from tutor.evaluation.datasets.finding import called, the_one
from tutor.evaluation.items import LETTERS, Item, Key, Question
from tutor.tables import fold

QUESTION = ("question", "questions")
ANSWER = ("answer", "answers", "correct answer", "correct answers")
INCORRECT = ("incorrect", "incorrect answer", "incorrect answers")
LETTER = re.compile(r"\(?([A-Za-z])[.)]?")
KINDS = ("*.csv", "*.tsv", "*.xlsx", "*.jsonl", "*.json")


def custom(path: Path, seed: int) -> list[Item]:
    file, ids = the_one(path, "CSV, TSV, XLSX or JSON file", called(*KINDS)), Fingerprints()
    return collect(entries_in(file, _is_header, "the columns question and answer"), lambda entry: _item(entry, ids))


def _is_header(cells: list[str]) -> bool:
    titles = set(map(fold, cells))
    return all(titles & set(map(fold, names)) for names in (QUESTION, ANSWER))


def _item(entry: Entry, ids: Fingerprints) -> Item:
    text, options = entry.text(*QUESTION), _options(entry)
    id = str(entry.optional("id")) or ids.of(text, *options)
    groups = {name: value for name in ("group", "category") if (value := str(entry.optional(name)))}
    answers = [answer for answer in entry.texts(*ANSWER) if answer]
    if not answers:
        raise Malformed("“answer” is missing or empty.")
    if options:
        if (whole := entry.get(*ANSWER)) in options:  # such as |x|, which is no list
            answers = [whole]
        return choice(id, text, list(map(str, options)), [_option_meant(one, options) for one in answers], groups)
    key = Key(distinct(answers), distinct(entry.texts(*INCORRECT)))
    if both := next((answer for answer in key.right if answer in key.wrong), None):
        raise Malformed(f"“{both[:60]}” is given both as an answer and as incorrect.")
    from tutor.evaluation.numbers import as_number

    numeric = all(as_number(answer) is not None for answer in answers)
    return Item(id, Question(text, "number" if numeric else "short"), key, groups)


def _options(entry: Entry) -> list[str]:
    listed, lettered = entry.texts("options", "choices"), _lettered(entry)
    if listed and lettered and listed != lettered:
        raise Malformed("The options are given twice: as a list, and in the columns A, B and so on. Keep one.")
    options = listed or lettered
    while options and not options[-1]:
        options.pop()
    return options


def _lettered(entry: Entry) -> list[str]:
    """A, B, C… as far as the file has them, so that a column called X or N is no option."""
    options = []
    for letter in LETTERS.lower():
        names = [name for name in (letter, f"option{letter}", f"choice{letter}") if name in entry.names]
        if not names:
            break
        options.append(entry.optional(*names))
    return options if any(options) else []


def _option_meant(answer: str, options: list[str]) -> str:
    by_text = {option for option in options if option == answer} or {
        option for option in options if option.casefold() == answer.casefold()
    }
    letter = LETTER.fullmatch(answer)
    place = LETTERS.index(letter[1].upper()) if letter else len(options)
    meant = by_text | set(options[place : place + 1])
    if len(meant) > 1:
        raise Malformed(f"The answer “{answer[:60]}” could mean more than one option. Reword or reorder the options.")
    if answer.isdecimal() and (not meant or _may_be_an_index(answer, options)):
        raise Malformed(f"The answer {answer[:60]} may count the options from 0 or from 1. Give the option's letter.")
    if not meant:
        raise Malformed(f"The answer “{answer[:60]}” is neither the letter nor the text of an option.")
    return meant.pop()


def _may_be_an_index(answer: str, options: list[str]) -> bool:
    """A JSON number beside options that are JSON text."""
    is_number = isinstance(answer, Number) and not any(isinstance(option, Number) for option in options)
    return is_number and answer in map(str, range(len(options) + 1))
