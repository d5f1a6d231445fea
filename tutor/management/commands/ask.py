import asyncio
import time
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from tutor.documents.refusals import Opened
from tutor.language import scorer
from tutor.language.rubric_table import RubricTable
from tutor.language.rubrics import RUBRICS
from tutor.language.scorer.process import ScorerProcess
from tutor.language.scorer.terms import LanguageProfile
from tutor.llm.client import Client
from tutor.llm.embedded import open_endpoint
from tutor.llm.endpoint import Endpoint
from tutor.management import base
from tutor.management.files import read_draft, read_rubric
from tutor.management.scoring import OneProfile, in_words
from tutor.pipeline import step_kinds, terms
from tutor.pipeline.conditions import CONDITIONS
from tutor.pipeline.criteria import without_levels
from tutor.pipeline.journal import Journal, Step
from tutor.pipeline.prompts import shipped
from tutor.pipeline.run import make_profile, run_turn, warm_up


class Notebook(Journal):
    """Keeps a turn's steps in memory."""

    def __init__(self, command: base.Command) -> None:
        self.command = command
        self.steps: list[Step] = []
        self.score: terms.Assessment | terms.NoScore | None = None
        self.began = time.monotonic()
        self.first_word_ms: int | None = None

    async def step_ended(self, step: Step) -> None:
        self.steps.append(step)
        state = "cancelled" if step.cancelled else f"failed: {step.error}" if step.error else "done"
        self.command.progress(f"{step.ended_ms / 1000:6.1f} s  {step.name} {state}")

    async def score_ready(self, score: terms.Assessment | terms.NoScore) -> None:
        self.score = score
        if isinstance(score, terms.NoScore):
            self.command.progress(score.reason)
        else:
            self.command.progress(f"Score: {score.score} of {score.out_of}")

    async def reply_so_far(self, text: str) -> None:
        if self.first_word_ms is None and self.has_first_word(text):
            self.first_word_ms = round((time.monotonic() - self.began) * 1000)


class Command(base.Command):
    help = "Run one turn of the tutor, and show the reply and its steps. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("message")
        parser.add_argument("--condition", choices=list(CONDITIONS), default="metacrit")
        parser.add_argument(
            "--draft",
            type=Path,
            metavar="FILE",
            help="The learner's draft: .txt, .docx, .odt, .rtf or .pdf.",
        )
        parser.add_argument("--task", default="", help="The task that the draft answers.")
        parser.add_argument(
            "--rubric",
            default=terms.Request.rubric,
            metavar="NAME_OR_FILE",
            help=(
                f"One of {', '.join(RUBRICS)}, or a table in a CSV, XLSX or Word file, with a row "
                "for each criterion and a column for each score."
            ),
        )
        parser.add_argument(
            "--introduction", default="", help="The learner's introduction, to make a profile from."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        options["draft"], left_out = (
            read_draft(options["draft"]) if options["draft"] else Opened("")
        )
        _check(options)
        options["table"] = self._table(options["rubric"], options["condition"])
        with open_endpoint() as endpoint, ScorerProcess(waited_for=endpoint.small) as process:
            language = OneProfile(process, self.progress, needed=endpoint.small)
            result = asyncio.run(self._run(endpoint, language, options))
        if left_out:
            result["notices"].append(left_out)
        score = _score_in_words(result["assessment"]) if result["assessment"] else []
        if result["language_profile"]:
            score.append(in_words(LanguageProfile.model_validate(result["language_profile"])))
        doubts = [f"“{each['quote']}”\n{each['problem']}" for each in result["concerns"]]
        self.emit(result, "\n\n".join([result["reply"], *doubts, *score, *result["notices"]]))

    def _table(self, name: str, condition: str) -> RubricTable | None:
        if name in RUBRICS:
            return None
        if not Path(name).exists():
            raise CommandError(
                f"There is no file {name}, and no built-in rubric of that name. The built-in ones "
                f"are: {', '.join(RUBRICS)}."
            )
        if step_kinds.ASSESS not in CONDITIONS[condition].steps:
            raise CommandError(
                f"The condition {condition} gives no score, so it cannot use a rubric file. Choose "
                "another --condition, or leave out --rubric."
            )
        reading = read_rubric(Path(name))
        self.notify(reading.notices)
        return reading.table

    async def _run(
        self, endpoint: Endpoint, language: OneProfile, options: dict[str, Any]
    ) -> dict[str, Any]:
        warm_up()  # as on a running site. Otherwise it would load between two rounds of calls
        if options["draft"].strip() and options["condition"] != "zero-shot":
            await language.warm_up()  # so that the reply can use it
        async with Client(endpoint) as model:
            before, profile = Notebook(self), terms.Profile()
            if options["introduction"].strip():
                profile = await make_profile(options["introduction"], model, before)
            names = ("message", "condition", "draft", "task", "rubric", "table")
            given = {name: options[name] for name in names}
            request = terms.Request(
                **given, profile=profile, help_contacts=settings.TUTOR_HELP_CONTACTS
            )
            notebook = Notebook(self)
            outcome = await run_turn(
                request,
                model,
                notebook,
                scoring=terms.Scoring(language.ask_for) if scorer.is_on() else None,
                proofreader=terms.Proofreader(language.proofread),
            )
        first_word_ms = notebook.first_word_ms or round((time.monotonic() - notebook.began) * 1000)
        if outcome.assessment:
            outcome.assessment.language = await language.result()
        data = outcome.model_dump(mode="json")
        return {
            "condition": request.condition,
            **data,
            "score": outcome.assessment.score if outcome.assessment else None,
            "criteria": [
                each.model_dump(include={"name", "score", "reason"})
                for each in _criteria(notebook.score, request.table)
            ],
            "concerns": [
                {"quote": each.quote, "problem": each.problem} for each in outcome.concerns
            ],
            "argument_map": data["assessment"]["argument_map"] if outcome.assessment else None,
            "language_profile": data["assessment"]["language"] if outcome.assessment else None,
            "first_word_ms": first_word_ms,
            "model": endpoint.model,
            "prompt_version": shipped().version,
            "steps": [
                asdict(step)
                for step in before.steps + sorted(notebook.steps, key=lambda step: step.started_ms)
            ],
        }


def _criteria(
    score: terms.Assessment | terms.NoScore | None, table: RubricTable | None
) -> list[terms.Criterion]:
    if isinstance(score, terms.Assessment):
        return score.criteria
    return without_levels(table, score.reason) if score and table else []


def _score_in_words(data: dict[str, Any]) -> list[str]:
    assessment = terms.Assessment.model_validate(data)
    lines = [
        f"Estimated score: {assessment.score} of {assessment.out_of}",
        " ".join(assessment.reasons) if assessment.rater == "scorer" else "",
        "\n".join(assessment.levels_in_words),
    ]
    return list(filter(None, lines))


def _check(options: dict[str, Any]) -> None:
    if not options["message"].strip():
        raise CommandError("The message is empty.")
    limits = {
        "message": terms.MAX_MESSAGE_CHARS,
        "task": terms.MAX_TASK_CHARS,
        "introduction": terms.MAX_INTRODUCTION_CHARS,
    }
    for name, limit in limits.items():
        if len(options[name]) > limit:
            raise CommandError(
                f"The {name} has {len(options[name]):,} characters. The limit is {limit:,}."
            )
