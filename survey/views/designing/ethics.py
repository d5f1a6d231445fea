from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import get_template

from survey.access import study_for
from survey.design import Design
from survey.editing.arm_differences import arm_in_words, own_wording
from survey.editing.fields import LAYOUTS, desk_in_words
from survey.editing.wave_words import waves_in_words
from survey.studies import versions
from survey.studies.setups import setups_for
from survey.studies.wording import site_words
from survey.taking_part import progress, reminders
from tutor.for_studies import Prompts, shipped
from tutor.lib import markdown
from tutor.models import Setup

WORDS = "survey/taking_part/words"
# The fixed texts that the pack's walk through the study has. Any other is printed after
# them.
IN_THE_WALK = {
    *("join", "age", "consent", "guardian", "too_young", "private_code", "background"),
    *("introduction", "draft", "tutor", "draft_alone", "alone", "rating", "comparison"),
    *("statements", "unaided", "debrief"),
    *("wave", "test", "time_is_up", "waiting", "reminders"),
}
OCCASIONS = {
    "closed": "If the study closes before they consent",
    "signed_out": "If they take a break",
    "declined": "If they do not agree",
    "help": "If they call for help",
    "withdraw": "Before they withdraw",
    "withdrawn": "After they withdraw",
}


@login_required
def ethics(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    frozen = {str(version.number): version for version in study.versions.select_related("setup")}
    version = frozen.get(request.GET.get("version", str(len(frozen))))
    design = version.design if version else versions.working_design(study)
    setups = version.setups if version else setups_for(design)
    prompts = Prompts({**shipped().texts, **next(iter(setups.values())).prompts})
    contacts = settings.TUTOR_HELP_CONTACTS.strip() or prompts.fill("contacts")
    context = {
        "study": study,
        "versions": frozen.values(),
        "version": version,
        "design": design,
        "layout": LAYOUTS[design.layout],
        "features": desk_in_words(design),
        "waves": waves_in_words(design),
        "reminder": _reminder(design),
        "steps": progress.steps_of(design),
        "arms": [(arm, arm_in_words(arm), own_wording(arm)) for arm in design.arms],
        "desk": design.all_desk_features,
        "models": _models(setups),
        "support": markdown.render(prompts.fill("support", contacts=contacts)),
        "other_words": _other_words(),
        "site_words": site_words(),
        "colleagues": study.colleagues.order_by("username"),
    }
    return render(request, "survey/designing/ethics.html", context)


def _reminder(design: Design) -> dict[str, str] | None:
    if not (design.waves and design.reminders):
        return None
    text = reminders.mail_text(design.title, design.waves[-1].title, "…", "a-secret-code")
    return {"subject": reminders.SUBJECT, "text": text}


def _models(setups: dict[str, Setup]) -> list[dict[str, Any]]:
    """Each model with its provider and its arms. The first also makes the profiles."""
    arms: dict[tuple[str, str], list[str]] = {}
    for arm, setup in setups.items():
        provider = setup.provider if setup.endpoint else urlsplit(setup.provider).netloc
        arms.setdefault((setup.model, provider), []).append(arm)
    return [
        {"name": model, "provider": provider, "arms": names}
        for (model, provider), names in arms.items()
    ]


def _other_words() -> dict[str, str]:
    """Read from the folder, so that a new text cannot be left out of the pack."""
    folder = Path(get_template(f"{WORDS}/join.html").origin.name).parent  # type: ignore[attr-defined]
    names = sorted(path.stem for path in folder.glob("*.html") if path.stem not in IN_THE_WALK)
    return {
        OCCASIONS.get(name, name.replace("_", " ").capitalize()): f"{WORDS}/{name}.html"
        for name in names
    }
