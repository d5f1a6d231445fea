"""The pages on which a teacher or a researcher keeps their rubrics."""

from pathlib import PurePath
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tutor.backends.database import storable
from tutor.documents.refusals import MAX_BYTES, MAX_MEGABYTES
from tutor.documents.rubrics import Reading, read_rubrics
from tutor.language.rubric_table import RubricTable, problem_in
from tutor.language.traits import TRAITS
from tutor.lib.sheets import BadTable
from tutor.models import RubricVersion
from tutor.models.rubric import BUILT_IN, store_rubric
from tutor.models.setup import scorer_in_use
from tutor.rubrics import versions
from tutor.rubrics.access import rubric_for, rubrics_of, teacher_of
from tutor.rubrics.editor import Editor

UNTITLED = "My rubric"
CHANGED_MEANWHILE = (
    "This rubric was changed in another tab, so your changes are not saved yet. Save again to "
    "replace that change."
)


@never_cache
@login_required
def rubrics(request: HttpRequest) -> HttpResponse:
    context = {"rubrics": rubrics_of(teacher_of(request)), "built_in": BUILT_IN}
    return render(request, "tutor/rubrics/list.html", context)


@never_cache
@login_required
def show(request: HttpRequest, family: UUID) -> HttpResponse:
    version = rubric_for(teacher_of(request), family)
    context = {
        "version": version,
        "is_used": versions.is_used(version),
        "earlier": versions.earlier_than(version),
        "has_scorer": bool(scorer_in_use()),
    }
    return render(request, "tutor/rubrics/rubric.html", context)


@never_cache
@login_required
def new(request: HttpRequest) -> HttpResponse:
    """Empty, or as a copy of a built-in rubric or one of the teacher's own."""
    user, key = teacher_of(request), request.GET.get("from", "")
    own = rubrics_of(user).filter(key=storable(key)).first()
    if request.method != "POST":
        source = own.table if own else BUILT_IN.get(key)
        return _editor(request, Editor.of(source) if source else Editor.blank())
    editor, table = _edited(request)
    return _saved(request, store_rubric(user, table)) if table else _editor(request, editor)


@never_cache
@login_required
def edit(request: HttpRequest, family: UUID) -> HttpResponse:
    version = rubric_for(teacher_of(request), family)
    if request.method != "POST":
        return _editor(request, Editor.of(version.table), version, version.key)
    (editor, table), base = _edited(request), request.POST.get("base", "")
    if table is None:
        return _editor(request, editor, version, base)
    try:
        if base != version.key:
            raise versions.ChangedMeanwhile
        return _saved(request, versions.revise(version, table))
    except versions.ChangedMeanwhile:
        editor.problem = CHANGED_MEANWHILE
        return _editor(request, editor, version, version.key)


def _edited(request: HttpRequest) -> tuple[Editor, RubricTable | None]:
    """The table, if Save was chosen and nothing is wrong."""
    editor = Editor.posted(request.POST.dict())
    if action := request.POST.get("change"):
        editor.change(action)
        return editor, None
    return editor, editor.table()


def _editor(
    request: HttpRequest, editor: Editor, version: RubricVersion | None = None, base: str = ""
) -> HttpResponse:
    context = {
        "editor": editor,
        "version": version,
        "base": base,
        "is_used": version and versions.is_used(version),
        "traits": TRAITS,
        "action": request.path if version else reverse("rubrics:new"),
    }
    return render(request, "tutor/rubrics/editor.html", context)


def _saved(request: HttpRequest, version: RubricVersion) -> HttpResponse:
    messages.success(request, "The rubric is saved. You can choose it for an assignment.")
    return redirect("rubrics:rubric", version.family)


@never_cache
@login_required
def upload(request: HttpRequest) -> HttpResponse:
    """Shows what was understood. Nothing is stored until the teacher has seen it."""
    teacher_of(request)
    context: dict[str, Any] = {"cells": storable(request.POST.get("cells", ""))}
    if request.method == "POST":
        try:
            readings = _read(request, context["cells"])
        except BadTable as fault:
            context["problem"] = str(fault)
        else:
            previews = [(reading, reading.table.model_dump_json()) for reading in readings]
            return render(request, "tutor/rubrics/preview.html", {"previews": previews})
    return render(request, "tutor/rubrics/upload.html", context | {"megabytes": MAX_MEGABYTES})


def _read(request: HttpRequest, cells: str) -> list[Reading]:
    file = request.FILES.get("file")
    if file is not None and cells.strip():
        raise BadTable("Choose a file or paste cells, but not both.")
    if file is not None:
        name = PurePath(file.name or "").stem.replace("_", " ").strip()
        return read_rubrics(file.read(MAX_BYTES + 1), name or UNTITLED)
    if not cells.strip():
        raise BadTable("Choose a file, or paste the cells of a table.")
    return read_rubrics(cells.encode(), UNTITLED)


@require_POST
@login_required(redirect_field_name=None)
def accept(request: HttpRequest) -> HttpResponse:
    """The teacher has seen the preview, and saves it or takes it to the editor."""
    user = teacher_of(request)
    try:
        editor = Editor.of(RubricTable.model_validate_json(request.POST.get("table", "")))
    except ValueError as error:
        messages.error(request, f"Please upload the rubric again. {problem_in(error)}")
        return redirect("rubrics:upload")
    editor.name, editor.argues = storable(request.POST.get("name", "")), "argues" in request.POST
    table = None if "edit" in request.POST else editor.table()
    return _saved(request, store_rubric(user, table)) if table else _editor(request, editor)


@never_cache
@login_required
def delete(request: HttpRequest, family: UUID) -> HttpResponse:
    version = rubric_for(teacher_of(request), family)
    if request.method != "POST":
        return render(request, "tutor/rubrics/delete.html", {"version": version})
    versions.retire(version)
    messages.success(request, "The rubric is deleted.")
    return redirect("rubrics:rubrics")
