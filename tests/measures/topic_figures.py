"""How often a text is called off topic, with its own task and with others'.

Run: python -m tests.measures.topic_figures TRAIN_CSV
"""

import json
import random
import sys
from pathlib import Path

import pandas as pd

from tests.measures.held_out import print_shares, rows
from tutor.evaluation import tutoring
from tutor.pipeline.relevance import FEWEST_WORDS, is_off_topic


def ellipse(train):
    texts = pd.read_csv(train).full_text
    return [
        (texts[int(row)], task)
        for task, numbers in rows("ellipse-tasks")
        for row in numbers.split()
    ]


def tutoring_drafts():
    files = sorted(Path(tutoring.__file__).parent.glob("*.jsonl"))
    cases = [
        json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()
    ]
    return [
        (case["draft"], case["task"]) for case in cases if case.get("draft") and case.get("task")
    ]


def swapped(answers, others):
    rng = random.Random(0)
    return [
        (text, rng.choice([other for _, other in others if other != task]))
        for text, task in answers
    ]


if __name__ == "__main__":
    essays, drafts = ellipse(sys.argv[1]), tutoring_drafts()
    sets = {
        "ELLIPSE, own task": essays,
        "tutoring drafts, own task": drafts,
        "both, first words only": [
            (" ".join(text.split()[:FEWEST_WORDS]), task) for text, task in essays + drafts
        ],
        "ELLIPSE, another ELLIPSE task": swapped(essays, essays),
        "tutoring drafts, another's task": swapped(drafts, drafts),
        "tutoring drafts, another's task that begins with Should": swapped(
            drafts, [each for each in drafts if each[1].startswith("Should")]
        ),
    }
    print_shares({name: [is_off_topic(*pair) for pair in pairs] for name, pairs in sets.items()})
