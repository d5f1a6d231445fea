"""The results of answers that were collected elsewhere. Nothing of the file is stored."""

import base64
import json
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from survey.analysis.figures import charts
from survey.analysis.reading import MEANINGS, UnknownChoices, answers_of, read_entries
from survey.analysis.reading_layouts import Entry
from survey.views.files import carried
from survey.views.results.dashboard import AGREEMENT
from tutor.tables import MAX_BYTES, BadTable
from tutor.views import user_of

MOST_LABELS = 40
OPTIONS = {meaning: meaning for meaning in MEANINGS} | {"tie": "a tie", "skip": "no answer (leave it out)"}


@login_required
@never_cache
def upload(request: HttpRequest) -> HttpResponse:
    if not user_of(request).is_researcher:
        raise PermissionDenied
    if request.method != "POST":
        return _form(request)
    try:
        return _answer(request, *_posted(request))
    except BadTable as error:
        return _form(request, str(error))


def _form(request: HttpRequest, error: str = "") -> HttpResponse:
    context = {"error": error, "megabytes": MAX_BYTES >> 20}
    return render(request, "survey/files/upload.html", context, status=400 if error else 200)


def _posted(request: HttpRequest) -> tuple[str, list[Entry]]:
    if packed := request.POST.get("answers"):
        return request.POST.get("name", ""), carried.unpack(packed)
    if not (file := request.FILES.get("file")):
        raise BadTable("Please choose a file.")
    return file.name or "", read_entries(file.read(MAX_BYTES + 1))


def _answer(request: HttpRequest, name: str, entries: list[Entry]) -> HttpResponse:
    try:
        answers = answers_of(entries, None)
        choices = {}
    except UnknownChoices as unknown:
        if len(unknown.labels) > MOST_LABELS:
            raise BadTable(
                f"{unknown} There are too many to ask about: does a scored question hold free text?"
            ) from None
        choices = {label: request.POST.get(f"meaning-{place}", "") for place, label in enumerate(unknown.labels)}
        if not all(choices.values()):
            asked = [{"label": label, "row": row, "meaning": choices[label]} for label, row in unknown.labels.items()]
            context = {"name": name, "asked": asked, "options": OPTIONS, "answers": carried.pack(entries)}
            return render(request, "survey/files/labels.html", context)
        answers = answers_of(entries, choices)
    return render(request, "survey/files/results.html", {"name": name, "choices": choices, **_results(answers)})


def _results(answers: Any) -> dict[str, Any]:
    """In the dashboard's shape, so that its tables can show them."""
    from survey.analysis.estimates import CONDITIONS
    from survey.analysis.summary import analyze_table

    found = analyze_table(answers)
    results = {
        "study": {"simulated": found["simulated"]},
        "tests": True,
        "aspect_names": {key: key.replace("_", " ").title() for key in found["aspects"]},
        "preference" if "choice" in answers else "statements": found,
    }
    pictures = [
        {"name": name, "chart": chart, "svg": _encoded(chart.svg()), "png": _encoded(chart.png())}
        for name, chart in charts(results).items()
    ]
    return {
        "found": found,
        "results": results,
        "study": results["study"],
        "aspects": {key: aspect for key, aspect in found["aspects"].items() if aspect["participants"]},
        "conditions": CONDITIONS,
        "agreement": AGREEMENT,
        "pictures": pictures,
        "json": _encoded(json.dumps(found, indent=2).encode()),
    }


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()
