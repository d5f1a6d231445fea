"""Writing a mark into a platform's gradebook, through LTI's Assignment and Grade Services."""

from contextlib import ExitStack
from datetime import datetime
from typing import Any

import requests
from lti_tool.models import LtiDeployment
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.service_connector import ServiceConnector

from tutor.lti.connection import NotAllowed, PlatformSession
from tutor.models import ClassTask, Mark, PlatformAccount, PlatformCourse
from tutor.models.rubric import rubric_table

NO_COLUMN = (
    "The gradebook has no column for this assignment. Add it to the course as a graded link, and "
    "open that link once."
)


class NotSent(Exception):
    """Its text is for the teacher."""


def column_for(task: ClassTask) -> LineItem:
    """As it is asked for, by deep linking or with the first mark."""
    maximum = rubric_table(task.rubric).maximum
    column: Any = {"label": task.title, "scoreMaximum": maximum, "resourceId": str(task.id)}
    return LineItem(column)


class Gradebooks(ExitStack):
    """One round of sending. Each platform is asked once for an access token."""

    def __init__(self) -> None:
        super().__init__()
        self._connectors: dict[int, ServiceConnector] = {}

    def send(self, course: PlatformCourse, mark: Mark, at: datetime) -> None:
        try:
            self._send(course, mark, at)
        except LtiServiceException as error:
            # The next try asks for a new token, in case this one was the cause.
            self._connectors.pop(course.deployment.registration_id, None)
            raise NotSent(_why(course, error.response)) from error
        except NotAllowed as error:
            raise NotSent(str(error)) from error
        except (requests.ConnectionError, requests.Timeout) as error:
            raise NotSent("The platform could not be reached.") from error
        except (LtiException, OSError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise NotSent("The platform’s answer could not be understood.") from error

    def _send(self, course: PlatformCourse, mark: Mark, at: datetime) -> None:
        if not course.takes_marks:
            raise NotSent("The platform no longer lets the tutor send marks to this course.")
        endpoint: Any = {"scope": course.scopes, "lineitems": course.lineitems_url}
        service = AssignmentsGradesService(self._connector(course.deployment), endpoint)
        work = mark.submission.work
        pupil = PlatformAccount.objects.get(user=work.conversation.owner_id)
        grade = (
            Grade()
            .set_user_id(pupil.subject)
            .set_score_given(float(mark.total or 0))
            .set_score_maximum(rubric_table(mark.rubric).maximum)
            .set_timestamp(at.isoformat(timespec="milliseconds"))
            .set_activity_progress("Completed")
            .set_grading_progress("FullyGraded")
        )
        task = course.school_class.tasks.get(work=work)
        service.put_grade(grade, LineItem({"id": _column_url(course, task, service)}))

    def _connector(self, deployment: LtiDeployment) -> ServiceConnector:
        registration = deployment.registration
        if not (registration.is_active and deployment.is_active):
            raise NotSent("The person who runs this site has switched the platform off.")
        if registration.id not in self._connectors:
            session = self.enter_context(PlatformSession(registration))
            connector = ServiceConnector(registration.to_registration(), session)
            self._connectors[registration.id] = connector
        return self._connectors[registration.id]


def _column_url(course: PlatformCourse, task: ClassTask, service: AssignmentsGradesService) -> str:
    """A launch from the assignment's link names its column. Without one, it is found or made."""
    if column := course.columns.filter(task=task).first():
        return column.url
    if not (course.lineitems_url and service.can_read_lineitem()):
        raise NotSent(NO_COLUMN)
    if service.can_create_lineitem():
        item = service.find_or_create_lineitem(column_for(task), find_by="resource_id")
    elif (existing := service.find_lineitem_by_resource_id(str(task.id))) is not None:
        item = existing
    else:
        raise NotSent(NO_COLUMN)
    if not (url := item.get_id()):
        raise NotSent(NO_COLUMN)
    return course.columns.get_or_create(task=task, defaults={"url": url})[0].url


def _why(course: PlatformCourse, response: requests.Response) -> str:
    """The platform's own words are left out: they can name a pupil, and this is logged."""
    status = response.status_code
    if status >= 500 or status == 429:
        return f"The platform is busy or has a fault (HTTP {status})."
    if status == 401 or response.url == course.deployment.registration.token_url:
        return (
            f"The platform did not accept the tutor’s key (HTTP {status}). Please tell the person "
            "who runs this site."
        )
    return (
        f"The platform refused the mark (HTTP {status}). Check that the pupil and the assignment "
        "are still in the course."
    )
