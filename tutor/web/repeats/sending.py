"""One sending of a form: claiming it among all processes, and keeping its answer."""

import hashlib
import json
import time
from base64 import urlsafe_b64encode
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tutor.models import SentForm
from tutor.web.repeats import FIELD

# After this long with no answer, the first request's process is taken for dead.
ABANDONED = timedelta(seconds=60)
LOOK_EVERY_SECONDS = 0.1


class Sending:
    """The same key with other values is another sending, so a form can be changed after Back."""

    def __init__(self, request: HttpRequest) -> None:
        form = repr((request.POST[FIELD], request.get_full_path()))
        sent = repr((form, list(request.POST.lists()), _files_of(request)))
        self._form, self._id = _hash("form", form).hex(), _hash("id", sent).hex()
        # An answer can hold a password or a session.
        self._cipher = Fernet(urlsafe_b64encode(_hash("cipher", sent)))

    def earlier_answer(self) -> dict[str, Any] | None:
        """Waits for it, if the same form is at work.

        None means that this request must do the work.
        """
        while True:
            earlier = self._row().first()
            if earlier and earlier.answer:
                return json.loads(self._cipher.decrypt(earlier.answer))
            if self._take_over(earlier) if earlier else self._claim():
                return None
            time.sleep(LOOK_EVERY_SECONDS)

    def keep(self, answer: dict[str, Any]) -> None:
        """Only a form's last answer is kept, so that a name can be changed to A, to B, and to A
        again.
        """
        with transaction.atomic():
            self._row().update(answer=self._cipher.encrypt(json.dumps(answer).encode()).decode())
            answered = SentForm.objects.filter(form=self._form).exclude(answer="")
            answered.exclude(id=self._id).delete()
            oldest = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
            SentForm.objects.filter(claimed_at__lt=oldest).delete()

    def release(self) -> None:
        self._row().delete()

    def _claim(self) -> bool:
        try:
            with transaction.atomic():
                SentForm.objects.create(id=self._id, form=self._form)
        except IntegrityError:
            return False
        return True

    def _take_over(self, earlier: SentForm) -> bool:
        now = timezone.now()
        unchanged = self._row().filter(answer="", claimed_at=earlier.claimed_at)
        return now - earlier.claimed_at > ABANDONED and bool(unchanged.update(claimed_at=now))

    def _row(self) -> QuerySet[SentForm]:
        return SentForm.objects.filter(id=self._id)


def _hash(purpose: str, text: str) -> bytes:
    return salted_hmac(f"tutor.repeats.{purpose}", text, algorithm="sha256").digest()


def _files_of(request: HttpRequest) -> list[tuple[str, str | None, str]]:
    digests = []
    for field, files in request.FILES.lists():
        for file in files:
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            digests.append((field, file.name, digest.hexdigest()))
    return digests
