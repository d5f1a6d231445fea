"""Launches from Open edX's LTI code: who is signed in, where they land, and what is refused."""
# ruff: noqa: F811

import time
from datetime import timedelta

import jwt
import pytest
from django.test import Client
from django.urls import reverse
from lti_tool.models import LtiDeployment, LtiRegistration, LtiUser

from accounts.models import User
from tests.support.class_kit import text_of
from tests.support.form_kit import forms_in
from tests.support.lti_kit import Visitor, choose, launch, platform, user_on  # noqa: F401
from tests.support.lti_platform import CLIENT_ID, Platform, private_key, query_of
from tutor.lti import launching
from tutor.models import Exam, Launch, PlatformAccount, SchoolClass
from tutor.operating.retention import delete_due

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"


def changed(visitor, claims, key="platform"):
    """The same launch with other claims. None leaves one out."""
    token = jwt.decode(visitor.form["id_token"], options={"verify_signature": False}) | claims
    kept = {name: value for name, value in token.items() if value is not None}
    signer = visitor.platform.consumer().key_handler.key.key
    signer = signer if key == "platform" else private_key(key)
    visitor.form["id_token"] = jwt.encode(kept, signer, "RS256", {"kid": "platform-key"})
    return visitor


@pytest.fixture
def school_class(platform):
    return user_on(launch(platform, "Ms Ito", "staff")).classes.get()


def zoos(school_class, **fields):
    return school_class.tasks.create(
        title="Zoos", text="Close them?", rubric="analytical", **fields
    )


def test_a_course_becomes_a_class_with_its_teachers_and_pupils(platform):
    assert "has not opened the tutor in this course" in text_of(launch(platform, "Ana"), 403)
    assert User.objects.count() == 1
    assert "<h1>English 7b</h1>" in text_of(launch(platform, "Ms Ito", "instructor"))
    assert user_on(launch(platform, "Mr Li", "staff")).is_teacher
    landed = launch(platform, "Ana <b>García")
    assert "Ms Ito and Mr Li can read your work" in text_of(landed) and "<b>" not in landed.text
    assert user_on(launch(platform, "Ana <b>García")) == user_on(landed)
    school_class = SchoolClass.objects.get()
    assert not school_class.is_open and not user_on(landed).is_teacher
    assert [str(each) for each in school_class.memberships.all()] == ["Ana <b>García"]
    launch(platform, "Ms Ito", "staff", course="8a")
    assert school_class.teacher.classes.count() == 2


def test_accounts_are_matched_by_issuer_and_subject_and_never_by_address(platform, school_class):
    local = User.objects.create_user("ana", email="same@example.org")
    ana, bo = user_on(launch(platform, "Ana")), user_on(launch(platform, "Bo"))
    renamed = changed(Visitor(platform, "Ana"), {"name": "Anita", "email": "new@example.org"})
    assert user_on(renamed.arrive()) == ana and (ana.email, ana.username) == ("", "ana2")
    with Platform("http://testserver") as other:
        platform.operator.post(reverse("lti:platforms"), other.registration | {"is_active": "on"})
        namesake = user_on(launch(other, "Ana", "staff"))
    assert len({local.pk, ana.pk, bo.pk, namesake.pk}) == 4


def test_a_launch_takes_over_from_whoever_was_signed_in(platform, school_class):
    shared = launch(platform, "Ms Ito", "staff").client
    assert user_on(Visitor(platform, "Ana", client=shared).arrive()).username == "ana"
    assert shared.get(reverse("classes:class", args=[school_class.id])).status_code == 404


@pytest.mark.parametrize(
    ("roles", "becomes"),
    [
        (["Instructor"], "teacher"),
        ([ROLE + "membership/Instructor#TeachingAssistant"], "teacher"),
        ([ROLE + "membership/Instructor#TeachingAssistant", "Learner"], "pupil"),
        ([ROLE + "institution/person#Instructor", ROLE + "membership#Learner"], "pupil"),
        ([ROLE + "membership#Mentor", ROLE + "system/person#Administrator"], None),
    ],
)
def test_only_a_role_in_the_course_counts(platform, school_class, roles, becomes):
    changed(Visitor(platform, "Kim"), {CLAIM + "roles": roles}).arrive()
    kinds = {"teacher": school_class.co_teachers, "pupil": school_class.memberships}
    assert next((kind for kind, rows in kinds.items() if rows.exists()), None) == becomes


