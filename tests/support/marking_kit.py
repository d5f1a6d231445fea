"""A scorer whose scores a test can choose, and tables of essays."""

import csv
import io
import re
from types import SimpleNamespace

from tutor.language import scorer
from tutor.language.scorer.terms import Estimate, LanguageProfile


class StandIn:
    """A text gets the first number in it, or else 3."""

    traits = ("cohesion", "grammar")
    version = "stand-in"
    about = SimpleNamespace(lowest=1.0, highest=5.0)

    def __init__(self):
        self.seen = []

    def score(self, text, task=""):
        self.seen.append((text, task))
        if "crash" in text:
            raise RuntimeError("told to")
        value = (
            float(found[0])
            if (found := re.search(r"\d(\.\d+)?", text))
            else 3.0 * bool(text.strip())
        )
        margin = 0.5 if value else 0
        estimate = Estimate(value=value, low=value - margin, high=value + margin)
        return LanguageProfile(
            score=estimate,
            traits=dict.fromkeys(self.traits, estimate),
            lowest=1,
            highest=5,
            scorer=self.version,
            zero_reason="" if value else "The text is blank.",
            too_short="brief" in text,
            cautions=["This text is too short."] if "brief" in text else [],
        )


def use_stand_in(monkeypatch):
    rater = StandIn()
    monkeypatch.setattr(scorer, "load", lambda path=None: rater)
    return rater


def as_csv(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(rows):
    from openpyxl import Workbook

    book, data = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


CLASS = [
    ["id", "essay", "teacher", "language"],
    [
        "007",
        'Worth 3.25. She said, "it’s late";\n\nso the café closed, and we all went home.',
        "3.5",
        "Spanish",
    ],
    ["008", "Worth 2.1. We walk to school, and we like it.", "2", "spanish"],
    ["009", "", "", "Korean"],
    ["010", "Worth 4.4. Buses are slow, but they are cheap.", "4", "Korean"],
]
TITLE = [["Class 5B, autumn"], ["Teacher:", "Ms Lee"], []]
SAVED_AS = {
    "semicolons": lambda: as_csv(
        [[cell.replace("3.5", "3,5") for cell in row] for row in CLASS], ";", "cp1252"
    ),
    "tabs": lambda: as_csv(CLASS, "\t", "utf-16"),
    "pasted": lambda: as_csv(CLASS).replace(b" ", "\xa0".encode()),
    "title": lambda: as_csv(TITLE + CLASS + [[], ["", "", "", ""]]),
    "workbook": lambda: as_xlsx(TITLE + CLASS),
}
