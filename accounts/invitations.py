"""Signing up with an invitation."""

import hashlib
import secrets
from datetime import datetime
from typing import Any

from allauth.account.views import SignupView
from django.conf import settings
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from accounts.models import Invitation


def invite(uses: int, expires_at: datetime) -> str:
    """The link's path. Only a hash of its code is kept."""
    code = secrets.token_hex(12)
    Invitation.objects.create(code_hash=_hash(code), uses_left=uses, expires_at=expires_at)
    return reverse("invited", args=[code])


def with_code(code: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(code_hash=_hash(code))


def _hash(code: str) -> str:
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()


class InvitedSignup(SignupView):
    def is_open(self) -> bool:
        mode = settings.TUTOR_SIGN_UP
        return mode == "open" or (mode == "invitation" and self._usable().exists())

    def closed(self) -> HttpResponse:
        return render(self.request, "account/signup_closed.html", {"invited": True}, status=403)

    def form_valid(self, form: Any) -> HttpResponse:
        """The use is taken first, since two people can send the form at once for the last one."""
        if (
            not self._usable().update(uses_left=F("uses_left") - 1)
            and settings.TUTOR_SIGN_UP != "open"
        ):
            return self.closed()
        return super().form_valid(form)

    def _usable(self) -> QuerySet[Invitation]:
        return with_code(self.kwargs["code"]).filter(uses_left__gt=0, expires_at__gt=timezone.now())
