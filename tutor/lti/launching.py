"""The OpenID Connect steps of a launch: sending the browser to the platform, and checking the
signed message that it brings back.

pylti1p3 finds the platform's key and checks the message's form. The rest is done here, because it
takes the same launch again for a day, with or without its cookie, takes a token that has no expiry,
and allows no difference between clocks. django-lti would also store any deployment that it meets.
"""

import hashlib
import logging
import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

import jwt
from django.core import signing
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.utils import timezone
from lti_tool.models import LtiDeployment, LtiLaunch, LtiRegistration
from lti_tool.utils import DjangoToolConfig
from pylti1p3.contrib.django import DjangoMessageLaunch
from pylti1p3.exception import LtiException

from tutor.backends.database import storable
from tutor.lti import Refused
from tutor.lti.claims import Message
from tutor.lti.connection import PlatformSession
from tutor.models.lti import LAUNCH_LIFE, Launch, old_launches

DEPLOYMENT = "https://purl.imsglobal.org/spec/lti/claim/deployment_id"
STATE_LIFE = timedelta(minutes=10)  # less than LAUNCH_LIFE, so a nonce outlasts its state
CLOCKS_DIFFER = timedelta(minutes=1)
# What the libraries raise when a key or a claim has the wrong shape.
MALFORMED = (LtiException, jwt.PyJWTError, AttributeError, LookupError, TypeError, ValueError)

UNKNOWN_PLATFORM = "This learning platform is not registered here, or it is switched off."
NOT_BEGUN = "This sign-in did not start at your learning platform."
EXPIRED = "This sign-in is too old."
USED = "This sign-in was already used."
WRONG_SIGNATURE = "This sign-in does not have your learning platform’s signature."
FOR_ANOTHER = "This sign-in was made for another tool or another platform."
NO_KEYS = "The tutor could not get your learning platform’s key, so it cannot check this sign-in."
INCOMPLETE = "The message from your learning platform is not a complete LTI 1.3 launch."

log = logging.getLogger(__name__)


def registration_for(sent: Mapping[str, Any]) -> LtiRegistration:
    """A platform need not say its client ID, if it has only one here."""
    if not (sent.get("iss") and sent.get("login_hint")):
        raise Refused(NOT_BEGUN)
    candidates = LtiRegistration.objects.active().filter(issuer=storable(sent["iss"]))
    if client_id := sent.get("client_id"):
        candidates = candidates.filter(client_id=storable(client_id))
    if len(candidates) != 1:
        raise Refused(UNKNOWN_PLATFORM)
    return candidates[0]


def authentication_url(
    registration: LtiRegistration, sent: Mapping[str, Any], launch_url: str, cookie: str
) -> str:
    """The state is signed, so nothing is stored for a visitor whom nobody has vouched for."""
    nonce = secrets.token_urlsafe(24)
    state = {"nonce": nonce, "registration": registration.id, "browser": browser_hash(cookie)}
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": registration.client_id,
        "redirect_uri": launch_url,
        "state": signing.dumps(state, salt=__name__),
        "nonce": nonce,
    } | {hint: sent[hint] for hint in ("login_hint", "lti_message_hint") if hint in sent}
    return registration.auth_url + ("&" if "?" in registration.auth_url else "?") + urlencode(query)


