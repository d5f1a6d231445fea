"""A teacher's page on the courses that are tied to a class, and the marks sent to them."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from tutor.classes import access
from tutor.classes.views import private
from tutor.lti import deliveries
from tutor.web.users import user_of


@private
def show(request: HttpRequest, class_id: UUID) -> HttpResponse:
    teacher = user_of(request)
    school_class = access.class_for(teacher, class_id)
    courses = school_class.platform_courses.select_related("deployment__registration").annotate(
        sent=Count("deliveries", filter=Q(deliveries__sent_at__isnull=False)),
        waiting=Count("deliveries", filter=Q(deliveries__sent_at=None, deliveries__error="")),
    )
    failures = deliveries.failures_in(school_class).select_related("work__membership", "work__task")
    others = teacher.classes.filter(archived_at=None).exclude(id=class_id)
    context = {
        "class": school_class,
        "courses": courses.order_by("id"),
        "failures": failures.order_by("error", "work__task", "work__membership__name"),
        "outside": school_class.memberships.filter(pupil__platform_account=None).order_by("name"),
        "other_classes": others if access.owns(teacher, school_class) else [],
    }
    return render(request, "tutor/lti/course.html", context)


@require_POST
@private
def send_again(request: HttpRequest, class_id: UUID) -> HttpResponse:
    school_class = access.class_for(user_of(request), class_id)
    if request.POST.get("which") == "all":
        count = sum(map(deliveries.queue_returned, school_class.platform_courses.all()))
    else:
        count = deliveries.try_again(school_class)
    messages.success(request, f"Sending {count} mark{pluralize(count)}. Reload to see the result.")
    return redirect("lti:course", class_id)


@require_POST
@private
def move(request: HttpRequest, class_id: UUID, course_id: int) -> HttpResponse:
    """The course's teachers will teach the other class, so only the owner of both may do this."""
    teacher = user_of(request)
    courses = access.own_class_for(teacher, class_id).platform_courses
    course = get_object_or_404(courses, id=course_id)
    own = {str(each.id): each for each in teacher.classes.filter(archived_at=None)}
    if (other := own.get(request.POST.get("class", ""))) is None:
        messages.error(request, "Please choose one of your own classes.")
        return redirect("lti:course", class_id)
    courses.filter(id=course.id).update(school_class=other)
    course.deliveries.all().delete()
    messages.success(request, f"Links in “{course}” now open this class.")
    return redirect("lti:course", other.id)
