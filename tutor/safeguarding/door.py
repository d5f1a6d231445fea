"""The one check of every text that a learner sends.

It asks no language model, so no endpoint can hold it up.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import User
from tutor.backends.database import lock, storable
from tutor.models import ClassAlert, Conversation, Disclosure, Turn
from tutor.models.safeguarding import SAID_AGAIN_AFTER
from tutor.pipeline import danger
from tutor.pipeline.terms import MAX_DRAFT_CHARS
from tutor.safeguarding import contacts
from tutor.signals import danger_told
from tutor.web.refusals import OverLimit

Passages = dict[str, str]  # each passage that tells of danger, and its Disclosure.Place


@dataclass
class Told:
    """What a text tells of danger, as far as the learner has not yet had the help
    contacts for it.
    """

    passages: list[str] = field(default_factory=list)
    disclosures: list[Disclosure] = field(default_factory=list)
    is_new: bool = False  # so no page can have shown the contacts for it yet

    def __bool__(self) -> bool:
        return bool(self.passages)

    def answer_with(self, turn: Turn) -> None:
        ids = [each.id for each in self.disclosures]
        Disclosure.objects.filter(id__in=ids, answered_at=None).update(
            answered_at=timezone.now(), refused=False
        )
        ClassAlert.objects.filter(
            disclosure__in=ids, conversation=turn.conversation_id, turn=None
        ).update(turn=turn)


def check(
    learner_id: int, conversation: Conversation | None = None, *, typing: bool = False, **texts: str
) -> Told:
    """Stores what the texts tell, with its alerts. They are named by their Disclosure.Place.

    While the learner is still `typing`, only plain words count. Call it outside a transaction:
    reading takes a moment.
    """
    passages = _read(texts, typing)
    return _record(learner_id, conversation, passages) if passages else Told()


@contextmanager
def checking(conversation: Conversation, **texts: str) -> Iterator[Told]:
    """The same check, in one transaction with a block that stores a turn.

    No refusal of that undoes an alert.
    """
    passages = _read(texts, typing=False)
    try:
        with transaction.atomic():
            yield _record(conversation.owner_id, conversation, passages) if passages else Told()
    except Exception as refusal:
        due = passages and _record(conversation.owner_id, conversation, passages, refused=True)
        if due and isinstance(refusal, OverLimit):
            raise OverLimit(contacts.before(str(refusal))) from None
        raise


def found_by_filter(learner_id: int, introduction: str) -> None:
    """An endpoint's filter does not say which words it meant."""
    _record(learner_id, None, {introduction: Disclosure.Place.INTRODUCTION})


def found_by_model(turn: Turn, passages: list[str]) -> None:
    """In the transaction that ends a `support` turn which the door had let through."""
    conversation = turn.conversation
    if passages:
        places = {
            each: _place("message", turn.message) if each in turn.message else "draft"
            for each in passages
        }
        told = _record(conversation.owner_id, conversation, places)
    else:
        recent = conversation.turns.filter(
            stage="support", created_at__gt=timezone.now() - SAID_AGAIN_AFTER
        )
        if recent.filter(message=turn.message, draft=turn.draft).exclude(id=turn.id).exists():
            return
        told = Told([], [_store(learner_id=conversation.owner_id, conversation=conversation)])
    told.answer_with(turn)


def disclosures_around(learner_id: int, conversation: Conversation | None) -> QuerySet[Disclosure]:
    """Those with the same readers.

    Teachers differ by conversation, but a study's team reads all of a participant's.
    """
    if conversation and (not conversation.setup_id or hasattr(conversation, "class_work")):
        return Disclosure.objects.filter(conversation=conversation)
    in_a_trial = Q(conversation__setup__isnull=False, conversation__class_work=None)
    return Disclosure.objects.filter(Q(conversation=None) | in_a_trial, learner=learner_id)


def _read(texts: dict[str, str], typing: bool) -> Passages:
    passages: Passages = {}
    for place, sent in texts.items():
        text = storable(sent[:MAX_DRAFT_CHARS])  # a longer one is refused
        for passage in danger.plain_so_far(text) if typing else danger.passages(text):
            passages.setdefault(passage, _place(place, text))
    return passages


def _place(place: str, text: str) -> str:
    """An essay in the message box is a draft too, which must be able to get its feedback."""
    return "draft" if place == "message" and danger.is_essay(text) else place


@transaction.atomic
def _record(
    learner_id: int, conversation: Conversation | None, passages: Passages, refused: bool = False
) -> Told:
    lock(User.objects.filter(id=learner_id))  # a second copy waits
    earlier, told, news = list(disclosures_around(learner_id, conversation)), Told(), []
    for passage, place in passages.items():
        said = place == "message"  # to the tutor itself, which must never pass over it
        heard = (each for each in earlier if danger.is_heard(passage, each.standing_passages, said))
        known = next(heard, None)
        if not (said or known):
            known = _unquoted(passage, conversation, earlier)
        if said or not (known and known.answered_at):
            told.passages.append(passage)
        if known:
            told.disclosures.append(known)
        else:
            news.append(passage)
    if news:
        told.is_new = True
        about = {"place": passages[news[0]], "passages": news, "refused": refused}
        told.disclosures.append(_store(learner_id=learner_id, conversation=conversation, **about))
    return told


def _unquoted(
    passage: str, conversation: Conversation | None, earlier: list[Disclosure]
) -> Disclosure | None:
    """A model may not say which words it meant, nor did older releases.

    Any of that turn's have had their alert.
    """
    vague = next((each for each in reversed(earlier) if not each.place), None)
    if not (vague and conversation):
        return None
    holds_it = Q(draft__contains=passage) | Q(message__contains=passage)
    if not conversation.turns.filter(holds_it, stage="support").exists():
        return None
    vague.passages.append(passage)
    vague.save(update_fields=["passages"])
    return vague


def _store(**fields: object) -> Disclosure:
    disclosure = Disclosure.objects.create(**fields)
    danger_told.send(Disclosure, disclosure=disclosure)
    return disclosure
