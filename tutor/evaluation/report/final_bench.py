"""FINAL Bench's score and axes, and a method's gain over the single call."""

from collections.abc import Sequence
from typing import NamedTuple

from tutor.evaluation.records import AXES, GRADES, Record
from tutor.evaluation.report.statistics import NO_PAIRS, NOTHING
from tutor.lib.estimates import Result, number, undefined


class Task(NamedTuple):
    weight: float
    axes: tuple[float, ...]  # in the order of AXES

    @classmethod
    def of(cls, record: Record) -> "Task":
        measures = record.verdict.measures if record.status == "scored" else {}
        return cls(
            GRADES.get(record.groups.get("grade", ""), 1.0),
            tuple(measures.get(axis, 0) for axis in AXES),
        )

    @property
    def score(self) -> float:
        return 100 * sum(
            weight * axis for weight, axis in zip(AXES.values(), self.axes, strict=True)
        )

    def minus(self, other: "Task") -> "Task":
        return Task(
            self.weight,
            tuple(ours - theirs for ours, theirs in zip(self.axes, other.axes, strict=True)),
        )


Pair = tuple[Task, Task]  # the method's and the baseline's


def score(tasks: Sequence[Task], seed: int) -> Result:
    mean = _mean(tasks, seed) if tasks else undefined(NOTHING)
    return {"n": len(tasks), "score": mean.pop("value"), **mean}


def axes(tasks: Sequence[Task]) -> Result:
    if not tasks:
        return {"axes": dict.fromkeys(AXES), "gap": None}
    means = _axes(tasks)
    return {"axes": means, "gap": number(means["metacognitive_accuracy"] - means["error_recovery"])}


def gain(pairs: Sequence[Pair], seed: int) -> Result:
    return {"n": len(pairs), **(_mean(_changes(pairs), seed) if pairs else undefined(NO_PAIRS))}


def gain_in_full(pairs: Sequence[Pair], seed: int) -> Result:
    from tutor.evaluation.report.bootstrap import correlation

    result, changes = gain(pairs, seed), _changes(pairs)
    if total := result["value"]:
        result["shares"] = {
            axis: number(100 * 100 * AXES[axis] * mean / total)
            for axis, mean in _axes(changes).items()
        }
    else:
        result |= {"shares": dict.fromkeys(AXES), "shares_reason": "There is no gain to share out."}
    before, gains = [baseline.score for _, baseline in pairs], [change.score for change in changes]
    return result | {"correlation": correlation(before, gains, seed, ranked=False)}


def _changes(pairs: Sequence[Pair]) -> list[Task]:
    return [task.minus(baseline) for task, baseline in pairs]


def _mean(tasks: Sequence[Task], seed: int) -> Result:
    from tutor.evaluation.report.bootstrap import weighted_mean

    return weighted_mean([task.score for task in tasks], [task.weight for task in tasks], seed)


def _axes(tasks: Sequence[Task]) -> Result:
    total = sum(task.weight for task in tasks)
    return {
        axis: number(sum(task.weight * task.axes[k] for task in tasks) / total)
        for k, axis in enumerate(AXES)
    }
