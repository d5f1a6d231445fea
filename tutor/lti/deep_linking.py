"""The signed answer that tells a platform which link a teacher chose."""

from typing import Any

from lti_tool.models import LtiDeployment
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource

from tutor.lti.claims import ASSIGNMENT, DeepLinking
from tutor.lti.gradebook import column_for
from tutor.models import ClassTask


def signed_link(
    deployment: LtiDeployment, asked: DeepLinking, launch_url: str, task: ClassTask | None
) -> str:
    """With no assignment, the link opens the class as a whole."""
    link = DeepLinkResource().set_url(launch_url).set_title("MetaCrit Tutor")
    # Even when it is empty, so that it replaces the assignment of a link that is being edited.
    link.set_custom_params({ASSIGNMENT: str(task.id) if task else ""})
    if task:
        link.set_title(task.title).set_lineitem(column_for(task))
    settings: Any = asked.model_dump()
    answer = DeepLink(deployment.registration.to_registration(), deployment.deployment_id, settings)
    claims = answer.get_message_jwt([link])
    # pylti1p3 would send the claim `data` as null when the platform gave none.
    return answer.encode_jwt({name: value for name, value in claims.items() if value is not None})
