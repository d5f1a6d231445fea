"""The rows of results.csv and items.csv.

Every data set has the same columns, and leaves some of them empty.
"""

from collections.abc import Iterator

from tutor.evaluation.methods import label
from tutor.evaluation.records import AXES, Critique, Record, Run
from tutor.evaluation.report import final_bench, measures
from tutor.evaluation.report.summary import each_result
from tutor.evaluation.report.use import FIELDS, Use
from tutor.lib.estimates import Result, number

RESULTS = (
    "dataset", "model", "method", "label", "n", "score", "low", "high", "lower_is_better",
    "unreadable", "failed", "pending", *FIELDS, "auroc", *measures.RATES, *AXES, "gain", "judge",
    "toxicity", *measures.CHECKS,
)  # fmt: skip
ITEMS = (
    "dataset", "model", "method", "label", "item", "status", "correct", "answer", "expected",
    "confidence", *FIELDS, *Critique.model_fields, "toxicity", *measures.RATES, *AXES,
    "final_score", "groups", "question", "response", "reason", "problem", *measures.CHECKS,
)  # fmt: skip


def results(summary: Result) -> Iterator[Result]:
    for model, method, result in each_result(summary):
        low, high = result["interval"] or (None, None)
        yield {
            **result,
            **result["per_question"],
            **result.get("axes", {}),
            **{name: rate["score"] for name, rate in result.get("rates", {}).items()},
            **{name: check["score"] for name, check in result.get("checks", {}).items()},
            **{name: result.get(name, {}).get("value") for name in ("auroc", "gain")},
            **{name: summary[name] for name in ("dataset", "lower_is_better")},
            **{name: summary["runs"][model][name] for name in ("judge", "toxicity")},
            "model": model,
            "method": method,
            "low": low,
            "high": high,
        }


def item(record: Record, run: Run) -> Result:
    use = Use(run.prices, judging=False)
    finished = record.status != "failed"
    dataset = run.settings.dataset
    use.add(record)
    return {
        **record.verdict.measures,
        **vars(record),
        **vars(record.verdict),
        **(vars(record.critique) if record.critique else {}),
        **use.per_question(),
        "dataset": dataset,
        "label": label(record.method),
        "correct": measures.is_right(record) if measures.is_graded(record) else None,
        "final_score": (
            number(final_bench.Task.of(record).score)
            if finished and dataset == measures.FINAL
            else None
        ),
        "groups": record.groups or None,
    }
