from typing import NamedTuple

from django import template

from accounts.models import User
from survey.access import teaches_in
from survey.in_class import access, consent, placing, questions
from survey.in_class.wording import strata_in_words
from survey.models import InvitedPupil, StudyClass
from tutor.models import Membership

register = template.Library()
register.filter("is_taught_by", teaches_in)
register.filter(strata_in_words)


class Listed(NamedTuple):
    id: int
    title: str
    is_invited: bool = False  # and has not answered
    has_questions: bool = False


def _title(study_class: StudyClass) -> str:
    return placing.latest_version(study_class.study).design.title


@register.filter
def studies_of_pupil(membership: Membership) -> list[Listed]:
    listed = []
    mine = access.study_classes_of(membership.pupil)
    for study_class in mine.filter(school_class=membership.school_class_id).select_related("study"):
        pupil = access.pupil_in(study_class, membership.pupil)
        is_invited = pupil.answer == InvitedPupil.Answer.NONE and consent.is_open_to(pupil)
        has_questions = questions.due_step(pupil) is not None
        listed.append(Listed(study_class.id, _title(study_class), is_invited, has_questions))
    return listed


@register.filter
def studies_of_account(user: User) -> list[Listed]:
    return [Listed(each.id, _title(each)) for each in access.study_classes_of(user)]


register.filter("study_title", _title)
