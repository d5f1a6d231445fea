"""The page where a learner reads and erases what the tutor remembers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from tutor.drafts import memory
from tutor.web.users import user_of


@never_cache
@login_required
def page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if request.method == "POST":
        memory.erase(user.pk)
        messages.success(request, "The memory is erased. Your writing is all still there.")
        return redirect("memory")
    context = {
        "memories": [
            each
            for each in memory.memories_of(user.pk)
            if any(each[part] for part in each.keys() - {"tutor"})
        ],
        "days": memory.DAYS,
        "in_study": hasattr(user, "participant"),
    }
    return render(request, "tutor/memory.html", context)
