"""The two jobs behind the page that scores essays: reading the upload, and scoring it."""

import json
import time
from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from tutor import jobs
from tutor.jobs.kinds import Replaced
from tutor.lib import spreadsheets
from tutor.lib.sheets import TooManyRows
from tutor.lib.tables import BadTable, Row, Table
from tutor.models import Job

if TYPE_CHECKING:
    from tutor.language.scorer.scoring import Scorer
    from tutor.marking.essays import Essays
    from tutor.marking.raters import Essay, Mark

MOST_ESSAYS, MOST_COLUMNS = 10_000, 2_000
SAVE_SECONDS = 30  # how often the marks are saved, and a waiting job gets its turn
WAITING = timedelta(seconds=5)  # a job that has been queued for so long has found no place
EXCERPT_CHARS = 80
SPLIT_IT = "Split it, or use the command “metacrit-tutor assess”."


def may_score(user: User) -> bool:
    """Who has the page."""
    return user.may_teach


def _read(work: jobs.Work) -> jobs.Files:
    from tutor.marking.unnamed import likely_text_column, read_any_table

    work.progress(0, 1, "Reading the file")
    try:
        table = read_any_table(work.job.read("file") or b"", MOST_ESSAYS)
    except TooManyRows:
        raise jobs.Refused(
            f"The table has more than {MOST_ESSAYS:,} rows, which is the limit. {SPLIT_IT}"
        ) from None
    except BadTable as error:
        raise jobs.Refused(str(error)) from None
    if len(table.rows) > MOST_ESSAYS or len(table.header) > MOST_COLUMNS:
        raise jobs.Refused(
            f"The table has {len(table.rows):,} rows and {len(table.header):,} columns. The limits "
            f"are {MOST_ESSAYS:,} and {MOST_COLUMNS:,}. {SPLIT_IT}"
        )
    columns = [
        {
            "name": name,
            "example": next((row.cells[index] for row in table.rows if row.cells[index]), "")[:200],
        }
        for index, name in enumerate(table.header)
    ]
    page = {
        "rows": len(table.rows),
        "columns": columns,
        "text": likely_text_column(table),
        "notices": table.notices,
    }
    return {"table.json": _json(asdict(table)), "page.json": _json(page)}


def _score(work: jobs.Work) -> jobs.Files:
    from tutor.language import scorer
    from tutor.language.scorer.terms import ScorerError
    from tutor.marking.essays import Essays
    from tutor.marking.raters import Essay

    chosen = work.job.arguments
    essays = Essays(_uploaded(chosen["upload"]), chosen["text"])
    tasks = (
        [chosen["task"]] * len(essays.texts)
        if chosen["tasks"] is None
        else essays.cells(chosen["tasks"])
    )
    try:
        rater = scorer.load()
        marks = _marks(work, list(map(Essay, essays.texts, tasks)), rater)
    except ScorerError as error:
        raise jobs.Refused(str(error)) from None
    return _results(essays, marks, rater, chosen)


def _uploaded(job_id: str) -> Table:
    upload = Job.objects.filter(id=job_id).first()
    if not (content := upload and upload.read("table.json")):
        raise jobs.Refused("The file is no longer kept. Please upload it again.")
    stored = json.loads(content)
    return Table(
        stored["header"], [Row(**row) for row in stored["rows"]], stored.get("notices", ())
    )


def _marks(work: jobs.Work, essays: "list[Essay]", rater: "Scorer") -> "list[Mark]":
    from tutor.marking.raters import Mark, by_scorer

    name = f"marks by {rater.version}"
    marks = [Mark(**mark) for mark in json.loads(work.job.read(name) or b"[]")]
    saved_at = time.monotonic()
    for essay in essays[len(marks) :]:
        work.progress(
            len(marks), len(essays), f"Scoring essay {len(marks) + 1:,} of {len(essays):,}"
        )
        marks.append(by_scorer(essay, rater))
        if time.monotonic() - saved_at >= SAVE_SECONDS:
            work.keep({name: _json([mark.model_dump() for mark in marks])})
            saved_at = time.monotonic()
            _give_way(work)
    return marks


def _give_way(work: jobs.Work) -> None:
    """A large table takes an hour.

    If another job has no place, this one goes to the back of the line.
    """
    now = timezone.now()
    if Job.objects.filter(status="queued", created_at__lt=now - WAITING).exists():
        work.row.update(status="queued", tries=0, created_at=now, heartbeat_at=now)
        raise Replaced


def _results(
    essays: "Essays", marks: "list[Mark]", rater: "Scorer", chosen: dict[str, Any]
) -> jobs.Files:
    from tutor.marking.output import as_workbook, scored_table
    from tutor.marking.plot import agreement_png, has_plot
    from tutor.marking.report import of_essays_only, report

    summary = report(essays, marks, rater.traits, chosen["human"], chosen["group"])
    marks = of_essays_only(essays, marks)
    summary["warnings"] += essays.notices
    table = scored_table(essays.table, marks, rater.traits, f"calibrated {rater.version}")
    names = [""] * len(marks) if chosen["names"] is None else essays.cells(chosen["names"])
    rows = [
        {"row": row, "name": name[:EXCERPT_CHARS], "excerpt": text[: EXCERPT_CHARS + 1]}
        | mark.model_dump(exclude={"traits"})
        | {"trait_scores": [one.value for one in mark.traits.values()]}
        for row, name, text, mark in zip(
            essays.row_numbers, names, essays.texts, marks, strict=True
        )
    ]
    return {
        "page.json": _json({"found": summary, "traits": rater.traits, "essays": rows}),
        "report.json": json.dumps(summary, indent=2).encode(),
        "scores.csv": spreadsheets.to_csv(table),
        "scores.xlsx": as_workbook(table),
    } | ({"agreement.png": agreement_png(summary["agreement"])} if has_plot(summary) else {})


def _json(value: Any) -> bytes:
    return json.dumps(value).encode()


def _page(job: Job) -> str:
    return reverse("marking", args=[job.id])


def _start_page(job: Job) -> str:
    return reverse("upload_essays")


def _allows(user: User, job: Job) -> bool:
    return may_score(user) and job.owner_id == user.pk


READ = jobs.Kind("read essays", "Reading the essays", _read, _page, _start_page, _allows)
SCORE = jobs.Kind("score essays", "Scoring the essays", _score, _page, _start_page, _allows)
