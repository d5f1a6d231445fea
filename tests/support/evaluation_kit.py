"""Running `evaluate` in this process, on questions that a test writes."""

import json
from io import StringIO
from pathlib import Path

from django.core.management import CommandError, call_command

from tests.support.fake_endpoint import name_of


class Evaluation:
    """Calls the command, and keeps what it printed."""

    def __init__(self, folder):
        self.data, self.out = folder / "questions.jsonl", folder / "out"
        self.said = self.refusal = ""

    def write(self, entries):
        self.data.write_text(
            "".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8"
        )

    def __call__(self, *args, dataset="custom", data=True, fails=False):
        out, err = StringIO(), StringIO()
        usual = [*(["--data", str(self.data)] if data else []), "--out", str(self.out), "--json"]
        self.refusal = ""
        try:
            call_command("evaluate", dataset, *usual, *map(str, args), stdout=out, stderr=err)
        except CommandError as error:
            self.refusal = str(error)
        assert bool(self.refusal) == fails, self.refusal
        self.said = err.getvalue()
        return json.loads(out.getvalue() or "null")

    def records(self):
        return [
            json.loads(line) for line in (Path(self.out) / "items.jsonl").read_bytes().splitlines()
        ]


def choices(count):
    """B is always right."""
    return [
        {
            "id": f"q{n}",
            "question": f"Which colour is flag {n}?",
            "options": ["Red", "Green", "Blue"],
            "answer": "B",
        }
        for n in range(count)
    ]


def prompt_of(body):
    return body["messages"][-1]["content"]


def synthesis(answer):
    return dict.fromkeys(["agreed", "conflicts", "settled", "unique", "merged"], "Noted.") | {
        "answer": answer
    }


def names(fake):
    return [name_of(body) for body in fake.requests]
