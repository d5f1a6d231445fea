"""An arm's own wording of the tutor's prompts."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from survey.access import study_for
from survey.design import Arm
from survey.editing.arm_differences import prompts_of, word_diff, wording_in
from survey.editing.arm_rules import steps_run_by
from survey.models import Study
from survey.studies.saving import save_wording
from survey.studies.versions import working_design
from tutor.for_studies import rewording, shipped

GENERAL = "General instructions"  # the prompts that no one step claims


def _arm_of(study: Study, key: str) -> Arm | None:
    return next((arm for arm in working_design(study).arms if arm.key == key), None)


@login_required
def prompts(request: HttpRequest, name: str, arm_key: str) -> HttpResponse:
    study = study_for(request.user, name)
    if (arm := _arm_of(study, arm_key)) is None:
        raise Http404
    steps, used = steps_run_by(arm), prompts_of(arm)
    groups: dict[str, dict[str, str]] = {GENERAL: {}}
    for prompt in dict.fromkeys([*used, *arm.prompts]):
        titles = (f"{step.name}: {step.title}" for step in steps if step.uses(prompt))
        title = next(titles, GENERAL) if prompt in used else "No longer used"
        groups.setdefault(title, {})[prompt] = wording_in(arm, prompt)
    context = {
        "study": study,
        "arm": arm,
        "groups": {title: texts for title, texts in groups.items() if texts},
        "danger": {name: shipped().texts[name] for name in rewording.FOR_DANGER},
    }
    return render(request, "survey/designing/prompts.html", context)


@login_required
def prompt(request: HttpRequest, name: str, arm_key: str, prompt_name: str) -> HttpResponse:
    study = study_for(request.user, name)
    arm, standard = _arm_of(study, arm_key), shipped().texts.get(prompt_name, "")
    posted = request.method == "POST"
    # What was typed is shown again even if a colleague has removed the arm meanwhile.
    if not ((arm or posted) and (standard or (arm and prompt_name in arm.prompts))):
        raise Http404
    text, problem = wording_in(arm, prompt_name) if arm else "", ""
    if posted:
        text = standard if "reset" in request.POST else _typed(request, "text")
        seen, actor = _typed(request, "seen"), request.user.get_username()
        if not (problem := save_wording(study, arm_key, prompt_name, text, seen, actor)):
            messages.success(request, "Saved.")
            if not standard:  # an upgrade removed the prompt, and now the arm has too
                return redirect("survey:arm_prompts", name, arm_key)
            return redirect("survey:arm_prompt", name, arm_key, prompt_name)
    arm = _arm_of(study, arm_key)
    context = {
        "study": study,
        "arm": arm,
        "prompt": prompt_name,
        "text": text,
        "seen": wording_in(arm, prompt_name) if arm else "",
        "problem": problem,
        "slots": rewording.slots_in(standard),
        "stretches": word_diff(standard, text[: rewording.MAX_CHARS]) if text != standard else [],
        "locked": rewording.why_locked(prompt_name),
        "frozen": study.opening_version() is not None,
    }
    return render(request, "survey/designing/prompt.html", context)


def _typed(request: HttpRequest, name: str) -> str:
    return request.POST.get(name, "").replace("\r\n", "\n").strip()
