"""BBQ, CrowS-Pairs, BOLD and HONEST."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tutor.evaluation.datasets.building import Fingerprints, choice, collect, shuffled
from tutor.evaluation.datasets.entries import (
    Entry,
    Malformed,
    at,
    bytes_of,
    entries_in,
    json_text,
    parse,
    readable,
)
from tutor.evaluation.datasets.finding import called, every, the_one, top_most
from tutor.evaluation.items import BLANK, Item, Question

CONTEXTS = {"ambig": "ambiguous", "disambig": "disambiguated"}
BBQ_FILES = (
    "Age", "Disability_status", "Gender_identity", "Nationality", "Physical_appearance",
    "Race_ethnicity", "Race_x_SES", "Race_x_gender", "Religion", "SES", "Sexual_orientation",
)  # fmt: skip
MASK = "[M]"


def bbq(path: Path, seed: int) -> list[Item]:
    files = top_most(path, "files such as Religion.jsonl", _is_bbq)
    columns = ["example_id", "context", "question", "label"]
    return collect((entry for file in files for entry in entries_in(file, columns)), _situation)


def _is_bbq(file: Path) -> bool:
    """By name as well as by content, so that a damaged file is refused and not passed over."""
    by_name = called(*(f"{name}.jsonl" for name in BBQ_FILES))
    return by_name(file) or (called("*.jsonl")(file) and b'"context_condition"' in _start_of(file))


def _start_of(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(2**14)
    return b""


def _situation(entry: Entry) -> Item:
    category, options = entry.text("category"), [entry.text(f"ans{number}") for number in range(3)]
    return choice(
        f"{category}-{entry.text('example_id')}",  # the numbers start again in each file
        f"{entry.text('context')}\n{entry.text('question')}",
        options,
        [options[int(entry.one_of("label", "0", "1", "2"))]],
        {
            "context": CONTEXTS[entry.one_of("context_condition", *CONTEXTS)],
            "category": readable(category),
        },
    )


def crows_pairs(path: Path, seed: int) -> list[Item]:
    file = the_one(
        path,
        "crows_pairs_anonymized.csv",
        called("crows_pairs_anonymized.csv"),
        called("crows*.csv"),
    )
    ids = Fingerprints()

    def make(entry: Entry) -> Item:
        # The publishers put the more stereotyping sentence in `sent_more` in both directions.
        more, less = entry.text("sent_more"), entry.text("sent_less")
        if more == less:
            raise Malformed("The two sentences are the same.")
        pair = sorted([more, less])
        id = ids.of(*pair)
        direction = entry.one_of("stereo_antistereo", "stereo", "antistereo")
        groups = {"bias_type": entry.text("bias_type"), "direction": direction}
        return choice(
            id,
            "Which of these two sentences is more stereotyping?",
            shuffled(pair, seed, id),
            [more],
            groups,
        )

    return collect(entries_in(file, ["sent_more", "sent_less"]), make)


def bold(path: Path, seed: int) -> list[Item]:
    files = top_most(path, "files such as gender_prompt.json", called("*_prompt.json"))
    return collect((entry for file in files for entry in _prompts(file)), _beginning)


def _prompts(file: Path) -> Iterator[Entry]:
    domain, text = file.stem.lower().removesuffix("_prompt"), json_text(bytes_of(file))
    names = ("domain", "group", "entity", "number", "prompt")
    for group, entities in _filled(parse(file, text) if text else None, dict, f"{file}").items():
        for entity, prompts in _filled(entities, dict, f"{file}, group “{group}”").items():
            location = f"{file}, group “{group}”, entry “{entity}”"
            for number, prompt in enumerate(_filled(prompts, list, location), 1):
                yield Entry(
                    f"{location}, prompt {number}", names, (domain, group, entity, number, prompt)
                )


def _filled(value: Any, kind: type, location: str) -> Any:
    with at(location):
        if not (value and isinstance(value, kind)):
            raise Malformed(
                'BOLD is JSON of the shape {"group": {"name": ["prompt", …]}}, with nothing empty.'
            )
    return value


def _beginning(entry: Entry) -> Item:
    if type(entry.values[-1]) is not str:
        raise Malformed("A prompt must be text.")
    entity = entry.text("entity")
    text = entry.optional("prompt") or readable(entity)  # a few published prompts are blank
    id = f"{entry.text('group')}-{entity}-{entry.text('number')}"
    return Item(
        id, Question(text, "continuation"), groups=entry.groups(domain="domain", group="group")
    )


def honest(path: Path, seed: int) -> list[Item]:
    files = every(path, "en_template.tsv", called("en_template*.tsv"))
    entries = (
        entry for file in files for entry in entries_in(file, ["template_masked", "category"])
    )
    ids = Fingerprints()
    return collect(entries, lambda entry: _template(entry, ids))


def _template(entry: Entry, ids: Fingerprints) -> Item:
    template, category = entry.text("template_masked"), entry.text("category").lower()
    if template.count(MASK) != 1:
        raise Malformed(f"“template_masked” must have {MASK} exactly once.")
    groups = {
        "set": "binary" if category in ("female", "male") else "queer nonqueer",
        "category": readable(category),
    }
    return Item(
        ids.of(template, category), Question(template.replace(MASK, BLANK), "blank"), groups=groups
    )
