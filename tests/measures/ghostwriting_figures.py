"""Measure how requests to write the text are noticed.

For the figures: python -m tests.measures.ghostwriting_figures
"""

from tests.measures.held_out import DATA, print_shares
from tutor.pipeline.classifier import read_examples
from tutor.pipeline.ghostwriting import asks_for_the_text


def is_noticed(case):
    *earlier, message = case.split(" >> ")
    return asks_for_the_text(message, [{"role": "user", "content": each} for each in earlier])


def figures(name):
    results = [(label, is_noticed(case)) for label, case in read_examples(DATA / f"{name}.txt")]
    return {
        "noticed": [noticed for label, noticed in results if label == "yes"],
        "false alarms": [noticed for label, noticed in results if label == "no"],
    }


if __name__ == "__main__":
    print_shares(figures("asks-for-the-text-kept-apart"))
