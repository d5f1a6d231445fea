"""The list of conversations, and the desk."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tutor.drafts.assigned import is_handed_in, why_not_deleted
from tutor.language.rubrics import RUBRICS
from tutor.models import Conversation, LearnerProfile
from tutor.models.conversation import OWN_WRITING
from tutor.models.rubric import BUILT_IN, stored_rubrics_of
from tutor.pipeline.conditions import CONDITIONS
from tutor.safeguarding import door
from tutor.turns.reading_ahead import read_ahead
from tutor.web.access import conversation_for
from tutor.web.forms import TitleForm, posted
from tutor.web.users import user_of

PAGE_SIZE = 30


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "tutor/welcome.html")
    user = user_of(request)
    # A researcher's trials of a study's arms are shown in its playground.
    conversations = Conversation.objects.filter(OWN_WRITING, owner=user).order_by("-updated_at")
    if not (
        user.has_role or LearnerProfile.objects.filter(user=user).exists() or conversations.exists()
    ):
        return redirect("introduction")
    pages = Paginator(conversations.select_related("exam"), PAGE_SIZE)
    page = pages.get_page(request.GET.get("page"))
    return render(request, "tutor/conversations.html", {"page": page})


@require_POST
@login_required(redirect_field_name=None)
def new(request: HttpRequest) -> HttpResponse:
    return redirect("conversation", Conversation.objects.create(owner=user_of(request)).id)


@never_cache  # Back must not show an old draft, least of all to the next pupil at this computer
@login_required
def desk(request: HttpRequest, id: UUID) -> HttpResponse:
    conversation = conversation_for(user_of(request), id)
    read_ahead(conversation, conversation.draft, conversation.task)
    own_rubrics = stored_rubrics_of(conversation)
    context = {
        "conversation": conversation,
        "rubrics": RUBRICS.values(),
        "own_rubrics": own_rubrics,
        "tables": own_rubrics | BUILT_IN,
        "conditions": CONDITIONS,
    }
    return render(request, "tutor/conversation.html", context)


@login_required
def rename(request: HttpRequest, id: UUID) -> HttpResponse:
    conversation = conversation_for(user_of(request), id)
    form = TitleForm(posted(request), initial={"title": conversation.title})
    door.check(conversation.owner_id, conversation, title=request.POST.get("title", ""))
    if not form.is_valid():
        return render(request, "tutor/rename.html", {"form": form})
    conversation.title = form.cleaned_data["title"]
    conversation.save(update_fields=["title"])  # a whole save could undo an autosave
    return redirect("home")


@login_required
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    conversation = conversation_for(user_of(request), id)
    if request.method == "POST" and _delete_unless_kept(conversation):
        messages.success(request, "The conversation is deleted.")
        return redirect("home")
    context = {
        "conversation": conversation,
        "why_kept": why_not_deleted(conversation),
        "is_handed_in": is_handed_in(conversation),
    }
    return render(request, "tutor/delete.html", context)


@transaction.atomic
def _delete_unless_kept(conversation: Conversation) -> bool:
    """Under the lock that handing in takes, so that no text goes whose receipt was given."""
    list(Conversation.objects.select_for_update().filter(id=conversation.id).values("id"))
    if why_not_deleted(conversation):
        return False
    conversation.delete()
    return True
