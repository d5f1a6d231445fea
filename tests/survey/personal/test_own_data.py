"""Downloading and deleting one's own data."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from allauth.account.models import EmailAddress
from django.db import connection, transaction

from accounts.models import User
from tests.support.class_kit import add_version, signed_in
from tests.support.site import PASSWORD
from tutor.models import LanguageCheck
from tutor.operating import retention, wiping


@pytest.mark.django_db
def test_the_download_has_every_address_and_field_and_nothing_of_the_operators(owner, outsider):
    for address in ("first@example.org", "second@example.org"):
        EmailAddress.objects.create(user=owner, email=address)
    outsider.conversations.create(draft="Not yours.")
    conversation = owner.conversations.create(rubric="email", draft="He go.")
    add_version(conversation, "He go.", slips=[("agreement", "go")]).notes.update(fix="goes")
    conversation.turns.create(
        key="a", message="Hi", task="An older task", cause="http://inner.example failed"
    )
    LanguageCheck.objects.create(conversation=conversation, text="As it was checked.")
    download = signed_in(owner).get("/my-data/download/")
    [told], addresses = (
        download.json()["conversations"],
        download.json()["account"]["email_addresses"],
    )
    assert {each["email"] for each in addresses} == {"first@example.org", "second@example.org"}
    assert told["rubric"] == told["versions"][0]["rubric"] == "email" and told["exam"] is None
    assert (told["versions"][0]["notes"][0]["fix"], told["turns"][0]["task"]) == (
        "goes",
        "An older task",
    )
    assert told["language_check"]["text"] == "As it was checked."
    assert not [
        secret
        for secret in ("inner.example", "Not yours", owner.password)
        if secret in download.text
    ]


def on_disk():
    file = Path(connection.settings_dict["NAME"])
    return b"".join(
        each.read_bytes() for each in file.parent.glob(f"{file.name}*") if "shm" not in each.name
    )


@pytest.fixture
def writers(transactional_db):
    """Their drafts grow side by side, so rows move between pages and leave copies."""
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's files are its own.")
    rng, drafts = random.Random(1), []
    users = [User.objects.create_user(f"writer-{name}", password=PASSWORD) for name in "abcdef"]
    with transaction.atomic():
        for _ in range(200):
            drafts.append(rng.choice(users).conversations.create())
            for each in rng.choices(drafts[-30:], k=3):
                each.draft = f"{each.owner.username} " * rng.randint(1, 200)
                each.save(update_fields=["draft"])
    return users


def delete_account(user):
    assert (
        signed_in(user).post("/my-data/", {"password": PASSWORD, "sure": "on"}).status_code == 302
    )


def test_a_deleted_account_is_in_neither_the_file_nor_its_log(writers):
    for user in writers:
        assert user.username.encode() in on_disk()
        delete_account(user)
        assert user.username.encode() not in on_disk()


def test_a_long_reader_only_puts_the_wipe_off(writers, monkeypatch):
    monkeypatch.setattr(wiping, "WAIT_SECONDS", 0)
    with closing(sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT 1 FROM accounts_user").fetchall()
        delete_account(writers[0])
        assert b"writer-a" in on_disk()
    wiping.go_on()
    assert b"writer-a" not in on_disk()


def test_deleted_conversations_leave_the_file_with_the_daily_retention(writers):
    writers[0].conversations.all().delete()
    retention.delete_due()
    assert b"writer-a writer-a" not in on_disk()
