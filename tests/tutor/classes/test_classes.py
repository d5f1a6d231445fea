"""Joining a class, its tasks, and what its teacher can and cannot read."""

import io
import json
import re
import zipfile

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from accounts.models import User
from survey import export
from survey.export import archive
from survey.taking_part.enrolment import join
from tests.support.class_kit import TASK, Pupil, Room, add_version, signed_in, text_of
from tests.support.participant_kit import make_study
from tests.support.results_kit import add_turn, changed, finisher
from tests.support.site import PASSWORD
from tutor.classes import pupils
from tutor.models import ClassAlert, Membership
from tutor.practice.tasks import bank

pytestmark = pytest.mark.django_db
NEW = {"name": "Ana", "username": "ana", "password": PASSWORD}
MARKUP = "<img src=x onerror=a()>"


@pytest.fixture
def room():
    return Room()


def run(*arguments):
    out = io.StringIO()
    call_command(*arguments, "--json", stdout=out)
    return json.loads(out.getvalue())


def can_sign_in(username, password):
    return (
        Client()
        .post(reverse("account_login"), {"login": username, "password": password})
        .status_code
        == 302
    )


def test_the_command_makes_a_teacher_who_is_no_researcher(owner):
    client = signed_in(owner)
    assert "metacrit-tutor teacher owner" in text_of(client.get("/classes/"), 403)
    assert run("teacher", "Owner") == {"username": "owner", "is_teacher": True, "link": None}
    assert "Make your first class" in text_of(client.get("/classes/"))
    assert [
        client.get(reverse(page)).status_code for page in ("upload_essays", "survey:studies")
    ] == [200, 403]
    assert "/accounts/" in run("teacher", "new")["link"]


def test_a_teacher_without_the_role_loses_the_class_and_nobody_can_join_it(room):
    run("teacher", "ito", "--remove")
    room.read("class", status=404)
    assert "takes no new pupils" in text_of(Client().post(room.link, NEW), 403)


@pytest.mark.parametrize("sign_up", ["open", "invitation", "closed"])
def test_a_pupil_is_told_what_is_shared_and_joins_by_code_with_no_address(
    room, client, settings, sign_up
):
    settings.TUTOR_SIGN_UP = sign_up
    page = text_of(
        client.post("/class/", {"code": f" {room.school_class.spaced_code.lower()} "}, follow=True)
    )
    assert (
        "Your teacher can read your work" in page
        and "it tells your teacher" in page
        and 'type="email"' not in page
    )
    joined = client.post(
        room.link, {"name": " 李  娜 ", "username": "Li", "password": f"{PASSWORD} "}, follow=True
    )
    assert "You are now in the class" in text_of(joined)
    assert "李 娜" in room.read("class") and can_sign_in("LI", f"{PASSWORD} ")
    assert (
        "already in this class" in text_of(client.post(room.link, NEW))
        and Membership.objects.count() == 1
    )


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"username": "ITO"}, "already exists"),
        ({"username": "ｉｔｏ"}, "already exists"),
        ({"username": "two words"}, "valid username"),
        ({"password": "short"}, "too short"),
        ({"name": " "}, "write something"),
        ({"name": "a" * 101}, "The most you can use is 100"),
        ({"name": "a\0"}, "Null characters"),
    ],
)
def test_a_mistake_on_joining_is_named_and_makes_no_account(room, client, wrong, message):
    assert message in text_of(client.post(room.link, NEW | wrong)) and User.objects.count() == 1


def test_only_wrong_codes_are_limited_whether_typed_or_in_a_link(room, client, settings):
    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | {"wrong_code": "4/m/ip"}
    for number in range(8):
        Pupil(room, f"pupil{number}")
    for _ in range(2):
        assert "do not know this code" in text_of(client.post("/class/", {"code": "WRONG"}), 404)
        assert "do not know this code" in text_of(client.get("/class/WRONG/"), 404)
    assert {client.get(path).status_code for path in ("/class/WRONG/", room.link)} == {429}


def test_a_closed_or_full_class_and_an_old_code_let_nobody_in(room, client, monkeypatch):
    room.post("joining", action="close")
    assert "takes no new pupils" in text_of(client.post(room.link, NEW), 403)
    room.post("joining", action="open")
    Pupil(room, "Ben")
    monkeypatch.setattr(pupils, "MOST_PUPILS", 1)
    assert "is full" in text_of(client.post(room.link, NEW), 403)
    room.post("joining", action="renew")
    assert client.post(room.link, NEW).status_code == 404 and User.objects.count() == 2


def test_a_participants_account_cannot_join_even_with_a_password(room, fake):
    user = join(make_study())[0].user
    assert signed_in(user).post(room.link, NEW)["Location"] == reverse("survey:step")
    user.set_password(PASSWORD)
    user.save()
    assert "belongs to a study" in text_of(signed_in(user).post(room.link, NEW), 403)
    assert not Membership.objects.exists()


