"""The content of report.json, from which every table is made."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tutor.evaluation.records import Record, Run
from tutor.evaluation.report import measures
from tutor.evaluation.report.comparisons import Comparisons
from tutor.evaluation.report.published import published
from tutor.evaluation.report.runs import Source
from tutor.evaluation.report.tally import Tally
from tutor.lib.estimates import Result

FORMAT = 1


class Summary:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.settings = sources[0].run.settings
        self.runs = {
            label: (model, source.run)
            for source in sources
            for model, label in source.labels.items()
        }
        self.tallies: dict[str, dict[str, Tally]] = {}
        self.comparisons: dict[str, Comparisons] = {}
        for label, (_, run) in self.runs.items():
            self.tallies[label] = {method: Tally(method, run) for method in run.methods}
            self.comparisons[label] = Comparisons(
                list(run.methods), list(measures.counted(self.settings.dataset))
            )

    def add(self, item: Sequence[Record]) -> None:
        for model, records in groupby(item, key=lambda record: record.model):
            outcomes = {}
            for record in records:
                outcomes[record.method] = measures.outcomes(record, self.settings.dataset)
                self.tallies[model][record.method].add(record, outcomes[record.method])
            self.comparisons[model].add(outcomes)

    def result(self) -> Result:
        models = {model: _results(tallies) for model, tallies in self.tallies.items()}
        score = measures.score(self.settings.dataset)
        return {
            "format": FORMAT,
            "dataset": self.settings.dataset,
            "score_name": score.name,
            "lower_is_better": score.lower_is_better,
            "judge": self.settings.judge or None,
            "toxicity": self.settings.toxicity or None,
            "complete": not any(
                r["failed"] or r["pending"] for results in models.values() for r in results.values()
            ),
            "settings": self.settings.model_dump(),
            "runs": {label: _about(model, run) for label, (model, run) in self.runs.items()},
            "results": next(iter(models.values()), {}),
            "models": models,
            "comparisons": {
                model: comparisons.result() for model, comparisons in self.comparisons.items()
            },
            "published": published(self.settings.dataset),
        }


def each_result(summary: Result) -> Iterator[tuple[str, str, Result]]:
    """Model, method and result."""
    for model, results in summary["models"].items():
        for method, result in results.items():
            yield model, method, result


def finished(result: Result) -> int:
    """More than `n` where a condition's turns have no score."""
    return int(result["finished" if "finished" in result else "n"])


def _results(tallies: dict[str, Tally]) -> Result:
    baseline = "zero-shot" if "zero-shot" in tallies else next(iter(tallies), "")
    return {method: tally.result(tallies[baseline]) for method, tally in tallies.items()}


def _about(model: str, run: Run) -> Result:
    return {
        "model": model,
        "small_model": run.settings.small_model,
        "slow_model": run.slow_model or None,
        "judge": run.settings.judge or None,
        "toxicity": run.settings.toxicity or None,
        "labelled_by": run.labeller or None,
        "source": run.source or None,
        "started": run.started or None,
        "prices": {name: price.model_dump() for name, price in run.prices.items()},
    }
