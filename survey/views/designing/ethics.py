from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import get_template

from survey.access import study_for
from survey.editing.fields import LAYOUTS, desk_in_words
from survey.studies import versions
from survey.studies.wording import site_words
from survey.taking_part import progress
from tutor.for_studies import Prompts
from tutor.lib import markdown

WORDS = "survey/taking_part/words"
# The fixed texts that have a place in the pack's walk through the study. Any other is printed after
# them.
PLACED = {
    "join",
    "age",
    "consent",
    "guardian",
    "too_young",
    "private_code",
    "background",
    "introduction",
    "draft",
}
PLACED |= {"tutor", "rating", "comparison", "statements", "unaided", "debrief"}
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
    setup = version.setup if version else versions.setup_now(study)
    prompts = Prompts(setup.prompts)
    contacts = settings.TUTOR_HELP_CONTACTS.strip() or prompts.fill("contacts")
    context = {
        "study": study,
        "versions": frozen.values(),
        "version": version,
        "design": design,
        "layout": LAYOUTS[design.layout],
        "features": desk_in_words(design),
        "steps": progress.steps_of(design),
        "setup": setup,
        "provider": urlsplit(setup.provider).netloc,
        "support": markdown.render(prompts.fill("support", contacts=contacts)),
        "other_words": _other_words(),
        "site_words": site_words(),
        "colleagues": study.colleagues.order_by("username"),
    }
    return render(request, "survey/designing/ethics.html", context)


def _other_words() -> dict[str, str]:
    """Read from the folder, so that a new text cannot be left out of the pack."""
    folder = Path(get_template(f"{WORDS}/join.html").origin.name).parent  # type: ignore[attr-defined]
    names = sorted(path.stem for path in folder.glob("*.html") if path.stem not in PLACED)
    return {
        OCCASIONS.get(name, name.replace("_", " ").capitalize()): f"{WORDS}/{name}.html"
        for name in names
    }
