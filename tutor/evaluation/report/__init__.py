"""A run's report: one page, with JSON, CSV and LaTeX."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from tutor.evaluation.folder import Folder
from tutor.evaluation.report import page, rows
from tutor.evaluation.report.runs import by_item, check_comparable, open_runs
from tutor.evaluation.report.summary import Summary, finished
from tutor.evaluation.report.texts import as_latex, as_text
from tutor.lib.atomic import replacing
from tutor.lib.estimates import Result
from tutor.lib.spreadsheets import csv_writer

__all__ = ["FILES", "as_text", "check_comparable", "finished", "write"]

FILES = ("report.html", "report.json", "results.csv", "items.csv", "tables.tex")


def write(folder: Folder, compare: Sequence[Folder] = ()) -> Result:
    """Writes FILES into the folder, and returns what report.json holds."""
    sources = open_runs(folder, compare)
    summary = Summary(sources)
    with ExitStack() as stack:
        files = {name: stack.enter_context(_whole(folder.path / name)) for name in FILES}
        # The items end the page, but come first here, so that the records are gone through only
        # once.
        items = stack.enter_context(
            TemporaryFile("w+", encoding="utf-8", errors="replace", newline="", dir=folder.path)
        )
        add_item = csv_writer(files["items.csv"], rows.ITEMS)
        for records in by_item(sources):
            summary.add(records)
            items.write(
                page.item(records, summary.settings.dataset, several_models=len(summary.runs) > 1)
            )
            for record in records:
                add_item(rows.item(record, summary.runs[record.model][1]))

        result = summary.result()
        json.dump(result, files["report.json"], ensure_ascii=False, indent=2, allow_nan=False)
        add_result = csv_writer(files["results.csv"], rows.RESULTS)
        for row in rows.results(result):
            add_result(row)
        sections = page.sections(result)
        files["tables.tex"].write(as_latex(result, sections))
        page.write(files["report.html"], result, sections, sources, items)
    return result


@contextmanager
def _whole(path: Path) -> Iterator[IO[str]]:
    with (
        replacing(path) as part,
        part.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file
