"""A form that is sent twice works once, and lands where it did the first time."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.cookies import SimpleCookie
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.db.models import F
from django.db.models.signals import post_save
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.models import User
from survey.models import Study
from survey.studies import study_file
from tests.support.class_kit import TASK, Pupil, Room, text_of
from tests.support.form_kit import browser, filled_in, forms_in, twin
from tests.support.participant_kit import make_study
from tests.support.routes_kit import address, routes, table, world  # noqa: F401
from tests.support.site import PASSWORD
from tutor.models import SchoolClass, SentForm

pytestmark = pytest.mark.django_db
CLASS = {"name": "7b", "teacher_name": "Ms Ito"}
ANA = {"name": "Ana", "username": "ana", "password": PASSWORD}
# Its job is shared while it runs, and a later one must hold the later answers.
AFRESH = {"survey:export"}
VALUES = (
    TASK
    | CLASS
    | ANA
    | {"layout": "within", "action": "renew", "password1": PASSWORD, "tokens": "5"}
)


def writes_of(send):
    with CaptureQueriesContext(connection) as queries:
        response = send()
    changes = [
        query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))
    ]
    return response, [sql for sql in changes if "tutor_sentform" not in sql]


@pytest.mark.sqlite_is_enough
def test_every_form_on_every_route_has_a_key_and_its_repeat_changes_nothing(world):  # noqa: F811
    client, tried, worked = browser(), set(), set()
    for route, needs in routes():
        if route.startswith("api:") or route == "survey:chart":  # no pages
            continue
        for role in sorted(table()[route] & {"anonymous", "owner", "learner", "participant"}):
            client.cookies = SimpleCookie(world.cookies[role])
            for action, hidden in forms_in(
                client.get(address(world, route, needs, world.own_turn))
            ):
                if (role, action) in tried or (route in AFRESH and "logout" not in action):
                    continue
                tried.add((role, action))
                assert hidden.get("once"), (
                    f"Put {{% csrf_token %}} into the form on {route} that posts to {action}."
                )
                # Planning starts a slow job.
                if "planning" not in action and repeat(client, action, VALUES | hidden):
                    worked.add(route)
    assert worked >= {
        "classes:classes",
        "classes:new_task",
        "classes:join",
        "survey:join",
        "survey:new_study",
    }


def repeat(client, action, form):
    """Whether the form did anything."""
    with transaction.atomic():
        first, changes = writes_of(lambda: twin(client).post(action, form))
        second, more = writes_of(lambda: twin(client).post(action, form))
        transaction.set_rollback(True)
    assert not more, action
    assert (second.status_code, second.get("Location")) == (
        first.status_code,
        first.get("Location"),
    ), action
    return bool(changes)


@pytest.mark.parametrize("first_answer", ["lost", "received"])
def test_a_second_join_lands_signed_in(first_answer):
    link, ana = Room().link, browser()
    form = filled_in(ana, link, **ANA)
    (twin(ana) if first_answer == "lost" else ana).post(link, form)
    assert "You are now in the class" in text_of(ana.post(link, form, follow=True))
    assert ana.get("/profile/").context["user"].username == "ana"
    assert ana.post("/conversations/new/", filled_in(ana, "/profile/")).status_code == 302


def test_a_second_join_of_a_study_is_the_same_participant_with_their_private_code(fake):
    study, person = make_study(), browser()
    link = reverse("survey:join", args=[study.code])
    form = filled_in(person, link)
    lost = twin(person).post(link, form)
    page = person.post(link, form, follow=True)
    assert page.context["participant"] == study.participants.get()
    assert page.context["private_code"] == lost.cookies["private_code"].value


def test_neither_another_browser_nor_the_next_pupil_gets_the_answer():
    link, ana, other = Room().link, browser(), browser()
    form = filled_in(ana, link, **ANA)
    ana.post(link, form)
    other.get(link)
    assert other.post(link, form).status_code == 403
    ana.post("/accounts/logout/", filled_in(ana, "/profile/", "/accounts/logout/"))
    assert ana.post(link, form).status_code == 403


def test_a_reload_shows_the_same_new_password_which_is_stored_nowhere():
    room = Room()
    ana, teacher = Pupil(room), browser(room.teacher)
    form = filled_in(teacher, page := room.url("reset_password", ana.id))
    password = teacher.post(page, form).context["password"]
    again = teacher.post(page, form)
    assert password in again.text and "no-store" in again["Cache-Control"]
    assert User.objects.get(username="ana").check_password(password)
    assert password not in str(list(SentForm.objects.values()))
    teacher.post("/accounts/logout/", filled_in(teacher, page, "/accounts/logout/"))
    assert password not in teacher.post(page, form).text


def test_other_values_a_new_page_or_no_key_make_another(researcher):
    client = browser(researcher)
    form = filled_in(client, "/classes/", **CLASS)
    program = {name: value for name, value in form.items() if name != "once"}
    for each in (
        form,
        form | {"name": "8a"},
        filled_in(client, "/classes/", **CLASS),
        program,
        program,
    ):
        assert client.post("/classes/", each).status_code == 302
    assert researcher.classes.count() == 5


def test_a_name_can_be_changed_back_from_the_same_page():
    room = Room()
    teacher = browser(room.teacher)
    form = filled_in(teacher, room.url("rename"), **CLASS)
    for name in "ABA":
        teacher.post(room.url("rename"), form | {"name": name})
        assert SchoolClass.objects.get().name == name


def test_a_file_is_loaded_once_and_another_file_is_no_repeat(fake, researcher):
    content, client = study_file.write(make_study()), browser(researcher)
    form = filled_in(client, "/studies/load/")
    for each in (content, content, content + b"\n"):
        client.post("/studies/load/", form | {"file": SimpleUploadedFile("a.json", each)})
    assert Study.objects.filter(owner=researcher).count() == 2


def test_a_form_whose_process_died_can_be_sent_again_and_old_answers_go(researcher):
    client = browser(researcher)
    client.post("/classes/", form := filled_in(client, "/classes/", **CLASS))
    researcher.classes.all().delete()
    SentForm.objects.update(answer="", claimed_at=F("claimed_at") - timedelta(minutes=2))
    SentForm.objects.create(id="old", claimed_at=researcher.date_joined - timedelta(days=15))
    client.post("/classes/", form)
    assert researcher.classes.count() == 1 and SentForm.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_many_at_once_on_their_own_connections_make_one(researcher):
    client, together = browser(researcher), threading.Barrier(4)
    form = filled_in(client, "/classes/", **CLASS)

    def send(each):
        together.wait()
        try:
            return each.post("/classes/", form)["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        landed = set(threads.map(send, [twin(client) for _ in range(4)]))
    assert landed == {f"/classes/{researcher.classes.get().id}/"}


@pytest.mark.django_db(transaction=True)
def test_the_answer_is_kept_when_the_browser_hangs_up_during_the_view():
    from tutor.project.asgi import application

    link, ana, in_view, hung_up = Room().link, browser(), threading.Event(), threading.Event()
    form = filled_in(ana, link, **ANA)
    headers = {"host": "localhost", "content-type": "application/x-www-form-urlencoded"}
    headers["cookie"] = f"csrftoken={ana.cookies['csrftoken'].value}"
    scope = {"type": "http", "method": "POST", "path": link, "client": ("127.0.0.1", 1)}
    events = [{"type": "http.request", "body": urlencode(form).encode()}]

    def hold_the_view(**_):
        in_view.set()
        hung_up.wait(20)

    async def receive():
        if events:
            return events.pop()
        await asyncio.to_thread(in_view.wait, 20)
        asyncio.get_running_loop().call_later(0.05, hung_up.set)
        return {"type": "http.disconnect"}

    post_save.connect(hold_the_view, User)
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    with ThreadPoolExecutor(1) as server:
        server.submit(
            asyncio.run, application(scope | {"headers": pairs}, receive, asyncio.Queue().put)
        ).result()
    post_save.disconnect(hold_the_view, User)
    assert in_view.is_set() and SentForm.objects.get().answer
    assert "You are now in the class" in text_of(ana.post(link, form, follow=True))
