"""A teacher's returned marks, as they go into a download or a print."""

from tutor.documents.handout import Remark, Section
from tutor.language.alignment import Alignment
from tutor.language.spans import Span
from tutor.models import Comment, Conversation, Mark
from tutor.models.rubric import rubric_table


def from_the_teacher(conversation: Conversation, draft: str) -> tuple[list[Remark], list[Section]]:
    """The remarks have no numbers yet. They are the newest mark's, as on the desk.

    Any other comment is listed with its mark, and so is one whose words have gone from the draft.
    """
    marks = Mark.objects.returned().filter(submission__work__conversation=conversation)
    marks = marks.select_related("submission").order_by("-submission__number")
    remarks: list[Remark] = []
    sections: list[Section] = []
    for mark in marks:
        text, listed = mark.submission.text, []
        alignment = None if sections else Alignment(text, draft)
        for comment in mark.comments.exclude(status=Comment.Status.STRUCK):
            span = Span(comment.start, comment.end)
            if alignment and (place := alignment.place(span)):
                remarks.append(_remark(comment, place, draft))
            else:
                listed.append(f"On “{span.of(text)}”: {comment.text}")
        sections.append(_section(mark, listed, is_one_of_several=len(marks) > 1))
    return remarks, sections


def _remark(comment: Comment, place: Span, draft: str) -> Remark:
    teacher = comment.teacher_name
    is_kept = comment.status == Comment.Status.KEPT
    label = f"{teacher} agrees with the tutor" if is_kept else f"From {teacher}"
    return Remark(0, place.start, place.end, place.of(draft), label, [comment.text], teacher)


def _section(mark: Mark, comments: list[str], is_one_of_several: bool) -> Section:
    title = f"From your teacher, {mark.teacher_name}"
    if is_one_of_several:
        title += f" (hand-in {mark.submission.number})"
    rubric, paragraphs = rubric_table(mark.rubric), mark.closing_word.splitlines()
    if mark.total is not None:
        paragraphs.append(f"Your mark: {mark.total:g} of {rubric.maximum:g}")
    levels = [
        f"{criterion.name}: {mark.levels[criterion.name]:g} of {criterion.top:g}"
        for criterion in rubric.criteria
        if mark.levels.get(criterion.name) is not None
    ]
    return Section(title, paragraphs, [*levels, *comments])
