"""One method's results on one model.

It keeps counts and a few numbers of each record, and none of its text.
"""

from collections import Counter, defaultdict

from tutor.evaluation.methods import label
from tutor.evaluation.records import Record, Run
from tutor.evaluation.report import final_bench, measures
from tutor.evaluation.report.critique import Critiques
from tutor.evaluation.report.statistics import auroc, share
from tutor.evaluation.report.use import Use
from tutor.lib.estimates import Result

Group = tuple[str, str] | None  # such as ("subject", "formal logic"). None is the whole sample
MAIN_GROUPS = ("context", "flaw", "part", "grade")  # of BBQ, the tutoring cases and FINAL Bench


class Tally:
    def __init__(self, method: str, run: Run) -> None:
        self.method, self.settings, self.dataset = method, run.settings, run.settings.dataset
        self.statuses: Counter[str] = Counter()
        # By measure and outcome.
        self.counts: dict[Group, Counter[tuple[str, bool]]] = defaultdict(Counter)
        # By whether it was right.
        self.confidences: dict[bool, Counter[float]] = {True: Counter(), False: Counter()}
        self.tasks: dict[Group, dict[str, final_bench.Task]] = defaultdict(dict)  # by item
        self.use, self.judging = Use(run.prices, judging=False), Use(run.prices, judging=True)
        self.critiques = Critiques()

    def add(self, record: Record, outcomes: dict[str, bool]) -> None:
        self.statuses[record.status] += 1
        if record.status == "failed":
            return
        right = measures.is_right(record)
        task = final_bench.Task.of(record) if self.dataset == measures.FINAL else None
        for group in (None, *record.groups.items()):
            self.counts[group].update((outcomes | measures.checks(record)).items())
            if task:
                self.tasks[group][record.item] = task
        self.use.add(record)
        self.judging.add(record)
        if record.confidence is not None:
            self.confidences[right][record.confidence] += 1
        if record.critique:
            self.critiques.add(
                record.critique, right=right, hit=outcomes[measures.main(self.dataset)]
            )

    def result(self, baseline: "Tally") -> Result:
        result: Result = {
            "label": label(self.method),
            **self._scores(None),
            "unreadable": self.statuses["unreadable"],
            "failed": self.statuses["failed"],
            "pending": max(0, self.settings.items - self.statuses.total()),
            "per_question": self.use.per_question(),
            "judge_per_question": self.judging.per_question(),
        }
        if self.dataset == measures.TUTORING:
            result["finished"] = self.statuses["scored"] + self.statuses["unreadable"]
        if self.dataset == measures.FINAL:
            result |= final_bench.axes(list(self.tasks[None].values()))
            if baseline is not self:
                gain = final_bench.gain_in_full(self._pairs(baseline, None), self.settings.seed)
                result["gain"] = {"baseline": baseline.method, **gain}
        if any(self.confidences.values()):
            result["auroc"] = auroc(self.confidences[True], self.confidences[False])
        if self.critiques.flagged:
            result["critique"] = self.critiques.result(self.settings.seed)
        return result | {"breakdowns": self._breakdowns(baseline)}

    def _breakdowns(self, baseline: "Tally") -> Result:
        by_group: Result = {}
        for group in sorted(
            filter(None, self.counts), key=lambda group: (group[0] not in MAIN_GROUPS, group)
        ):
            cell = by_group.setdefault(group[0], {})[group[1]] = self._scores(group)
            if self.dataset == measures.FINAL and baseline is not self:
                cell["gain"] = final_bench.gain(self._pairs(baseline, group), self.settings.seed)
        return by_group

    def _scores(self, group: Group) -> Result:
        if self.dataset == measures.FINAL:
            return final_bench.score(list(self.tasks[group].values()), self.settings.seed)
        counts = self.counts[group]

        def share_of(name: str) -> Result:
            return share(counts[name, True], counts[name, True] + counts[name, False])

        if self.dataset != measures.TUTORING:
            return share_of("score")
        rates = {name: share_of(name) for name in measures.RATES}
        checks = {name: {"count": counts[name, True], **share_of(name)} for name in measures.CHECKS}
        return share_of("score") | {"rates": rates, "checks": checks}

    def _pairs(self, baseline: "Tally", group: Group) -> list[final_bench.Pair]:
        theirs = baseline.tasks[None]
        return [(task, theirs[item]) for item, task in self.tasks[group].items() if item in theirs]
