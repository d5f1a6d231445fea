import json
import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.models import User
from tests.support.site import PASSWORD

pytestmark = pytest.mark.django_db


def command(*args):
    out = StringIO()
    call_command(*args, "--json", stdout=out)
    return json.loads(out.getvalue())


def signs_in(username, password=PASSWORD):
    return (
        Client().post("/accounts/login/", {"login": username, "password": password}).status_code
        == 302
    )


def choose_password(link, password):
    client = Client()
    form = client.get(link[link.index("/accounts/") :])
    if form.status_code == 302:
        client.post(form.url, {"password1": password, "password2": password})


@pytest.mark.sqlite_is_enough
def test_200_people_behind_one_address_sign_up_with_no_mail_server():
    for number in range(200):
        Client().post("/accounts/signup/", {"username": f"pupil{number}", "password1": PASSWORD})
    assert User.objects.filter(is_researcher=False).count() == 200
    assert signs_in("Pupil199")


def test_wrong_passwords_lock_that_account_and_not_its_neighbours(owner, outsider):
    for _ in range(12):
        assert not signs_in("owner", "a wrong guess")
    assert not signs_in("owner")
    assert signs_in("outsider")


def test_an_operators_reset_link_works_once(owner):
    link = command("reset_password", "Owner")["link"]
    choose_password(link, "first-new-password")
    choose_password(link, "second-new-password")
    assert signs_in("owner", "first-new-password")


def test_a_new_researcher_has_no_password_until_they_choose_one():
    link = command("researcher", "ada")["link"]
    ada = User.objects.get(username="ada")
    assert ada.is_researcher and not ada.has_usable_password()
    choose_password(link, PASSWORD)
    assert signs_in("ada")


def test_a_learner_can_be_made_a_researcher_and_a_learner_again(owner):
    assert command("researcher", "owner") == {
        "username": "owner",
        "is_researcher": True,
        "link": None,
    }
    command("researcher", "owner", "--remove")
    assert not User.objects.get().is_researcher and signs_in("owner")


@pytest.mark.parametrize(
    "args", [("reset_password", "nobody"), ("researcher", "two words"), ("researcher", "")]
)
def test_a_bad_username_is_refused(args):
    with pytest.raises(CommandError):
        command(*args)
    assert not User.objects.exists()


def test_a_mailed_reset_link_leads_to_the_site_whatever_host_was_asked(
    client, settings, mailoutbox
):
    settings.EMAIL_HOST, settings.TUTOR_SITE_URL, settings.ALLOWED_HOSTS = (
        "mail.example",
        "https://tutor.example",
        ["*"],
    )
    User.objects.create_user("ada", "ada@example.org", PASSWORD)
    client.post(
        "/accounts/password/reset/", {"email": "ada@example.org"}, headers={"host": "other.example"}
    )
    [link] = re.findall(r"https?://\S+", mailoutbox[0].body)
    assert link.startswith("https://tutor.example/")
    choose_password(link, "a-new-password")
    assert signs_in("ada", "a-new-password")


def test_a_reset_link_lifts_the_lock_and_says_plainly_when_it_is_used(client, owner):
    assert not any(signs_in("owner", guess) for guess in [*"12345", PASSWORD])
    link = command("reset_password", "owner")["link"]
    choose_password(link, "first-new-password")
    assert signs_in("owner", "first-new-password")
    page = client.get(link[link.index("/accounts/") :]).text
    assert "<h1>This link no longer works</h1>" in page and "Token" not in page


@pytest.mark.parametrize(
    ("role", "page"),
    [("teacher", "/classes/"), ("operator", "/status/"), ("researcher", "/studies/")],
)
def test_someone_with_a_role_lands_at_their_work_and_is_not_asked_about_their_english(
    client, role, page
):
    choose_password(command(role, "ada")["link"], PASSWORD)
    assert (
        client.post("/accounts/login/", {"login": "ada", "password": PASSWORD})["Location"] == page
    )
    assert client.get(page).status_code == client.get("/").status_code == 200
