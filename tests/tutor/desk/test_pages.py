"""The pages, through Django's test client."""

from types import SimpleNamespace

import pytest
from django.template.loader import render_to_string
from pytest_django.asserts import assertContains, assertNotContains, assertRedirects

from tests.support.fake_endpoint import MODEL
from tutor.models import Conversation, LearnerProfile
from tutor.pipeline.terms import MAX_INTRODUCTION_CHARS

pytestmark = pytest.mark.django_db


@pytest.fixture
def signed_in(client, owner):
    client.force_login(owner)
    return client


def test_a_new_learner_is_asked_for_an_introduction_once(signed_in):
    assertRedirects(signed_in.get("/"), "/introduction/")
    assertContains(signed_in.post("/introduction/skip/", follow=True), "Your desk is ready")


def test_a_failed_model_loses_neither_the_introduction_nor_the_profile(signed_in, owner, fake):
    LearnerProfile.objects.create(user=owner, data={"interests": "chess"})
    fake.fail("profile", 401)
    assertContains(
        signed_in.post("/introduction/", {"introduction": "I am a nurse."}),
        "Your introduction is saved.",
    )
    profile = signed_in.get("/profile/")
    assertContains(profile, "I am a nurse.")
    assertContains(profile, "chess")


def test_an_over_long_introduction_comes_back_whole_with_the_limit(signed_in):
    text = "a" * (MAX_INTRODUCTION_CHARS + 1)
    response = signed_in.post("/introduction/", {"introduction": text})
    assertContains(response, text)
    assertContains(response, f"The most you can use is {MAX_INTRODUCTION_CHARS}.")
    assertNotContains(response, "maxlength")


def test_a_conversation_is_renamed_and_then_deleted_after_a_question(signed_in, conversation):
    url = f"/conversations/{conversation.id}/"
    assertContains(signed_in.post(f"{url}rename/", {"title": " "}), "Please write something")
    assertContains(
        signed_in.post(f"{url}rename/", {"title": "<b>Sleep</b>"}, follow=True), "&lt;b&gt;Sleep"
    )
    assertContains(signed_in.get(f"{url}delete/"), "You cannot get them back")
    assert Conversation.objects.exists()
    signed_in.post(f"{url}delete/")
    assert not Conversation.objects.exists()


def test_older_conversations_are_on_the_next_page(signed_in, owner):
    for number in range(31):
        owner.conversations.create(title=f"Essay {number}.")
    assertNotContains(signed_in.get("/"), "Essay 0.")
    assertContains(signed_in.get("/?page=2"), "Essay 0.")


@pytest.mark.parametrize("page", ["", "rename/", "delete/", "condition/"])
def test_not_even_a_researcher_reaches_another_persons_conversation(
    client, researcher, conversation, page
):
    url, form = (
        f"/conversations/{conversation.id}/{page}",
        {"title": "Mine", "condition": "zero-shot"},
    )
    assert client.post(url, form).url.startswith("/accounts/login/")
    client.force_login(researcher)
    assert client.post(url, form).status_code == 404
    assert list(Conversation.objects.values_list("title", "condition")) == [("", "metacrit")]


def test_the_list_and_the_timeline_show_nothing_of_others(client, researcher, conversation):
    turn = conversation.turns.create(key="k", message="Hello")
    researcher.conversations.create()
    client.force_login(researcher)
    assertNotContains(client.get("/"), str(conversation.id))
    assert client.get(f"/turns/{turn.id}/").status_code == 404


def test_a_learner_can_neither_switch_the_condition_nor_see_steps(signed_in, conversation):
    turn = conversation.turns.create(key="k", message="Hello")
    url = f"/conversations/{conversation.id}/"
    assert signed_in.post(f"{url}condition/", {"condition": "zero-shot"}).status_code == 403
    assert signed_in.get(f"/turns/{turn.id}/").status_code == 403
    for word in ("metacrit", "zero-shot", "/turns/"):
        assertNotContains(signed_in.get(url), word)


def test_an_unknown_condition_is_refused(client, researcher):
    client.force_login(researcher)
    url = f"/conversations/{researcher.conversations.create().id}/condition/"
    assertContains(client.post(url, {"condition": "other"}), "could not read", status_code=400)


def test_the_timeline_places_each_step_within_its_own_attempt(client, researcher):
    turn = researcher.conversations.create().turns.create(key="k", message="Hello")
    prompt = [{"role": "user", "content": "The prompt’s text"}]
    turn.steps.create(
        name="stage", started_ms=0, ended_ms=500, prompt=prompt, output={"stage": "none"}
    )
    turn.steps.create(
        name="reply", started_ms=500, ended_ms=2000, prompt_tokens=4321, error="It broke"
    )
    turn.steps.create(name="reply", started_ms=10, ended_ms=100, attempt=2)
    client.force_login(researcher)
    response = client.get(f"/turns/{turn.id}/")
    for text in (
        'x="25.00%" width="75.00%"',
        'x="10.00%" width="90.00%"',
        "The prompt’s text",
        "4321",
        "It broke",
    ):
        assertContains(response, text)


def test_pages_say_which_model_answers(client, fake):
    assertContains(client.get("/"), MODEL)
    assertNotContains(client.get("/"), "small and slow")


def test_pages_say_that_the_embedded_model_is_small_and_how_to_set_a_better_one():
    html = render_to_string("base.html", {"endpoint": SimpleNamespace(model="Tiny", embedded=True)})
    assert all(
        text in html
        for text in ("Tiny", "small and slow", "OPENAI_API_KEY", "OPENAI_BASE_URL", "TUTOR_MODEL")
    )


def test_with_no_mail_server_the_reset_page_says_whom_to_ask(client, settings):
    settings.TUTOR_OPERATOR = "the school office"
    response = client.get("/accounts/password/reset/")
    assertContains(response, "Ask the school office.")
    assertNotContains(response, 'name="email"')
    settings.EMAIL_HOST = "localhost"
    assertContains(client.get("/accounts/password/reset/"), 'name="email"')


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "429", "500"])
def test_error_pages_look_like_the_rest_even_without_a_request(name):
    html = render_to_string(f"{name}.html")
    assert "style.css" in html
    assert "Go to the start page" in html