def test_a_role_that_was_taken_away_stays_away(platform, school_class):
    launch(platform, "Mr Li", "staff")
    launch(platform, "Mr Li", "student")
    assert not school_class.co_teachers.exists()
    assert "you own this class" in text_of(launch(platform, "Ms Ito", "student"), 403)
    User.objects.update(is_teacher=False)
    assert "no longer a teacher" in text_of(launch(platform, "Ms Ito", "staff"), 403)


@pytest.mark.parametrize(
    ("claims", "why"),
    [
        ({"exp": int(time.time()) - 120}, "too old"),
        ({"exp": None}, "not a complete"),
        ({"iat": int(time.time()) + 86_400}, "clocks"),
        ({"aud": "another-tool"}, "another tool"),
        ({"aud": [CLIENT_ID, "another-tool"], "azp": None}, "another tool"),
        ({"azp": "another-tool"}, "another tool"),
        ({"iss": "https://another.example.org"}, "another platform"),
        ({CLAIM + "deployment_id": "2"}, "Its deployment ID is “2”"),
        ({"nonce": "of-another-login"}, "already used"),
        ({"sub": None}, "not a complete"),
        ({"sub": "x" * 256}, "not a complete"),
        ({CLAIM + "roles": 7}, "not a complete"),
        ({CLAIM + "context": None}, "not in a course"),
    ],
)
def test_a_wrong_launch_is_refused_and_leaves_nothing(platform, claims, why):
    assert why in text_of(changed(Visitor(platform, "Ms Ito", "staff"), claims).arrive(), 403)
    assert (User.objects.count(), LtiDeployment.objects.count()) == (1, 1)


def test_a_small_difference_of_clocks_and_a_nameless_person_are_let_in(platform):
    claims = {"iat": int(time.time()) + 30, "name": None, "aud": ["other", CLIENT_ID]}
    assert user_on(changed(Visitor(platform, "X", "staff"), claims).arrive()).username == "teacher"


def test_a_wrong_or_missing_signature_is_refused(platform):
    visitor = changed(Visitor(platform, "Ms Ito", "staff"), {}, key="tool")
    assert "signature" in text_of(visitor.arrive(), 403)
    claims = jwt.decode(visitor.form["id_token"], options={"verify_signature": False})
    visitor.form["id_token"] = jwt.encode(claims, None, "none", {"kid": "platform-key"})
    assert "signature" in text_of(visitor.arrive(), 403)
    LtiRegistration.objects.update(keyset_url=f"{platform.url}/moved")
    assert "could not get your learning platform’s key" in text_of(visitor.arrive(), 403)


def test_neither_a_launch_nor_its_ticket_works_twice_or_in_another_browser(platform):
    visitor = Visitor(platform, "Ms Ito", "staff")
    entrance = visitor.deliver()["Location"]
    assert "already used" in text_of(visitor.deliver(), 403)
    assert visitor.client.get(entrance).status_code == 302
    assert "already used" in text_of(visitor.client.get(entrance), 403)
    visitor = Visitor(platform, "Ms Ito", "staff")
    visitor.client = Visitor(platform, "Ana").client
    assert "another browser" in text_of(visitor.arrive(), 403)
    assert not Launch.objects.filter(message__isnull=False).exists()


def test_a_login_that_is_old_or_not_ours_is_refused_and_old_launches_go(platform, monkeypatch):
    launch(platform, "Ms Ito", "staff")
    visitor = Visitor(platform, "Ana")
    monkeypatch.setattr(launching, "STATE_LIFE", timedelta(seconds=-1))
    assert "too old" in text_of(visitor.arrive(), 403)
    visitor.form["state"] = "made-up"
    assert "did not start at your learning platform" in text_of(visitor.arrive(), 403)
    Launch.objects.update(created_at=Launch.objects.get().created_at - timedelta(hours=2))
    assert delete_due()["launches"] == 1


def test_the_operator_changes_deployments_and_switches_a_platform_off(platform, school_class):
    page = reverse("lti:platform", args=[LtiRegistration.objects.get().id])
    form = platform.registration | {"is_active": "on"}
    platform.operator.post(page, form | {"deployment_ids": "2\r\n 3 "})
    assert "deployment ID is “1”" in text_of(launch(platform, "Ana"), 403)
    platform.operator.post(page, form)
    assert user_on(launch(platform, "Ana")).memberships.get().school_class == school_class
    insecure = platform.operator.post(page, form | {"token_url": "http://example.org/token"})
    assert "must start with https://" in text_of(insecure)
    assert "already exists" in text_of(platform.operator.post(reverse("lti:platforms"), form))
    platform.operator.post(page, platform.registration)
    assert "switched off" in text_of(Client().get(platform.login_url("Ana")), 403)


