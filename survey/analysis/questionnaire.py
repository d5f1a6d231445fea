"""Which questions count toward which aspect."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Questionnaire:
    aspects: dict[str, list[str]]
    sub_dimensions: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, answers: "pd.DataFrame") -> "Questionnaire":
        """An exported table names each question's aspect, since a study can change them. Any other is the paper's."""
        if "aspect" not in answers or not answers["aspect"].fillna("").any():
            return PAPER
        # The paper's aspects keep its order, and a study's own follow.
        found = cls({key: [] for key in PAPER.aspects if (answers["aspect"] == key).any()})
        questions = (
            answers.reindex(columns=["question", "aspect", "sub_dimension"], fill_value="").fillna("").drop_duplicates()
        )
        for question, aspect, sub_dimension in sorted(questions.itertuples(index=False), key=_natural):
            if aspect:
                found.aspects.setdefault(aspect, []).append(question)
            if aspect and sub_dimension:
                found.sub_dimensions.setdefault(aspect, {}).setdefault(sub_dimension, []).append(question)
        return found


def _natural(row: tuple[str, ...]) -> tuple[int, str]:
    return len(row[0]), row[0]  # Q9 before Q10


def _ids(*numbers: int) -> list[str]:
    return [f"Q{number}" for number in numbers]


# The aspects are the paper's. Which question goes to which sub-dimension is ours.
PAPER = Questionnaire(
    aspects={
        "critical_thinking": _ids(3, 4, 9, 14, 16, 19),
        "instructiveness": _ids(6, 10, 12, 24, 27),
        "interactiveness": _ids(11, 17, 18, 22),
        "intelligence": _ids(5, 7, 8, 13, 15, 20, 21, 25),
    },
    sub_dimensions={
        "interactiveness": {
            "Learning & Adaptation": _ids(11, 22),
            "Strategic Engagement": _ids(17),
            "Communication Style": _ids(18),
        },
        "intelligence": {
            "Analytical Processing": _ids(5, 13, 20),
            "Prompt Handling": _ids(7, 15, 25),
            "Knowledge Integration": _ids(8, 21),
        },
    },
)
