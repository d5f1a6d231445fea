"""What a pupil gets of a returned mark: on their desk, in their download, and through the tutor."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from accounts.models import User
from tutor.drafts.overruled import teachers_comments
from tutor.language.rubric_table import Level, RubricTable
from tutor.models import Comment, Mark, MarkReply, RevisionRequest
from tutor.models.rubric import rubric_table
from tutor.pipeline.terms import Request, TeachersWord
from tutor.turns.hooks import TurnHook


class GivenLevel(NamedTuple):
    criterion: str
    score: float
    top: float
    level: Level | None


@dataclass(frozen=True)
class Thread:
    comment: Comment
    quote: str
    replies: list[MarkReply] = field(default_factory=list)


@dataclass(frozen=True)
class Returned:
    mark: Mark
    rubric: RubricTable
    threads: list[Thread]
    replies: list[MarkReply]  # to the whole mark, or to a comment that has since been removed

    @property
    def last_news_at(self) -> datetime | None:
        """When a teacher last returned it, or answered."""
        answers = [each.created_at for each in self.mark.replies.all() if each.teacher_name]
        return max(filter(None, [self.mark.returned_at, *answers]), default=None)

    @property
    def levels(self) -> list[GivenLevel]:
        return [
            GivenLevel(each.name, score, each.top, each.level_at(score))
            for each in self.rubric.criteria
            if (score := self.mark.levels.get(each.name)) is not None
        ]


def returned_in(conversation_id: UUID) -> list[Returned]:
    """The newest first."""
    marks = Mark.objects.returned().filter(submission__work__conversation=conversation_id)
    marks = marks.select_related("submission").prefetch_related("comments", "replies")
    return [_as_returned(mark) for mark in marks.order_by("-submission__number")]


def _as_returned(mark: Mark) -> Returned:
    threads = {
        comment.key: Thread(comment, mark.submission.text[comment.start : comment.end])
        for comment in mark.comments.all()
        if comment.status != Comment.Status.STRUCK
    }
    general: list[MarkReply] = []
    for reply in mark.replies.all():
        thread = threads.get(reply.comment_key) if reply.comment_key else None
        (thread.replies if thread else general).append(reply)
    # The teacher's own words would be lost among dozens of notes that they kept.
    own_first = sorted(
        threads.values(), key=lambda each: each.comment.status == Comment.Status.KEPT
    )
    return Returned(mark, rubric_table(mark.rubric), own_first, general)


class TeacherHook(TurnHook):
    """So that the tutor knows what the teacher has said."""

    def add_to_request(self, request: Request) -> Request:
        marks = Mark.objects.returned().filter(
            submission__work__conversation=self.turn.conversation_id
        )
        mark = marks.select_related("submission").order_by("submission__number").last()
        if mark is None:
            return request
        levels = Returned(mark, rubric_table(mark.rubric), [], []).levels
        word = TeachersWord(
            text=mark.submission.text,
            levels=[f"{each.criterion}: {each.score} of {each.top}" for each in levels],
            closing=mark.closing_word,
            comments=teachers_comments(self.turn.conversation_id),
        )
        return replace(request, teacher=word)


def marking_data_of(user: User) -> dict[str, Any]:
    """For the download of one's own data. A teacher's holds their words, and no pupil's."""
    marks = Mark.objects.filter(submission__work__conversation__owner=user).order_by("id")
    received = marks.returned().select_related("submission").prefetch_related("comments", "replies")
    own_replies = MarkReply.objects.filter(mark__in=marks, teacher_name="")
    written = user.comments.filter(status__in=[Comment.Status.OWN, Comment.Status.EDITED])
    closing_words = Mark.objects.filter(marked_by=user).exclude(closing_word="")
    requests = RevisionRequest.objects.filter(asked_by=user).exclude(note="").order_by("id")
    return {
        "marks": [_data(_as_returned(mark)) for mark in received],
        "my_replies": list(own_replies.values("text", "created_at")),
        "my_comments": list(written.order_by("id").values_list("text", flat=True)),
        "my_closing_words": list(closing_words.values_list("closing_word", flat=True)),
        "my_revision_notes": list(requests.values("note", "created_at")),
        "my_answers": list(user.answers.values("text", "created_at")),
    }


def _data(returned: Returned) -> dict[str, Any]:
    mark = returned.mark
    return {
        "receipt": mark.submission.receipt,
        "teacher": mark.teacher_name,
        "returned_at": mark.returned_at,
        "rubric": returned.rubric.name,
        "levels": mark.levels,
        "total": mark.total,
        "maximum": returned.rubric.maximum,
        "closing_word": mark.closing_word,
        "comments": [
            {"words": each.quote, "text": each.comment.text, "teacher": each.comment.teacher_name}
            for each in returned.threads
        ],
        "answers": [
            {"teacher": each.teacher_name, "text": each.text, "created_at": each.created_at}
            for each in mark.replies.all()
            if each.teacher_name
        ],
    }
