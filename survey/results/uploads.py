"""The job that analyzes answers which were collected elsewhere.

It makes the contents of the next page.
"""

import base64
import json
from typing import Any

from django.urls import reverse

from tutor import jobs

MOST_LABELS = 40
Page = dict[str, Any]


def _analyze(work: jobs.Work) -> jobs.Files:
    from tutor.lib.tables import BadTable

    try:
        page = _page(work)
    except BadTable as error:
        page = {"error": str(error)}
    return {"page.json": json.dumps(page).encode()}


def _page(work: jobs.Work) -> Page:
    from survey.analysis.reading import UnknownChoices, answers_of, read_entries
    from survey.results import carried
    from tutor.lib.tables import BadTable

    work.progress(0, 3, "Reading the file")
    packed = work.job.read("answers")
    reading = (
        carried.unpack(packed.decode()) if packed else read_entries(work.job.read("file") or b"")
    )
    labels: dict[str, int] = {}
    choices: dict[str, str] = {}
    # Once the words of a scale are explained, the tutors' names may be unknown too.
    while all(choices.values()):
        try:
            return {"choices": choices, **_results(work, answers_of(reading, choices))}
        except UnknownChoices as unknown:
            labels |= unknown.labels
            if len(labels) > MOST_LABELS:
                raise BadTable(
                    f"{unknown} There are too many to ask about: does a scored question hold free "
                    "text?"
                ) from None
        choices = dict(zip(labels, work.job.arguments["meanings"], strict=False))
    asked = [
        {"label": label, "row": row, "meaning": choices[label]} for label, row in labels.items()
    ]
    return {"asked": asked, "arms": reading.arms, "answers": carried.pack(reading)}


def _results(work: jobs.Work, answers: Any) -> Page:
    """In the dashboard's shape, so that its tables can show them."""
    from survey.analysis.figures import charts
    from survey.analysis.summary import analyze_table

    work.progress(1, 3, "Working out the statistics")
    analysis = analyze_table(answers)
    results = {
        "study": {"simulated": analysis["simulated"]},
        "tests": True,
        "aspect_names": {key: key.replace("_", " ").title() for key in analysis["aspects"]},
        "preference" if "choice" in answers else "statements": analysis,
    }
    work.progress(2, 3, "Drawing the charts")
    pictures = [
        {
            "name": name,
            "chart": {"title": chart.title},
            "svg": _encoded(chart.svg()),
            "png": _encoded(chart.png()),
        }
        for name, chart in charts(results).items()
    ]
    return {
        "found": analysis,
        "notices": answers.attrs["notices"],
        "asides": answers.attrs["asides"],
        "results": results,
        "study": results["study"],
        "aspects": {
            key: aspect for key, aspect in analysis["aspects"].items() if aspect["participants"]
        },
        "pictures": pictures,
        "json": _encoded(json.dumps(analysis, indent=2).encode()),
    }


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


UPLOAD = jobs.Kind(
    "upload",
    "Analyzing the answers",
    _analyze,
    result_url=lambda job: reverse("survey:uploaded", args=[job.id]),
    back_url=lambda job: reverse("survey:upload"),
    allows=lambda user, job: user.is_researcher and job.owner_id == user.pk,
)
