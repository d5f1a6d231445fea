from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.views.decorators.cache import never_cache

from survey.access import study_for
from survey.design import Design, Task
from survey.studies import playground as runs
from survey.studies.versions import Refused, working_design
from tutor.lib import markdown
from tutor.models import Turn
from tutor.pipeline.terms import GET_FEEDBACK, MAX_DRAFT_CHARS, MAX_MESSAGE_CHARS
from tutor.web.forms import TextField
from tutor.web.users import user_of


def _in_short(task: Task) -> str:
    return f"{task.title}: {Truncator(task.prompts[0]).chars(90)}"


class TrialForm(forms.Form):
    draft = TextField(
        required=False,
        max_length=MAX_DRAFT_CHARS,
        widget=forms.Textarea({"rows": 8, "class": "writing", "translate": "no"}),
    )
    message = TextField(
        max_length=MAX_MESSAGE_CHARS,
        initial=GET_FEEDBACK,
        widget=forms.Textarea({"rows": 2}),
        help_text="What the learner says to the tutor.",
    )

    def __init__(self, design: Design, data: Any, last: Turn | None) -> None:
        super().__init__(data)
        tasks = {task.key: task for task in design.tasks}
        self.fields["task"] = forms.TypedChoiceField(
            choices=[(key, _in_short(task)) for key, task in tasks.items()],
            coerce=tasks.__getitem__,
        )
        self.order_fields(["task"])
        if last:  # so that the same draft can be tried again after an edit of the arms
            keys = (key for key, task in tasks.items() if task.prompts[0] == last.task)
            self.initial = {"task": next(keys, ""), "draft": last.draft, "message": last.message}


@login_required
@never_cache
def playground(request: HttpRequest, name: str) -> HttpResponse:
    study, researcher = study_for(request.user, name), user_of(request)
    design, results = working_design(study), runs.last_run(study, researcher)
    posted = request.POST if request.method == "POST" else None
    form = TrialForm(design, posted, results[0].turn if results else None)
    if form.is_valid():
        try:
            runs.start(study, researcher, **form.cleaned_data)
            return redirect("survey:playground", name)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {
        "study": study,
        "design": design,
        "form": form,
        "results": results,
        "replies": [(result, markdown.render(result.turn.reply)) for result in results],
        "running": any(result.is_running for result in results),
    }
    page = "playground_arms" if "arms" in request.GET else "playground"
    return render(request, f"survey/designing/{page}.html", context)
