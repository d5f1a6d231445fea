"""Which conversations a class's teacher can read."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from tutor.models import Conversation, Membership, SchoolClass


def shared_with(school_class: SchoolClass) -> QuerySet[Conversation]:
    """What pupils are told in what_is_shared.html: all that they start after joining, but no other
    class's task.
    """
    joined_before = school_class.memberships.filter(
        pupil=OuterRef("owner"), joined_at__lte=OuterRef("created_at")
    )
    return Conversation.objects.filter(
        Exists(joined_before),
        Q(class_work=None) | Q(class_work__membership__school_class=school_class),
        # Says nothing new, but lets the database use an index.
        owner__in=school_class.memberships.values("pupil"),
        setup=None,
    )


def shared_through(conversation: Conversation) -> list[Membership]:
    """Those of its owner's classes whose teacher can read it."""
    if conversation.setup_id:
        return []
    memberships = Membership.objects.filter(pupil=conversation.owner_id).select_related(
        "school_class"
    )
    return [
        each
        for each in memberships
        if shared_with(each.school_class).filter(id=conversation.id).exists()
    ]
