"""`backup` and `restore`. They also run with --postgres."""

import io
import json
import sqlite3
import threading
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from lti_tool.models import Key, LtiRegistration

from accounts.models import User
from survey.demo.simulating import simulate
from survey.models import Study
from survey.taking_part.enrolment import holder_of, join
from tests.support.desk_rows import fill_desk
from tests.support.learner import Learner, has_words
from tests.support.results_kit import open_study
from tests.support.services import Postgres
from tests.support.site import PASSWORD, Site
from tutor.models import PlatformAccount, StepRecord, Turn
from tutor.operating.backup import restoring, saving

MOMENT = datetime(2026, 3, 1, 9, 30, 5, 123456, tzinfo=UTC)
TEXT = '你好 😀 "quoted", \\N\r\nand a second line'
# Never made again: old files must open.
FIRST_FORMAT = Path(__file__).parents[2] / "data" / "backup-format-1.zip"


def run(*args):
    call_command(*map(str, args), stdout=io.StringIO())


def everything():
    models = apps.get_models(include_auto_created=True)
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models
    }


def schema():
    """Without the names of indexes, which depend on how a table came about."""
    look, parts = connection.introspection, set()
    with connection.cursor() as cursor:
        for table in look.table_names():
            for column in look.get_table_description(cursor, table):
                parts.add((table, column.name, column.type_code, column.null_ok, column.default))
            for rule in look.get_constraints(cursor, table).values():
                kinds = [rule[kind] for kind in ("unique", "check", "index", "foreign_key")]
                parts.add((table, *rule["columns"], *kinds))
    return parts


@pytest.fixture
def filled(transactional_db, researcher, owner, conversation):
    study = simulate(participants=3, owner=researcher)
    study.colleagues.add(owner)
    study.exports.create(archive=bytes(range(256)))
    conversation.turns.create(
        key="1", message=TEXT, status="done", created_at=MOMENT, profile={"goal": TEXT}
    )
    work = fill_desk(owner, teacher=researcher).class_work
    Key.objects.generate()
    deployment = LtiRegistration.objects.create(name="Moodle").deployments.create()
    course = work.task.school_class.platform_courses.create(deployment=deployment, scopes=[TEXT])
    course.deliveries.create(work=work, tries=1)
    PlatformAccount.objects.create(user=owner, issuer="https://example.org", subject=TEXT)