def test_a_task_from_the_bank_is_started_once_with_its_text_rubric_and_target(room):
    chosen, ana = list(bank().values())[-1], Pupil(room)
    form = room.client.get(room.url("new_task"), {"from": chosen.key}).context["form"]
    task = room.set_task(**{name: form.initial[name] for name in TASK})
    assert f"Start {chosen.title}" in text_of(ana.client.get("/"))
    work = ana.start(task)
    assert (work.task, work.rubric, work.word_target) == (chosen.text, chosen.rubric, chosen.words)
    assert ana.start(task) == work and f"Open {chosen.title}" in text_of(ana.client.get("/"))
    room.post("edit_task", task.id, **TASK | {"words": ""})
    assert (
        Pupil(room, "Ben").start(task).task == TASK["text"] and ana.start(task).task == chosen.text
    )
    room.post("delete_task", task.id)
    assert chosen.title in room.read("pupil", ana.id)


def test_the_teacher_sees_who_started_and_who_handed_in_with_their_scores(room):
    task, (ana, ben, cem, dee, _) = (
        room.set_task(),
        [Pupil(room, name) for name in ("Ana", "ben", "Cem", "Dee", "Eve")],
    )
    add_version(work := ana.start(task), "One", score=2)
    add_version(work, "Two", score=4)
    add_version(work, "Three")
    add_version(ben.start(task), "Nothing", score=0)
    add_version(changed(cem.start(task), task="Say hello."), "Hello", score=5)
    for pupil in (ana, ben, cem):
        pupil.membership.work.get().submissions.create(number=1, text="Done")
    add_version(dee.start(task), "Feedback hands nothing in")
    page = " ".join(
        re.sub(r"<[^>]+>|\w+ \d+ \w+ \d+, \S+ UTC", " ", room.read("task", task.id)).split()
    )
    assert (
        "Ana Handed in 4 of 5 For version 2 ben Handed in 0 of 5 Cem Handed in 5 of 5 Scored on a "
        "changed" in page
    )
    assert "Dee Writing Not scored Eve Not started" in page
    assert re.findall(r"\d of 5", room.read("class")) == ["4 of 5", "3 of 5"]


def test_a_teachers_edit_of_the_task_marks_no_pupil(room):
    task = room.set_task(text="Shuold zoos close?")
    add_version(Pupil(room).start(task), "One", score=2)
    room.post("edit_task", task.id, **TASK | {"rubric": "discussion"})
    add_version(Pupil(room, "Ben").start(task), "Two", score=4)
    page = room.read("task", task.id)
    assert "Should zoos" in page and page.count("of 5") == 2 and "changed task" not in page


def test_the_teacher_reads_drafts_versions_notes_and_chat_as_text_and_can_change_nothing(room):
    ana = Pupil(room)
    changed(ana.membership, name=MARKUP)
    work = ana.start(task := room.set_task(title=MARKUP), f"Now {MARKUP}")
    add_version(work, f"Zoos is sad. {MARKUP}", slips=[("Spelling", MARKUP)])
    add_version(work, f"Zoos are sad. {MARKUP}", slips=[("Spelling", MARKUP)])
    work.turns.create(
        key="1", message=f"Why {MARKUP}", reply=f"**Because** {MARKUP}", status="done"
    )
    page = room.read("work", work.id)
    assert all(
        part in page for part in ("Now <", "Zoos is sad", "Look again.", "Why <", "<strong>Because")
    )
    assert re.search(
        r"<del.*\bis\b.*</del>.*<ins.*\bare\b.*</ins>", room.read("comparison", work.id)
    )
    for where in (
        ["class"],
        ["task", task.id],
        ["pupil", ana.id],
        ["work", work.id],
        ["comparison", work.id],
    ):
        html = room.client.get(room.url(*where), {"old": "9" * 30, "new": "x"}).text
        assert "&lt;img" in html and MARKUP not in html, where
    save = room.client.post(
        f"/api/conversations/{work.id}/draft/", {"draft": "", "revision": 0}, "application/json"
    )
    assert save.status_code == 404


def test_the_teacher_reads_just_what_the_desk_says_and_nothing_from_before_or_from_another_class(
    room, owner, fake
):
    before = owner.conversations.create(title="secret")
    assert "cannot read your older conversations" in text_of(signed_in(owner).get(room.link))
    ana, other = Pupil(room, user=owner), Room("kim")
    theirs = Pupil(other, user=owner).start(other.set_task(title="secret"))
    in_study = owner.conversations.create(title="secret", setup=make_study().versions.get().setup)
    ours, own = ana.start(room.set_task()), owner.conversations.create()
    for hidden in (before, theirs, in_study):
        add_version(changed(hidden, draft="secret"), "secret", slips=[("Spelling", "secret")])
        room.read("work", hidden.id, status=404), room.read("comparison", hidden.id, status=404)
    assert "secret" not in room.read("weak_points") + room.read("pupil", ana.id)
    for conversation, shared in [(before, False), (theirs, False), (ours, True), (own, True)]:
        assert (
            "Ms ito can read" in text_of(ana.client.get(f"/conversations/{conversation.id}/"))
        ) == shared
        room.read("work", conversation.id, status=200 if shared else 404)
    other.post("delete")
    room.read("work", theirs.id, status=404)


