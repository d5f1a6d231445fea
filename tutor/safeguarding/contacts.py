"""The help contacts outside the chat.

They stand on every page of the learner's until the learner closes them.
"""

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone

from tutor.lib import markdown
from tutor.models import Disclosure
from tutor.pipeline.prompts import shipped
from tutor.pipeline.support import support

URGENT = "If you are in danger now, call your local emergency number. You can also get help here:"


def panel_for(learner_id: int) -> str:
    """HTML, or nothing if none is due."""
    last = Disclosure.objects.filter(learner=learner_id, answered_at=None).last()
    if last is None:
        return ""
    words = markdown.render(support(shipped(), settings.TUTOR_HELP_CONTACTS, last.passages).reply)
    return render_to_string("tutor/contacts.html", {"words": words, "disclosure": last})


def close_panel(learner_id: int, disclosure_id: int) -> None:
    """Only up to the one that the page showed."""
    shown = Disclosure.objects.filter(learner=learner_id, answered_at=None, id__lte=disclosure_id)
    shown.update(answered_at=timezone.now())


def before(refusal: str) -> str:
    """No limit keeps help from somebody in danger."""
    return f"{URGENT}\n{settings.TUTOR_HELP_CONTACTS or shipped().fill('contacts')}\n\n{refusal}"
