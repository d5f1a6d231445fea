"""A run's report: one page, with JSON, CSV and LaTeX."""

import json
from collections.abc import Sequence

from tutor.evaluation.folder import Folder
from tutor.evaluation.report.runs import by_item, check_comparable, open_runs
from tutor.evaluation.report.statistics import Result
from tutor.evaluation.report.summary import Summary

__all__ = ["as_text", "check_comparable", "write"]


def write(folder: Folder, compare: Sequence[Folder] = ()) -> Result:
    sources = open_runs(folder, compare)
    summary = Summary(sources)
    for item in by_item(sources):
        summary.add(item)
    result = summary.result()
    (folder.path / "report.json").write_text(json.dumps(result, indent=2), encoding="utf-8")
    return result


def as_text(summary: Result, methods: Sequence[str]) -> str:
    return "\n".join(f"{method}: {summary['results'][method]['score']}" for method in methods)
