"""Which criteria of a rubric are the weakest."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from django.db.models import QuerySet

from tutor.classes.glance.examples import wall_key
from tutor.classes.glance.texts import MOST_TEXTS
from tutor.classes.marking.access import beyond_the_text
from tutor.language.rubric_table import Level, RubricCriterion
from tutor.models import Conversation, Mark, TutorReading
from tutor.models.rubric import rubric_tables

Scores = dict[str, float]  # by criterion
ByWork = dict[int, tuple[str, Scores]]  # each with its rubric's key


@dataclass(frozen=True)
class Standing:
    """On one criterion."""

    criterion: RubricCriterion
    given: list[float]  # by a teacher
    proposed: list[float]  # by the tutor, where no teacher has set a level

    @property
    def scores(self) -> list[float]:
        return [*self.given, *self.proposed]

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def share(self) -> float:
        return self.mean / self.criterion.top

    @property
    def counts(self) -> list[tuple[Level, int]]:
        """Of texts at each level that any has, from the lowest."""
        at_level = Counter(self.criterion.level_at(score) for score in self.scores)
        return [
            (level, at_level[level]) for level in self.criterion.levels[::-1] if at_level[level]
        ]

    @property
    def key(self) -> str:
        return wall_key(self.criterion.name, self.criterion.levels[0].descriptor)


class OnRubric(NamedTuple):
    name: str
    criteria: list[Standing]  # the weakest first


def weakest_in(conversations: QuerySet[Conversation]) -> list[OnRubric]:
    """By the teacher's levels, returned or not, and else by the tutor's proposals."""
    ids = list(conversations.order_by("-updated_at").values_list("id", flat=True)[:MOST_TEXTS])
    given = _given(Mark.objects.filter(submission__work__conversation__in=ids))
    readings = TutorReading.objects.filter(submission__work__conversation__in=ids)
    return _by_rubric(given, _proposed(readings))


def weakest_as_returned(conversations: QuerySet[Conversation]) -> list[OnRubric]:
    returned = Mark.objects.returned().filter(submission__work__conversation__in=conversations)
    return _by_rubric(_given(returned), {})


def _given(marks: QuerySet[Mark]) -> ByWork:
    """The latest of each pupil's marks that has a level."""
    rows = marks.order_by("submission__number").values_list("submission__work", "rubric", "levels")
    return {work_id: (rubric, levels) for work_id, rubric, levels in rows if levels}


def _proposed(readings: QuerySet[TutorReading]) -> ByWork:
    work = "submission__work"
    texts = ("submission__text", f"{work}__given_text", f"{work}__conversation__draft")
    readings = readings.select_related(f"{work}__conversation").defer("notes", *texts)
    return {
        reading.submission.work_id: (
            reading.rubric,
            {name: proposal["score"] for name, proposal in reading.proposals.items()},
        )
        for reading in readings.order_by("submission__number")
        if reading.proposals and "tutor" in beyond_the_text(reading.submission.work)
    }


def _by_rubric(given: ByWork, proposed: ByWork) -> list[OnRubric]:
    by_teacher, by_tutor = defaultdict(list), defaultdict(list)
    for rubric, scores in given.values():
        for name, score in scores.items():
            by_teacher[rubric, name].append(score)
    for work_id, (rubric, scores) in proposed.items():
        _, already_set = given.get(work_id, (rubric, {}))
        for name in scores.keys() - already_set.keys():
            by_tutor[rubric, name].append(scores[name])

    on_rubrics = []
    for key, table in rubric_tables(rubric for rubric, _ in [*by_teacher, *by_tutor]).items():
        standings = [
            Standing(criterion, by_teacher[key, criterion.name], by_tutor[key, criterion.name])
            for criterion in table.criteria
        ]
        scored = [standing for standing in standings if standing.scores]
        on_rubrics.append(OnRubric(table.name, sorted(scored, key=lambda each: each.share)))
    return sorted(on_rubrics, key=lambda each: each.name)
