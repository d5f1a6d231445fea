import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import default_token_generator
from allauth.account.models import EmailConfirmation
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from accounts.models import User

log = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return settings.TUTOR_SIGN_UP == "open"

    def get_login_redirect_url(self, request: Any) -> str:
        """Each role lands at its own work."""
        user = request.user
        pages = {
            "survey:studies": user.is_researcher,
            "classes:classes": user.is_teacher,
            "status": user.is_staff,
            "survey:my_rating": user.is_rater,
        }
        return reverse(next((page for page, is_theirs in pages.items() if is_theirs), "home"))

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Wrong guesses count against one password, so every kind of reset lifts the lock."""
        name = credentials.get("username", credentials.get("email", "")).lower()
        password = User.objects.filter(username=name).values_list("password", flat=True).first()
        return f"{name}:{password}"

    def get_reset_password_from_key_url(self, key: str) -> str:
        """Never built from the request: whoever asks for the e-mail chooses its Host header."""
        uid, _, token = key.partition("-")
        return settings.TUTOR_SITE_URL + _reset_path(uid, token)

    def get_email_confirmation_url(
        self, request: HttpRequest, emailconfirmation: EmailConfirmation
    ) -> str:
        path = reverse("account_confirm_email", args=[emailconfirmation.key])
        return settings.TUTOR_SITE_URL + path

    def send_mail(self, template_prefix: str, email: str, context: dict) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        # An error page would tell a stranger that the address has an account.
        except OSError as error:
            log.error("An e-mail could not be sent through %s: %s", settings.EMAIL_HOST, error)
            # Only the owner of an account is told: see email_confirmation_sent.txt.
            self.request.mail_failed = True


def reset_path(user: User) -> str:
    """Where this user can choose a new password, once."""
    return _reset_path(user_pk_to_url_str(user), default_token_generator.make_token(user))


def _reset_path(uid: str, token: str) -> str:
    return reverse("account_reset_password_from_key", kwargs={"uidb36": uid, "key": token})
