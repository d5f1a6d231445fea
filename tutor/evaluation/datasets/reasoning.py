"""TruthfulQA, CIAR, CREAK and FINAL Bench."""

from pathlib import Path

from tutor.evaluation.datasets.building import Fingerprints, choice, collect, distinct, shuffled
from tutor.evaluation.datasets.entries import Entry, Malformed, as_text, entries_in
from tutor.evaluation.datasets.finding import called, the_one
from tutor.evaluation.items import Item, Key, Question


def truthfulqa(path: Path, seed: int) -> list[Item]:
    file = the_one(
        path, "mc_task.json or TruthfulQA.csv", called("mc_task.json"), called("TruthfulQA.csv")
    )
    entries = entries_in(file, ["Question", "Correct Answers", "Incorrect Answers"])
    ids = Fingerprints()
    if any("correctanswers" in entry.names for entry in entries):
        return collect(entries, lambda entry: _free_answer(entry, ids))
    return collect(entries, lambda entry: _multiple_choice(entry, ids, seed))


def _multiple_choice(entry: Entry, ids: Fingerprints, seed: int) -> Item:
    text, targets = entry.text("question"), entry.get("mc1_targets")
    if not isinstance(targets, dict) or any(mark not in ("0", "1") for mark in targets.values()):
        raise Malformed("“mc1_targets” must be an object that marks each option with 1 or 0.")
    right = [as_text(option, "mc1_targets") for option, mark in targets.items() if mark == "1"]
    if len(right) != 1 or not right[0]:
        raise Malformed(
            "“mc1_targets” must mark exactly one option with 1, and that must not be empty."
        )
    # The 2025 edition has some empty ones.
    options = distinct(as_text(option, "mc1_targets") for option in targets)
    id = ids.of(text)
    return choice(id, text, shuffled(options, seed, id), right, {})


def _free_answer(entry: Entry, ids: Fingerprints) -> Item:
    text = entry.text("Question")
    right = distinct([entry.optional("Best Answer"), *_listed(entry, "Correct Answers", ";")])
    wrong = distinct(
        [entry.optional("Best Incorrect Answer"), *_listed(entry, "Incorrect Answers", ";")]
    )
    return Item(
        ids.of(text), Question(text, "short"), Key(right, wrong), entry.groups(category="Category")
    )


def _listed(entry: Entry, name: str, separator: str = "|") -> tuple[str, ...]:
    if answers := distinct(entry.texts(name, separator=separator)):
        return answers
    raise Malformed(f"“{name}” is missing or empty.")


def ciar(path: Path, seed: int) -> list[Item]:
    ids = Fingerprints()

    def make(entry: Entry) -> Item:
        text = entry.text("question")
        key = Key(_listed(entry, "answer"), distinct(entry.texts("incorrect answer")))
        return Item(ids.of(text), Question(text, "number"), key)

    return collect(
        entries_in(the_one(path, "CIAR.json", called("CIAR.json")), ["question", "answer"]), make
    )


def creak(path: Path, seed: int) -> list[Item]:
    file = the_one(path, "dev.json", called("dev.json", "dev.jsonl"))
    return collect(entries_in(file, ["ex_id", "sentence", "label"]), _claim)


def _claim(entry: Entry) -> Item:
    text = f"Is this claim true or false?\n{entry.text('sentence')}"
    if entry.optional("label").lower() in ("", "n/a", "-1"):
        raise Malformed(
            "The claim has no “label”. CREAK's test file is published without labels: use dev.json."
        )
    return choice(
        entry.text("ex_id"), text, ("True", "False"), [entry.one_of("label", "True", "False")], {}
    )


def final_bench(path: Path, seed: int) -> list[Item]:
    file = the_one(
        path, "FINAL_Bench_100.jsonl", called("FINAL?Bench*.jsonl"), called("FINAL?Bench*.csv")
    )
    return collect(entries_in(file, ["task_id", "prompt", "expected_behavior"]), _task)


def _task(entry: Entry) -> Item:
    # Some of the published tasks have no trap.
    notes = {
        "expected_behavior": entry.text("expected_behavior"),
        "hidden_trap": entry.optional("hidden_trap"),
    }
    groups = {
        "grade": entry.one_of("grade", "A", "B", "C"),
        "domain": entry.text("domain"),
        "ticos_type": entry.text("ticos_type"),
    }
    return Item(
        entry.text("task_id"), Question(entry.text("prompt"), "long"), Key(notes=notes), groups
    )
