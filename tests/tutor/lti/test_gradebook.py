"""A returned mark on its way to the platform's gradebook."""
# ruff: noqa: F811

from types import SimpleNamespace

import pytest
from django.urls import reverse
from django.utils import timezone
from lti_tool.models import Key

from accounts.models import User
from tests.support.class_kit import text_of
from tests.support.lti_kit import choose, launch, platform, user_on  # noqa: F401
from tutor.classes.assignments.starting import start
from tutor.classes.marking.returning import return_mark, take_back
from tutor.lti import deliveries
from tutor.models import GradebookColumn, Mark, MarkDelivery


@pytest.fixture
def course(platform, monkeypatch):
    monkeypatch.setattr(deliveries, "deliver_soon", lambda: None)  # these tests say when
    landed = launch(platform, "Ms Ito", "staff")
    school_class = user_on(landed).classes.get()
    task = school_class.tasks.create(title="Zoos", text="Close them?", rubric="analytical")
    return SimpleNamespace(
        task=task,
        read=lambda route: text_of(landed.client.get(reverse(route, args=[school_class.id]))),
        send_again=lambda **form: landed.client.post(
            reverse("lti:send_again", args=[school_class.id]), form
        ),
    )


def returned(pupil, task, total):
    work = start(pupil.memberships.get(), task).class_work
    submission = work.submissions.create(number=work.submissions.count() + 1, text="Zoos are sad.")
    mark = Mark.objects.create(submission=submission, rubric=task.rubric, total=total)
    assert return_mark(mark, mark.revision)
    return mark


def linked_pupil(platform, course, name="Ana"):
    link = platform.links[0] if platform.links else choose(platform, assignment=course.task.id)
    return user_on(launch(platform, name, link=link))


def sent(platform):
    deliveries.deliver()
    return [(each["userId"], each["scoreGiven"], each["scoreMaximum"]) for each in platform.scores]


def after_the_pause():
    MarkDelivery.objects.exclude(due_at=None).update(due_at=timezone.now())


def test_each_returned_mark_reaches_its_links_column_once(platform, course):
    ana, bo = linked_pupil(platform, course), linked_pupil(platform, course, "Bo")
    returned(ana, course.task, 3)
    returned(bo, course.task, 0)
    assert sent(platform) == sent(platform) == [("id-of-Ana", 3, 5), ("id-of-Bo", 0, 5)]
    returned(ana, course.task, 4)
    assert sent(platform)[2:] == [("id-of-Ana", 4, 5)]
    first, _, revised = platform.scores
    assert first["column"] == platform.links[0]["column"]
    assert revised["timestamp"] > first["timestamp"] and first["gradingProgress"] == "FullyGraded"
    assert "2 marks have reached its gradebook" in course.read("lti:course")


def test_nothing_goes_without_a_total_or_a_platform_account_or_once_taken_back(platform, course):
    returned(linked_pupil(platform, course), course.task, None)
    take_back(returned(linked_pupil(platform, course, "Bo"), course.task, 2))
    by_code = course.task.school_class.memberships.create(
        pupil=User.objects.create_user("cy"), name="Cy"
    )
    returned(by_code.pupil, course.task, 5)
    assert sent(platform) == [] and not MarkDelivery.objects.exists()
    assert "their marks do not go there: Cy." in course.read("lti:course")


@pytest.mark.parametrize(
    ("status", "why"),
    [(503, "busy or has a fault"), (422, "refused the mark (HTTP 422)"), (302, "a redirect")],
)
def test_a_failure_shows_and_is_tried_again_after_a_pause(platform, course, status, why):
    returned(linked_pupil(platform, course), course.task, 3)
    platform.gradebook_status = status
    assert sent(platform) == []
    assert "1 mark has not reached" in course.read("classes:class")
    assert why in course.read("lti:course") and "Ana, “Zoos”" in course.read("lti:course")
    platform.gradebook_status = 200
    assert sent(platform) == []
    after_the_pause()
    assert len(sent(platform)) == 1 and "not reached" not in course.read("classes:class")


def test_the_teacher_tries_again_after_the_tutor_has_given_up(platform, course, monkeypatch):
    monkeypatch.setattr(deliveries, "MAX_TRIES", 1)
    returned(linked_pupil(platform, course), course.task, 3)
    unknown_key = Key.objects.generate()
    assert sent(platform) == []
    shown = course.read("lti:course")
    assert "did not accept the tutor’s key" in shown and "has stopped trying" in shown
    unknown_key.delete()
    course.send_again()
    assert len(sent(platform)) == 1
    course.send_again(which="all")
    assert len(sent(platform)) == 2


def test_a_mark_that_changes_while_it_is_sent_is_sent_again(platform, course):
    ana = linked_pupil(platform, course)
    returned(ana, course.task, 3)
    send = deliveries.Gradebooks.send

    def send_and_change(*arguments):
        send(*arguments)
        if len(platform.scores) == 1:
            returned(ana, course.task, 4)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deliveries.Gradebooks, "send", send_and_change)
        assert [score for _, score, _ in sent(platform)] == [3, 4]


def test_an_assignment_with_no_link_waits_for_one(platform, course):
    returned(user_on(launch(platform, "Ana")), course.task, 3)
    assert sent(platform) == [] and "no column for this assignment" in course.read("lti:course")
    launch(platform, "Ms Ito", "staff", link=choose(platform, assignment=course.task.id))
    assert sent(platform) == [("id-of-Ana", 3, 5)]


def test_one_column_is_made_where_the_platform_allows_it(platform, course):
    platform.may_make_columns = True
    for name in ("Ana", "Bo"):
        returned(user_on(launch(platform, name)), course.task, 3)
    assert len(sent(platform)) == 2 and [each["label"] for each in platform.columns] == ["Zoos"]


def test_a_token_goes_to_no_other_plain_http_address(platform, course):
    returned(linked_pupil(platform, course), course.task, 3)
    # The same test server, under a name that was not registered.
    elsewhere = platform.links[0]["column"].replace("localhost", "127.0.0.1")
    GradebookColumn.objects.update(url=elsewhere)
    assert sent(platform) == [] and "does not use HTTPS" in course.read("lti:course")
