"""What the tutor keeps of a launch. An e-mail address is not a part of it."""

from typing import Annotated, Any, Self

from lti_tool.lti_core.constants import ContextRole
from lti_tool.lti_core.utils import normalize_role
from lti_tool.models import LtiLaunch
from pydantic import AfterValidator, BaseModel, Field

from tutor.backends.database import storable
from tutor.classes.forms import MAX_NAME_CHARS

DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
ASSISTANT = "http://purl.imsglobal.org/vocab/lis/v2/membership/Instructor#TeachingAssistant"
ASSIGNMENT = "assignment"  # the custom parameter that deep linking puts into a link


def _as_name(text: str) -> str:
    return " ".join(storable(text).split())[:MAX_NAME_CHARS]


Name = Annotated[str, AfterValidator(_as_name)]
Id = Annotated[str, Field(max_length=255, pattern=r"^[^\x00]*$")]
Url = Annotated[str, Field(pattern=r"^(https?://[^\x00\s]+)?$")]


class Gradebook(BaseModel):
    scope: list[Id] = []
    lineitems: Url | None = None
    lineitem: Url | None = None  # the column of the link that was followed


class DeepLinking(BaseModel):
    deep_link_return_url: Annotated[Url, Field(min_length=1)]
    data: str | None = None  # the platform wants it back


class Message(BaseModel):
    subject: Id
    name: Name
    roles: list[Id]
    course_id: Id
    course_title: Name
    assignment: Name
    gradebook: Gradebook | None
    deep_linking: DeepLinking | None

    @classmethod
    def of(cls, launch: LtiLaunch) -> Self:
        course: dict[str, Any] = launch.context_claim or {}
        names = filter(None, map(launch.get_claim, ("given_name", "family_name")))
        return cls(
            subject=launch.get_claim("sub"),
            name=launch.get_claim("name") or " ".join(names),
            roles=[normalize_role(role) for role in launch.roles_claim],
            course_id=str(course.get("id") or ""),
            course_title=course.get("title") or course.get("label") or "Course",
            assignment=str(launch.get_custom_claim(ASSIGNMENT) or ""),
            gradebook=launch.ags_claim,
            deep_linking=launch.get_claim(DEEP_LINKING) if launch.is_deep_link_launch else None,
        )

    @property
    def is_learner(self) -> bool:
        return ContextRole.LEARNER in self.roles

    @property
    def is_teacher(self) -> bool:
        """Only a role in this course counts. Open edX calls learners who run a forum assistants."""
        assists = ASSISTANT in self.roles and not self.is_learner
        return ContextRole.INSTRUCTOR in self.roles or assists
