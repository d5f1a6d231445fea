"""Saving a draft so that no tab overwrites another unseen."""

from django.utils import timezone

from tutor.models import Conversation

MAX_PAGE_CHARS = 64
MAX_SAVES = 10**9


def follows(conversation: Conversation, revision: int, saved_by: str) -> bool:
    """Whether a save builds on what is stored. `saved_by` is "page:number", or empty.

    A page that closes cannot wait to hear its new revision, so its later save may follow its own
    earlier one.
    """
    if revision == conversation.draft_revision:
        return True
    page, _, number = saved_by.rpartition(":")
    last_page, _, last_number = conversation.draft_saved_by.rpartition(":")
    return bool(page) and page == last_page and int(number) > int(last_number)


def save(conversation: Conversation, writing: dict[str, str], revision: int, saved_by: str) -> bool:
    """False if it does not follow, or if the conversation was changed or closed since
    it was read.
    """
    if not follows(conversation, revision, saved_by):
        return False
    as_read = Conversation.objects.filter(
        id=conversation.id, draft_revision=conversation.draft_revision, closed_at=None
    )
    new = conversation.draft_revision + 1
    if saved := as_read.update(
        **writing, draft_revision=new, draft_saved_by=saved_by, updated_at=timezone.now()
    ):
        conversation.draft_revision = new
    return bool(saved)