@pytest.fixture
def file(filled, tmp_path):
    run("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def rewritten(file, name, change):
    with zipfile.ZipFile(file) as old:
        members = {each: old.read(each) for each in old.namelist()}
    with zipfile.ZipFile(file, "w") as new:
        for each, content in members.items():
            new.writestr(each, change(content) if each == name else content)


def test_a_restore_brings_back_every_row_and_only_when_told_to(filled, tmp_path):
    before, file = everything(), tmp_path / "site.zip"
    run("backup", file)
    assert file.stat().st_mode & 0o077 == 0
    Turn.objects.all().delete()
    User.objects.create_user("later")
    with pytest.raises(CommandError, match="--overwrite"):
        run("restore", file)
    assert User.objects.filter(username="later").exists()
    run("restore", file, "--overwrite")
    assert everything() == before
    assert User.objects.create_user("next").pk > max(row["id"] for row in before["accounts.User"])


def test_passwords_codes_and_sign_ins_outlive_a_new_secret_key(
    filled, researcher, owner, settings, tmp_path
):
    participant, code = join(open_study(researcher))
    signed_in, ended = Client(), Client()
    signed_in.force_login(researcher)
    ended.force_login(owner)
    owner.set_password("another-one-77")
    owner.save()
    run("backup", tmp_path / "site.zip")
    settings.SECRET_KEY = "the key of another site"
    run("restore", tmp_path / "site.zip", "--overwrite")
    assert (holder_of(code), authenticate(username="researcher", password=PASSWORD)) == (
        participant,
        researcher,
    )
    assert (signed_in.get("/profile/").status_code, ended.get("/profile/").status_code) == (
        200,
        302,
    )


def test_a_backup_is_of_one_moment_and_lets_writers_on(filled, tmp_path, monkeypatch):
    def write():
        User.objects.create_user("meanwhile").conversations.create().turns.create(
            key="1", message="Hi"
        )
        connection.close()

    def rows_of(table, read=saving.rows_of):
        if table._meta.db_table == "tutor_turn":
            (writer := threading.Thread(target=write)).start()
            writer.join(20)
        return read(table)

    turns = Turn.objects.count()
    monkeypatch.setattr(saving, "rows_of", rows_of)
    run("backup", tmp_path / "site.zip")
    assert Turn.objects.count() == turns + 1
    assert zipfile.ZipFile(tmp_path / "site.zip").read("tutor_turn.jsonl").count(b"\n") == turns


def test_a_damaged_or_newer_file_is_refused_before_anything_changes(file, monkeypatch):
    monkeypatch.setattr(restoring, "_drop_tables", lambda: pytest.fail("The restore began."))
    whole = file.read_bytes()
    inside = zipfile.ZipFile(file).getinfo("tutor_steprecord.jsonl").header_offset + 200
    for content in (
        b"",
        b"text",
        whole[: len(whole) // 2],
        whole[:-1],
        whole[:inside] + b"oops" + whole[inside + 4 :],
    ):
        file.write_bytes(content)
        with pytest.raises(CommandError, match="damaged"):
            run("restore", file, "--overwrite")
    for name, old, new, words in [
        ("accounts_user.jsonl", b"owner", b"other", "checksum of accounts_user"),
        ("manifest.json", b'"format_version": 1', b'"format_version": 2', "newer version"),
        ("manifest.json", b"0001_initial", b"9999_from_the_future", "newer version"),
    ]:
        file.write_bytes(whole)
        rewritten(file, name, lambda content, old=old, new=new: content.replace(old, new))
        with pytest.raises(CommandError, match=words):
            run("restore", file, "--overwrite")


def test_a_restore_that_fails_midway_leaves_the_old_data(file, monkeypatch):
    def fill(table, *args, write=restoring.fill):
        if table._meta.db_table == "tutor_turn":
            raise OSError("No space left on device")
        write(table, *args)

    User.objects.create_user("later")
    before = everything()
    monkeypatch.setattr(restoring, "fill", fill)
    with pytest.raises(CommandError, match="No space"):
        run("restore", file, "--overwrite")
    assert everything() == before


def test_a_failed_backup_leaves_the_last_one_and_other_files_are_never_replaced(file, monkeypatch):
    last = file.read_bytes()
    monkeypatch.setattr(saving.sign_ins, "valid", lambda _: open("/no/such/disk"))  # noqa: PTH123, SIM115
    with pytest.raises(CommandError):
        run("backup", file)
    assert ([*file.parent.iterdir()], file.read_bytes()) == ([file], last)
    file.write_text("My thesis")
    with pytest.raises(CommandError, match="not a backup"):
        run("backup", file)


def test_a_backup_from_an_earlier_migration_is_brought_up_to_date(transactional_db, tmp_path):
    assert ["tutor", "0004_place_in_line"] not in json.loads(
        zipfile.ZipFile(FIRST_FORMAT).read("manifest.json")
    )["migrations"]
    run("backup", tmp_path / "empty.zip")
    run("restore", tmp_path / "empty.zip")
    of_a_new_site = schema()
    run("restore", FIRST_FORMAT)
    assert schema() == of_a_new_site
    turn = Turn.objects.get(conversation__owner__username="owner")
    assert (turn.message, turn.created_at, turn.queue_ms) == (TEXT, MOMENT, 0)
    assert (Study.objects.get().participants.count(), StepRecord.objects.exists()) == (2, True)
    assert not turn.conversation.owner.jobs.exists()  # a table that came later


def test_a_live_site_moves_to_postgresql_and_back_and_its_running_turn_resumes(
    site, fake, tmp_path
):
    def tables(file):
        with zipfile.ZipFile(file) as archive:
            # Made anew.
            names = set(archive.namelist()) - {
                "manifest.json",
                "sign-ins.jsonl",
                "django_session.jsonl",
            }
            return {name: [*map(parsed, archive.open(name))] for name in names}

    def parsed(line):
        return [*map(as_json, json.loads(line))]

    def as_json(value):  # PostgreSQL puts the keys of JSON in its own order
        try:
            return json.loads(value)
        except (TypeError, ValueError):
            return value

    first, second, third = (tmp_path / f"{number}.zip" for number in range(3))
    site.manage("restore", FIRST_FORMAT)
    learner, gate = Learner(site), fake.hold("reply")
    learner.send()
    learner.last_turn_when(has_words)
    site.manage("backup", first)
    site.kill()
    gate.release()
    calls = len(fake.requests)

    with Postgres() as postgres:
        moved = Site(tmp_path / "moved", fake, DATABASE_URL=postgres.url)
        moved.manage("restore", first)
        moved.manage("backup", second)
        assert tables(second) == tables(first)
        with moved:
            learner.site, learner.http.base_url = moved, moved.url
            assert learner.result()["status"] == "done"
            assert len(fake.requests) == calls + 1
            Learner(moved)  # its row needs the next ID
            moved.manage("restore", second, "--overwrite")
            assert (
                learner.result()["status"],
                len(moved.rows("SELECT id FROM accounts_user")),
            ) == ("done", 4)

    site.manage("restore", second, "--overwrite")
    site.manage("backup", third)
    assert tables(third) == tables(first)
    with closing(sqlite3.connect(site.folder / "tutor.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
