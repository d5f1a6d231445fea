"""The desk's tables in one's own data, erasure, retention and backups."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.db import models
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from tests.support.desk_rows import OWN_WORDS, fill_desk
from tests.support.site import PASSWORD
from tutor.models import (
    BankWord,
    Conversation,
    DraftPlan,
    DraftVersion,
    Exam,
    Note,
    NoteAction,
    RubricVersion,
    WordUse,
)
from tutor.operating.backup.tables import fields_of, tables_at
from tutor.operating.retention import delete_due

# A study passes to a colleague, and `erasure.withdraw` empties a participant's rows.
OUTLAST_AN_ACCOUNT = {"survey", "lti_tool"}  # django-lti's table of users stays empty


def leading_to_a_user(follows):
    found = {User}
    while True:
        links = [
            field
            for model in apps.get_models()
            for field in model._meta.concrete_fields
            if field.is_relation
        ]
        more = {field.model for field in links if field.related_model in found and follows(field)}
        if more <= found:
            return found
        found |= more


def tutors_rows():
    return {
        model.__name__: model.objects.count() for model in apps.get_app_config("tutor").get_models()
    }


def test_every_table_that_leads_to_a_user_is_deleted_with_them():
    deleted = leading_to_a_user(lambda field: field.remote_field.on_delete is models.CASCADE)
    left = leading_to_a_user(lambda field: True) - deleted
    left.remove(RubricVersion)  # pupils' work keeps the rubric that it was written to
    assert NoteAction in deleted
    assert {model._meta.app_label for model in left} <= OUTLAST_AN_ACCOUNT


def test_a_backup_has_every_column_of_every_table():
    def columns(tables):
        return {(table._meta.db_table, column) for table in tables for column in fields_of(table)}

    saved = tables_at(MigrationLoader(None).graph.leaf_nodes()).values()
    assert columns(saved) == columns(apps.get_models(include_auto_created=True))


@pytest.mark.django_db
def test_a_learner_downloads_all_of_their_desk_and_then_deletes_it(client, owner, researcher):
    fill_desk(owner, researcher)
    client.force_login(owner)
    download = client.get(reverse("survey:download_my_data"))
    assert [words for words in OWN_WORDS if words not in download.text] == []
    [conversation] = download.json()["conversations"]
    assert (conversation["turns"][0]["estimate"], conversation["language_profiles"]) == (4, [])
    version = conversation["versions"][0]
    assert (version["score"], version["estimate"], version["notes"][0]["actions"][0]["action"]) == (
        3,
        4,
        "disagreed",
    )
    client.post(reverse("survey:my_data"), {"password": PASSWORD, "sure": "on"})
    # The teacher's.
    assert {name for name, count in tutors_rows().items() if count} == {"SchoolClass", "ClassTask"}


@pytest.mark.django_db
def test_what_was_written_in_a_conversation_goes_with_it_when_its_time_is_up(
    owner, researcher, settings
):
    settings.TUTOR_RETENTION_DAYS = 30
    fill_desk(owner, researcher)
    Conversation.objects.update(updated_at=timezone.now() - timedelta(days=31))
    assert delete_due()["conversations"] == 1
    assert not [
        model
        for model in (DraftPlan, DraftVersion, Note, NoteAction, Exam, WordUse)
        if model.objects.exists()
    ]
    assert BankWord.objects.exists()  # it holds none of the learner's writing


@pytest.mark.django_db
def test_only_a_teacher_is_warned_that_their_classes_go_with_their_account(
    client, owner, researcher
):
    fill_desk(owner, researcher)
    for user, warned in [(researcher, True), (owner, False)]:
        client.force_login(user)
        page = client.get(reverse("survey:my_data")).text
        assert ("Your classes are deleted too" in page, "<li>7b</li>" in page) == (warned, warned)
