"""An operator makes teachers in the browser."""

import pytest
from django.test import Client
from django.urls import reverse

from accounts.models import User
from tests.support.class_kit import signed_in, text_of
from tests.support.site import PASSWORD

pytestmark = pytest.mark.django_db
PAGE = "/teachers/"


@pytest.fixture
def operator():
    return signed_in(User.objects.create_user("operator", is_staff=True))


def change(operator, user, action):
    return operator.post(reverse("classes:change_teacher", args=[user.id]), {"action": action})


def test_a_new_teacher_chooses_a_password_by_a_link_that_is_then_given_no_more(operator):
    operator.post(PAGE, {"username": "Ito"})
    ito, theirs = User.objects.get(username="ito"), Client()
    form = theirs.get(change(operator, ito, "link").context["link"])["Location"]
    theirs.post(form, {"password1": PASSWORD, "password2": PASSWORD})
    landed = theirs.post(reverse("account_login"), {"login": "ito", "password": PASSWORD})
    assert landed["Location"] == reverse("classes:classes")
    assert change(operator, ito, "link").status_code == 302
    change(operator, ito, "remove")
    assert theirs.get(reverse("classes:classes")).status_code == 403


def test_an_account_that_exists_needs_the_tick_and_keeps_its_password(operator, owner):
    assert "This account exists" in text_of(operator.post(PAGE, {"username": "owner"}))
    assert not User.objects.filter(is_teacher=True).exists()
    shown = text_of(operator.post(PAGE, {"username": "owner", "existing": "on"}, follow=True))
    assert "owner is now a teacher" in shown and "/password/reset/" not in shown


@pytest.mark.parametrize("form", [{"username": "ms ito"}, {"username": "ito", "existing": "on"}])
def test_a_wrong_username_makes_nobody(operator, form):
    assert operator.post(PAGE, form).context["form"].errors and User.objects.count() == 1
