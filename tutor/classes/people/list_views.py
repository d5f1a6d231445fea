"""A class list: sending it, its preview, and the sheet of sign-ins."""

from base64 import urlsafe_b64encode
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from tutor.classes import access
from tutor.classes.people import enrolling
from tutor.classes.people.forms import ClassListForm, ColumnsForm
from tutor.classes.people.list_cells import read_cells
from tutor.classes.people.list_columns import Columns, column_titles, guess_columns
from tutor.classes.people.list_pupils import ListedPupil, pupils_in
from tutor.classes.views import posted, private
from tutor.lib.tables import BadTable
from tutor.models import SchoolClass
from tutor.web.links import full_url
from tutor.web.users import user_of


@private
def class_list(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    form = ClassListForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            return _preview_or_enrol(request, school_class, form.content)
        except BadTable as fault:
            form.add_error(None, str(fault))
    unused = enrolling.never_signed_in(school_class).count()
    context = {"class": school_class, "form": form, "unused": unused}
    return render(request, "tutor/classes/people/class_list.html", context)


def _preview_or_enrol(request: HttpRequest, school_class: SchoolClass, data: bytes) -> HttpResponse:
    """A fault in a row shows beside the choice of columns, since a wrong guess may be its cause."""
    cells = read_cells(data)
    chosen = request.POST if "name" in request.POST else asdict(guess_columns(cells))
    form = ColumnsForm(column_titles(cells), chosen)
    context = {"class": school_class, "form": form, "previewed": urlsafe_b64encode(data).decode()}
    if form.is_valid():
        try:
            pupils, notices = pupils_in(cells, Columns(**form.cleaned_data))
            if "enrol" in request.POST:
                sent = set(request.POST.getlist("row"))
                ticked = {pupil.row for pupil in pupils if str(pupil.row) in sent}
                return _sheet(request, school_class, enrolling.enrol(school_class, pupils, ticked))
            context |= _comparison(school_class, pupils) | {"notices": notices}
        except BadTable as fault:
            context["problem"] = str(fault)
    return render(request, "tutor/classes/people/preview.html", context)


def _comparison(school_class: SchoolClass, pupils: list[ListedPupil]) -> dict[str, Any]:
    matches = enrolling.match(school_class, pupils)
    listed = [each.member.id for each in matches if each.member]
    return {
        "matches": matches,
        "new": sum(each.member is None and not each.listed.doubtful for each in matches),
        "known": len(listed),
        "doubtful": sum(each.member is None and each.listed.doubtful for each in matches),
        "unlisted": school_class.memberships.exclude(id__in=listed).order_by("name"),
    }


@require_POST
@private
def new_sign_ins(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    return _sheet(request, school_class, enrolling.renew_sign_ins(school_class))


def _sheet(
    request: HttpRequest, school_class: SchoolClass, sign_ins: list[enrolling.SignIn]
) -> HttpResponse:
    if not sign_ins:
        messages.info(request, "Nobody needed a new sign-in, so none was made.")
        return redirect("classes:class_list", school_class.id)
    context = {
        "class": school_class,
        "teachers": school_class.teacher_names,
        "sign_ins": sign_ins,
        "address": full_url(request, "/"),
    }
    return render(request, "tutor/classes/people/sign_ins.html", context)