def test_one_teachers_address_reaches_nothing_of_anothers(room):
    other = Room("kim")
    ben, task = Pupil(other, "Ben"), other.set_task()
    for page, key in [
        ("pupil", ben.id),
        ("reset_password", ben.id),
        ("task", task.id),
        ("work", ben.start(task).id),
    ]:
        assert room.post(page, key).status_code == 404
    assert Pupil(room).client.post(room.url("start", task.id)).status_code == 404


@pytest.mark.parametrize("how", ["removed", "left", "class deleted", "teacher's account deleted"])
def test_access_ends_and_the_pupil_keeps_their_writing(room, owner, how):
    ana = Pupil(room, user=owner)
    add_version(work := ana.start(room.set_task(), "My essay"), "My essay")
    {
        "removed": lambda: room.post("remove", ana.id),
        "left": lambda: ana.client.post(room.url("mine")),
        "class deleted": lambda: room.post("delete"),
        "teacher's account deleted": lambda: room.client.post(
            reverse("survey:my_data"), {"password": PASSWORD, "sure": "on"}
        ),
    }[how]()
    assert (
        room.client.get(room.url("work", work.id)).status_code != 200
        and not Membership.objects.exists()
    )
    desk = text_of(ana.client.get(f"/conversations/{work.id}/"))
    assert "My essay" in desk and "Ms ito" not in desk and work.versions.exists()


def test_a_reset_shows_a_password_once_and_ends_the_old_sessions(room):
    ana = Pupil(room)
    ana.client.post(room.url("mine"))  # an account that was made here cannot leave by itself
    response = room.post("reset_password", ana.id)
    password = response.context["password"]
    assert password in response.text and "no-store" in response["Cache-Control"]
    assert password not in room.read("reset_password", ana.id) + room.read("pupil", ana.id)
    assert can_sign_in("ana", password) and not can_sign_in("ana", PASSWORD)
    assert ana.client.get("/profile/")["Location"].startswith("/accounts/login/")


def test_a_reset_lifts_the_lock_and_works_for_a_pupil_with_two_teachers(room):
    ana, other = Pupil(room), Room("kim")
    Pupil(other, user=ana.user).start(other.set_task())
    assert not any(can_sign_in("Ana", guess) for guess in [*"12345", PASSWORD])
    assert can_sign_in("ana", room.post("reset_password", ana.id).context["password"])


@pytest.mark.parametrize(
    "why", ["existed", "is_teacher", "is_researcher", "is_staff", "rejoined", "made elsewhere"]
)
def test_a_reset_is_no_way_into_an_account_that_the_teachers_class_did_not_make(room, owner, why):
    ana = Pupil(
        room,
        user=(
            Pupil(Room("kim")).user
            if why == "made elsewhere"
            else owner
            if why == "existed"
            else None
        ),
    )
    if why.startswith("is_"):
        changed(ana.user, **{why: True})
    elif why == "rejoined":
        room.post("remove", ana.id)
        ana = Pupil(room, user=ana.user)
    assert room.post("reset_password", ana.id).status_code == 403 and can_sign_in(
        ana.user.username, PASSWORD
    )
    assert "you cannot reset its password" in room.read("pupil", ana.id)


def test_a_pupil_downloads_and_deletes_their_data_with_the_membership(room):
    ana = Pupil(room)
    ana.membership.alerts.create(conversation=ana.start(room.set_task(), "My essay"))
    (joined,) = ana.client.get(reverse("survey:download_my_data")).json()["classes"]["joined"]
    assert (joined["my_name"], joined["tasks_started"], len(joined["alerts"])) == (
        "Ana",
        ["Zoos"],
        1,
    )
    teachers = room.client.get(reverse("survey:download_my_data")).text
    assert TASK["text"] in teachers and "My essay" not in teachers and '"Ana"' not in teachers
    ana.client.post(reverse("survey:my_data"), {"password": PASSWORD, "sure": "on"})
    assert not Membership.objects.exists() and not ClassAlert.objects.exists()
    assert "Nobody has joined yet" in room.read("class")


def test_class_data_never_enters_a_research_export(fake, monkeypatch):
    monkeypatch.setattr(archive, "charts", lambda results: {})
    room, mark = Room(is_researcher=True), "classwork"
    study = make_study(owner=room.teacher)
    turn = add_turn(finisher(study), message="studywork")
    add_version(turn.conversation, "studywork")
    work = Pupil(room, mark).start(room.set_task(title=mark, text=mark), mark)
    add_version(work, mark, 3, [(mark, mark)]).notes.get().actions.create(action="done")
    work.turns.create(key="1", message=mark, reply=mark, draft=mark, status="done").steps.create(
        name=mark, raw=mark, started_ms=0
    )
    everything = unpacked(export.build(study))
    assert b"studywork" in everything and mark.encode() not in everything


def unpacked(data):
    """With the zips inside it, such as a workbook."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as opened:
        return b"".join(name.encode() + unpacked(opened.read(name)) for name in opened.namelist())