def test_a_frame_gets_a_link_to_a_window_and_only_the_launchs_pages_can_be_framed(platform):
    client, in_a_frame = Client(), {"Sec-Fetch-Dest": "iframe"}
    sent = query_of(platform.login_url("Ms Ito", "staff"))
    del sent["client_id"]  # which a platform may leave out
    framed = client.post(reverse("lti:login"), sent, headers=in_a_frame)
    assert "X-Frame-Options" not in framed and not framed.cookies
    assert client.get(framed.context["again"])["Location"].startswith(f"{platform.url}/auth?")
    choosing = platform.login_url("Ms Ito", "staff", choosing=True)
    assert client.get(choosing, headers=in_a_frame).status_code == 302
    inside = launch(platform, "Ms Ito", "staff")
    assert "frame-ancestors 'none'" in inside["Content-Security-Policy"]


def test_a_deep_link_opens_its_assignment_for_pupil_and_teacher(platform, school_class):
    task = zoos(school_class)
    link = choose(platform, assignment=task.id)
    assert (link["title"], link["lineItem"]["scoreMaximum"]) == ("Zoos", 5)
    desk = launch(platform, "Ana", link=link)
    assert desk.wsgi_request.path == reverse("conversation", args=[task.work.get().conversation_id])
    landed = launch(platform, "Ms Ito", "staff", link=link).wsgi_request.path
    assert landed == reverse("classes:task", args=[school_class.id, task.id])
    copied = launch(platform, "Ms Ito", "staff", link=link, course="next-term")
    assert "not in this class" in text_of(copied)
    assert "lineItem" not in choose(platform, assignment="class")


def test_a_link_shows_no_draft_and_starts_no_exam(platform, school_class):
    link = choose(platform, assignment="new", title="Secret")
    assert launch(platform, "Ms Ito", "staff", link=link).wsgi_request.path.endswith("/edit/")
    shown = text_of(launch(platform, "Ana", link=link))
    assert "not ready" in shown and "Secret" not in shown
    link = choose(platform, assignment=zoos(school_class, exam_minutes=30).id)
    assert "is timed" in text_of(launch(platform, "Ana", link=link)) and not Exam.objects.exists()


def test_only_a_teacher_chooses_and_only_among_that_classs_assignments(platform, school_class):
    assert "teachers can choose" in text_of(Visitor(platform, "Ana", choosing=True).deliver(), 403)
    elsewhere = zoos(User.objects.create_user("kim").classes.create(name="9c"))
    picker = Visitor(platform, "Ms Ito", "staff", choosing=True).deliver()
    ((address, hidden),) = forms_in(picker)
    assert "sessionid" not in picker.cookies
    assert "JWT" not in text_of(Client().post(address, hidden | {"assignment": elsewhere.id}))
    for _ in range(2):
        Client().post(address, hidden | {"assignment": "new", "title": "Zoos"})
    assert school_class.tasks.count() == 1
    assert Client().get(reverse("lti:enter", args=[hidden["ticket"]])).status_code == 403


def test_the_owner_ties_the_course_to_another_class_of_their_own(platform, school_class):
    teacher, course = (
        launch(platform, "Ms Ito", "staff").client,
        school_class.platform_courses.get(),
    )
    move = reverse("lti:move", args=[school_class.id, course.id])
    teacher.post(move, {"class": User.objects.create_user("kim").classes.create(name="9c").id})
    teacher.post(move, {"class": school_class.teacher.classes.create(name="Copy").id})
    assert user_on(launch(platform, "Ana")).memberships.get().school_class.name == "Copy"


def test_the_link_is_in_a_persons_download_and_goes_with_their_account(platform, school_class):
    ana = launch(platform, "Ana").client
    (link,) = ana.get(reverse("survey:download_my_data")).json()["platform_account"]
    assert (link["issuer"], link["subject"]) == (platform.url, "id-of-Ana")
    ana.post(reverse("survey:my_data"), {"sure": "on"})
    assert "Ana" not in str([*PlatformAccount.objects.values(), *Launch.objects.values()])
    assert not LtiUser.objects.exists()


def test_the_keyset_holds_only_the_public_half_of_the_key(platform):
    (key,) = Client().get(reverse("lti:keys")).json()["keys"]
    assert set(key) == {"kty", "kid", "n", "e", "alg", "use"}
