import asyncio
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from tutor.language import scorer
from tutor.language.rubrics import RUBRICS
from tutor.lib import spreadsheets
from tutor.lib.tables import BadTable
from tutor.llm.client import Client
from tutor.llm.embedded import open_endpoint
from tutor.llm.endpoint import Endpoint
from tutor.management import base
from tutor.management.files import check_writable, read_bytes, write_whole
from tutor.marking.essays import Essays, read_essays
from tutor.marking.output import as_workbook, renamed_columns, scored_table
from tutor.marking.plot import agreement_png, has_plot
from tutor.marking.raters import Essay, Mark, by_model, by_scorer
from tutor.marking.report import report
from tutor.marking.saved import SavedMarks
from tutor.marking.wording import as_text
from tutor.pipeline.terms import MAX_TASK_CHARS, Request

PROGRESS_SECONDS = 2
PLOT, SAVED = ".agreement.png", ".saved.jsonl"  # in place of the suffix of --out
COMPARED = ("human_column", "group_column")
Rated = tuple[list[Mark], tuple[str, ...], str]  # the marks, their traits, and who gave them


class Command(base.Command):
    help = "Score a table of essays. Given human scores too, say how well the two agree."
    reported_at = 0.0

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV or XLSX, with one essay a row.")
        parser.add_argument("--text-column", required=True, metavar="NAME")
        parser.add_argument(
            "--out", required=True, type=Path, metavar="OUT.csv", help="CSV, or XLSX if named so."
        )
        parser.add_argument(
            "--rater",
            choices=["calibrated", "model"],
            default="calibrated",
            help="The calibrated scorer (the default), or the language model with a rubric.",
        )
        task = parser.add_mutually_exclusive_group()
        task.add_argument(
            "--task", default="", metavar="TEXT", help="The task that all the essays answer."
        )
        task.add_argument(
            "--task-column", default="", metavar="NAME", help="The column with each essay's task."
        )
        parser.add_argument(
            "--rubric", choices=list(RUBRICS), help=f"For the model. Default: {Request.rubric}."
        )
        parser.add_argument(
            "--scorer", type=Path, metavar="FILE", help="Weights that `calibrate` made."
        )
        parser.add_argument(
            "--human-column", default="", metavar="NAME", help="People's overall scores."
        )
        parser.add_argument(
            "--group-column", default="", metavar="NAME", help="Report bias for each of its values."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        _check_options(options)
        out, essays = options["out"], _read(options)
        self.notify(essays.notices)
        check_writable(out, options["file"])
        for suffix in (PLOT, SAVED):
            check_writable(out.with_suffix(suffix), options["file"])
        tasks = (
            essays.column(name)
            if (name := options["task_column"])
            else [options["task"]] * len(essays.texts)
        )
        rate = self._by_model if options["rater"] == "model" else self._by_scorer
        marks, traits, rated_by = rate(list(map(Essay, essays.texts, tasks)), options)
        table = scored_table(essays.table, marks, traits, rated_by)
        is_workbook = out.suffix.lower() == ".xlsx"
        write_whole(out, as_workbook(table) if is_workbook else spreadsheets.to_csv(table))

        human, group = (
            essays.index_of(name) if name else None for name in map(options.get, COMPARED)
        )
        figures = report(essays, marks, traits, human, group)
        if (
            figures["not_scored"]
            and figures["scored"] == figures["zeros"]
            and options["rater"] == "model"
        ):
            reason = figures["not_scored"][0]["reason"]
            raise CommandError(f"The model scored no essay. {reason} Each reason is in {out}.")
        renamed = renamed_columns(essays.table.header, traits)
        figures["warnings"] += [
            f"Your column “{old}” is “{new}” in the output." for old, new in renamed.items()
        ]
        plot = out.with_suffix(PLOT) if has_plot(figures) else None
        if plot:
            write_whole(plot, agreement_png(figures["agreement"]))
        files = {"out": str(out), "plot": plot and str(plot)}
        written = f"Wrote {' and '.join(filter(None, files.values()))}."
        text = f"{as_text(figures)}\n\n{written}"
        self.emit({"rater": options["rater"], "rated_by": rated_by} | files | figures, text)

    def _by_scorer(self, essays: list[Essay], options: dict[str, Any]) -> Rated:
        marks: list[Mark] = []
        rater = scorer.load(options["scorer"])
        self._count(0, len(essays))
        for essay in essays:
            marks.append(by_scorer(essay, rater))
            self._count(len(marks), len(essays))
        return marks, rater.traits, f"calibrated {rater.version}"

    def _by_model(self, essays: list[Essay], options: dict[str, Any]) -> Rated:
        rubric = options["rubric"] or Request.rubric
        saved = SavedMarks(options["out"].with_suffix(SAVED))
        self.progress(
            f"Each score is saved in {saved.path}. If this stops, the same command goes on from "
            "there."
        )

        async def rate(endpoint: Endpoint) -> list[Mark]:
            async with Client(endpoint) as model:
                return await by_model(
                    essays, model, rubric, saved, lambda done: self._count(done, len(essays))
                )

        with open_endpoint() as endpoint:
            return asyncio.run(rate(endpoint)), (), f"{endpoint.model}, {rubric} rubric"

    def _count(self, done: int, total: int) -> None:
        if done == total or time.monotonic() - self.reported_at >= PROGRESS_SECONDS:
            self.reported_at = time.monotonic()
            self.progress(f"{done:,} of {total:,} essays")


def _check_options(options: dict[str, Any]) -> None:
    if options["rater"] == "model" and options["scorer"]:
        raise CommandError("--scorer is for --rater calibrated.")
    if options["rater"] == "calibrated" and options["rubric"]:
        raise CommandError(
            "--rubric needs --rater model. The calibrated scorer judges language on its own scale."
        )
    if len(options["task"]) > MAX_TASK_CHARS:
        raise CommandError(
            f"The task has {len(options['task']):,} characters. The limit is {MAX_TASK_CHARS:,}."
        )


def _read(options: dict[str, Any]) -> Essays:
    path = options["file"]
    others = [options[f"{name}_column"] for name in ("task", "human", "group")]
    try:
        return read_essays(read_bytes(path), options["text_column"], list(filter(None, others)))
    except BadTable as error:
        raise CommandError(f"{path}: {error}") from error
