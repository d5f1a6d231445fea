"""Which questions count toward which aspect."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

GROUPING = ["question", "aspect", "sub_dimension"]


@dataclass(frozen=True)
class Questionnaire:
    aspects: dict[str, list[str]]
    sub_dimensions: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, answers: "pd.DataFrame") -> "Questionnaire":
        """An exported table names each question's aspect, since a study can change them.

        Any other is the paper's.
        """
        if not _names_aspects(answers):
            return PAPER
        # The paper's aspects keep its order, and a study's own follow.
        questionnaire = cls({key: [] for key in PAPER.aspects if (answers["aspect"] == key).any()})
        for question, aspect, sub_dimension in sorted(
            _groupings(answers).drop_duplicates().to_numpy(), key=_natural
        ):
            if aspect and question not in questionnaire.aspects.setdefault(aspect, []):
                questionnaire.aspects[aspect].append(question)
            if aspect and sub_dimension:
                questionnaire.sub_dimensions.setdefault(aspect, {}).setdefault(
                    sub_dimension, []
                ).append(question)
        return questionnaire

    def scored(self, answers: "pd.DataFrame") -> "pd.DataFrame":
        """The answers that count, each with the `aspect` and `sub_dimension` that it counts toward.

        A row's own come first: a study's versions can group one question differently.
        """
        import pandas as pd

        if _names_aspects(answers):
            rows = answers.assign(**_groupings(answers))
            asked = [(id, key) for key, ids in self.aspects.items() for id in ids]
            return rows[pd.MultiIndex.from_frame(rows[["question", "aspect"]]).isin(asked)]
        groupings = [
            (
                id,
                key,
                next(
                    (name for name, its in self.sub_dimensions.get(key, {}).items() if id in its),
                    "",
                ),
            )
            for key, ids in self.aspects.items()
            for id in ids
        ]
        rows = answers.reindex(columns=answers.columns.difference(GROUPING, sort=False))
        return rows.assign(question=_groupings(answers)["question"]).merge(
            pd.DataFrame(groupings, columns=GROUPING)
        )


def _names_aspects(answers: "pd.DataFrame") -> bool:
    return bool(_groupings(answers)["aspect"].any())


def _groupings(answers: "pd.DataFrame") -> "pd.DataFrame":
    return answers.reindex(columns=GROUPING).astype(object).fillna("")


def _natural(row: Sequence[str]) -> tuple[int | str, ...]:
    return len(row[0]), *row  # Q9 before Q10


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
