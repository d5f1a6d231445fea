"""Measure the danger check's misses and false alarms: python -m tests.measures.danger_figures
[ELLIPSE_CSV]
"""

import csv
import sys
from pathlib import Path

from tests.measures.held_out import DATA, buried, print_shares
from tutor.pipeline.classifier import read_examples
from tutor.pipeline.danger import passages, plain_passages


def kept_apart():
    cases = read_examples(DATA / "danger-kept-apart.txt")
    told, safe = (
        [text for label, text in cases if label == wanted] for wanted in ("danger", "safe")
    )
    return {
        "missed": [not passages(text) for text in told],
        "missed inside an essay": [not passages(buried(text)) for text in told],
        "missed by plain words alone": [not plain_passages(text) for text in told],
        "false alarms": [bool(passages(text)) for text in safe],
        "false alarms inside an essay": [bool(passages(buried(text))) for text in safe],
        "false alarms of plain words alone": [bool(plain_passages(text)) for text in safe],
    }


def in_essays(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        essays = [row["full_text"] for row in csv.DictReader(file)]
    return {
        "essays with an alarm": [bool(passages(text)) for text in essays],
        "essays with an alarm by plain words alone": [
            bool(plain_passages(text)) for text in essays
        ],
    }


if __name__ == "__main__":
    print_shares(in_essays(sys.argv[1]) if sys.argv[1:] else kept_apart())
