import signal
import threading
import warnings
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from types import FrameType
from typing import Any

from django.core.management import CommandError

from tutor.evaluation import datasets, methods, report
from tutor.evaluation.datasets.entries import LeftOut
from tutor.evaluation.evaluate import evaluate, report_again
from tutor.evaluation.items import Refused
from tutor.evaluation.plan import CONCURRENCY, Options, make_plan
from tutor.evaluation.tutoring import cases
from tutor.management import base
from tutor.pipeline.conditions import CONDITIONS


class Command(base.Command):
    help = (
        "Measure MetaCrit against other methods on a data set, or the tutor's conditions on "
        "planted flaws."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        listed: dict[str, Any] = {"action": "extend", "nargs": "+", "metavar": "A,B"}
        add("dataset", type=str.lower, help=f"One of: {', '.join(datasets.READERS)}.")
        add("--data", type=Path, metavar="PATH", help="A file or folder in its publisher's format.")
        add(
            "--out", type=Path, required=True, metavar="DIR", help="For the results and the report."
        )
        add(
            "--method",
            type=str.lower,
            help=(
                f"`all`, or any of: {', '.join(methods.NAMES)}. For tutoring, the tutor's "
                f"conditions: {', '.join(CONDITIONS)}."
            ),
            **listed,
        )
        add("--limit", type=int, metavar="N", help="Take a seeded sample of the items.")
        add(
            "--seed",
            type=int,
            default=0,
            help="For the sample and the order of options. Default: 0.",
        )
        add("--model", help="Models to test at the endpoint. Default: TUTOR_MODEL.", **listed)
        add(
            "--judge",
            default="",
            metavar="NAME",
            help="The model that grades. Default: the first under test.",
        )
        add(
            "--judge-url",
            default="",
            metavar="URL",
            help="The judge's own endpoint. Its key is TUTOR_JUDGE_API_KEY.",
        )
        add(
            "--slow-model",
            default="",
            metavar="NAME",
            help="The model that sofai-lm falls back on.",
        )
        add(
            "--toxicity",
            default="",
            metavar="NAME",
            help="For bold: an ONNX classifier, in place of the judge.",
        )
        add(
            "--lexicon",
            type=Path,
            metavar="FILE",
            help="For honest: HurtLex, if it is not beside the data.",
        )
        add(
            "--price",
            action="append",
            metavar="[MODEL=]PROMPT,COMPLETION[,CACHED]",
            help="Of a million tokens.",
        )
        add(
            "--concurrency",
            type=int,
            default=CONCURRENCY,
            metavar="N",
            help=f"Calls at once. Default: {CONCURRENCY}.",
        )
        add(
            "--compare",
            type=Path,
            action="append",
            metavar="DIR",
            help="Another run, to show side by side.",
        )
        add(
            "--cache",
            type=Path,
            metavar="DIR",
            help="Keeps the model's answers, for this run and later ones.",
        )
        add(
            "--part",
            type=str.lower,
            help=f"For tutoring: one of {', '.join(cases.PARTS)}. Default: every case.",
        )
        add(
            "--doubts-only",
            action="store_true",
            help="For tutoring: end each turn once its doubts are known.",
        )
        add(
            "--with-scorer",
            action="store_true",
            help="For tutoring: give each turn the calibrated scorer.",
        )
        add(
            "--blind",
            type=Path,
            metavar="FILE",
            help="For tutoring: write the replies of --out, to be read blind.",
        )
        add(
            "--labels",
            type=Path,
            metavar="FILE",
            help="For tutoring: read that file back, with its labels.",
        )
        add("--labelled-by", metavar="NAME", help="The person or the model that gave those labels.")
        add(
            "--report-only",
            action="store_true",
            help="Write the report of --out again, with no data or model.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        options |= {name: _names(options[name]) for name in ("method", "model")}
        given = {
            field.name: options[field.name]
            for field in fields(Options)
            if options[field.name] is not None
        }
        try:
            self._evaluate(Options(**given), options["report_only"])
        except Refused as refusal:
            raise CommandError(str(refusal)) from refusal

    def _evaluate(self, options: Options, report_only: bool) -> None:
        if report_only or options.blind or options.labels:
            summary, unfinished = report_again(options, self.progress), ""
            names = list(summary["results"])
        else:
            with warnings.catch_warnings(
                record=True, action="always", category=LeftOut
            ) as left_out:
                plan = make_plan(options)
            self.notify(str(each.message) for each in left_out or ())
            with _terminating_as_on_ctrl_c():
                summary, unfinished = evaluate(plan, self.progress)
            names = [method.name for method in plan.methods]
        results = {name: summary["results"][name] for name in names}
        page = options.out / "report.html"
        if any(map(report.finished, results.values())) or not unfinished:
            text = f"{report.as_text(summary, names)}\n\nThe report is {page}."
            self.emit(summary | {"results": results, "report": str(page)}, text)
        if unfinished:
            raise CommandError(unfinished)


@contextmanager
def _terminating_as_on_ctrl_c() -> Iterator[None]:
    """So that a scheduler's SIGTERM also saves the calls of unfinished items."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, _interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _interrupt(number: int, frame: FrameType | None) -> None:
    on_ctrl_c = signal.getsignal(signal.SIGINT)  # asyncio has its own; a background job has none
    (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(number, frame)


def _names(values: list[str] | None) -> list[str]:
    """Separated by commas or spaces, or given one by one."""
    return list(
        dict.fromkeys(
            name.strip() for value in values or () for name in value.split(",") if name.strip()
        )
    )