def browser_hash(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()


def accept(request: HttpRequest) -> Launch:
    """Checks a posted launch, and uses up its nonce."""
    state = _state_of(request)
    registration = LtiRegistration.objects.active().filter(id=state["registration"]).first()
    if registration is None:
        raise Refused(UNKNOWN_PLATFORM)
    try:
        with PlatformSession(registration) as session:
            launch = _SignedLaunch(request, registration, session).checked(state["nonce"])
        message = Message.of(launch)
    except MALFORMED as error:
        log.warning("A launch from %s is malformed: %s", registration.name, type(error).__name__)
        raise Refused(INCOMPLETE) from error
    deployment = _deployment(registration, storable(str(launch.get_claim(DEPLOYMENT))))
    old_launches().delete()
    try:
        with transaction.atomic():
            return Launch.objects.create(
                nonce=state["nonce"],
                deployment=deployment,
                browser=state["browser"],
                message=message.model_dump(),
            )
    except IntegrityError:
        raise Refused(USED) from None


def launch_with(ticket: str) -> tuple[Launch, Message]:
    launches = Launch.objects.filter(
        ticket=storable(ticket),
        created_at__gte=timezone.now() - LAUNCH_LIFE,
        deployment__is_active=True,
        deployment__registration__is_active=True,
    )
    launch = launches.select_related("deployment__registration").first()
    if launch is None or launch.message is None:
        raise Refused(USED if launch else EXPIRED)
    return launch, Message.model_validate(launch.message)


def use_up(launch: Launch) -> None:
    """Of two requests with one ticket, only the first gets past this."""
    if not Launch.objects.filter(nonce=launch.nonce, message__isnull=False).update(message=None):
        raise Refused(USED)


def _state_of(request: HttpRequest) -> dict[str, Any]:
    try:
        state = signing.loads(request.POST.get("state", ""), salt=__name__, max_age=STATE_LIFE)
    except signing.SignatureExpired:
        raise Refused(EXPIRED) from None
    except signing.BadSignature:
        raise Refused(NOT_BEGUN) from None
    if "error" in request.POST:
        raise Refused("Your learning platform did not sign you in. You may be signed out there.")
    return state


def _deployment(registration: LtiRegistration, deployment_id: str) -> LtiDeployment:
    deployment = registration.deployments.active().filter(deployment_id=deployment_id).first()
    if deployment is None:
        raise Refused(
            "This part of your learning platform is not registered here. Its deployment ID is "
            f"“{deployment_id[:255]}”."
        )
    return deployment


class _SignedLaunch(DjangoMessageLaunch):
    """A launch that must come from the platform that the browser was sent to."""

    def __init__(
        self, request: HttpRequest, registration: LtiRegistration, session: PlatformSession
    ) -> None:
        super().__init__(request, DjangoToolConfig(registration.uuid), requests_session=session)
        self.set_auto_validation(False)
        self._expected, self._token = registration, request.POST.get("id_token", "")

    def get_iss(self) -> str:
        return self._expected.issuer

    def get_client_id(self) -> str:
        return self._expected.client_id

    def checked(self, nonce: str) -> LtiLaunch:
        self.validate_jwt_format().validate_registration()
        claims = self._decoded(self._platform_key())
        is_shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
        if (is_shared or "azp" in claims) and claims.get("azp") != self.get_client_id():
            raise Refused(FOR_ANOTHER)
        if claims["nonce"] != nonce:
            raise Refused(USED)  # it answered some other login
        self.validate_message()
        if not (self.is_resource_launch() or self.is_deep_link_launch()):
            raise Refused("The tutor does not offer what this link asks for.")
        return LtiLaunch(self)

    def fetch_public_key(self, key_set_url: str) -> Any:
        try:
            key_set = super().fetch_public_key(key_set_url)
            return {"keys": list(key_set["keys"])}
        except MALFORMED as error:
            log.error("The keys of %s could not be read from %s", self._expected.name, key_set_url)
            raise Refused(NO_KEYS) from error

    def _platform_key(self) -> str:
        try:
            return self.get_public_key()[0]
        except LtiException as error:
            raise Refused(WRONG_SIGNATURE) from error

    def _decoded(self, key: str) -> dict[str, Any]:
        try:
            return jwt.decode(
                self._token,
                key,
                algorithms=["RS256", "RS384", "RS512"],
                audience=self.get_client_id(),
                issuer=self.get_iss(),
                leeway=CLOCKS_DIFFER,
                options={"require": ["exp", "iat", "sub", "nonce", DEPLOYMENT]},
            )
        except jwt.ExpiredSignatureError:
            raise Refused(EXPIRED) from None
        except jwt.ImmatureSignatureError:
            raise Refused("The clocks of your learning platform and the tutor differ.") from None
        except (jwt.InvalidAudienceError, jwt.InvalidIssuerError):
            raise Refused(FOR_ANOTHER) from None
        except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
            raise Refused(WRONG_SIGNATURE) from None
