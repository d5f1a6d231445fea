"""The embedded model reads a draft before it is sent for feedback, in time that no turn wants."""

from dataclasses import replace

import pytest

from survey.editing.template import paper_design
from survey.studies.versions import create_study
from tests.support.designer import move
from tests.support.fake_llama_server import install_program
from tests.support.learner import DRAFT, Learner
from tests.support.site import wait_for
from tutor.llm.endpoint import configured
from tutor.models import Setup
from tutor.turns import model, reading_ahead


@pytest.fixture
def embedded_site(unstarted_site, fake, tmp_path):
    (weights := tmp_path / "tiny.gguf").touch()
    server = install_program(tmp_path, endpoint_port=fake.port)
    unstarted_site.env |= dict.fromkeys(fake.env, "")
    unstarted_site.env |= {"TUTOR_LOCAL_MODEL": str(weights), "TUTOR_LLAMA_SERVER": str(server)}
    with unstarted_site as running:
        yield running


def save(learner, draft, revision):
    learner.post(
        f"conversations/{learner.conversation}/draft", draft=draft, revision=revision
    ).raise_for_status()


def test_a_saved_draft_is_read_as_its_turn_will_begin_and_makes_way_for_any_turn(
    embedded_site, fake
):
    writer, other = Learner(embedded_site), Learner(embedded_site)
    gate = fake.hold("choice")
    save(writer, DRAFT, 0)
    assert gate.reached.wait(30)
    (read,) = fake.requests
    other.send("Hello", draft="")
    wait_for(lambda: fake.abandoned == ["choice"] and len(fake.requests) > 1)
    gate.release()
    assert other.result()["status"] == "done"

    fake.requests.clear()
    writer.send()
    assert writer.result()["status"] == "done"
    *shared, last = read["messages"]
    assert "teenagers need more sleep" in last["content"] and read["max_tokens"] == 1
    prompts = [
        body["messages"] for body in fake.requests if body["messages"][: len(shared)] == shared
    ]
    assert any(prompt[len(shared)]["content"].startswith(last["content"]) for prompt in prompts)

    fake.requests.clear()
    writer.http.get(f"/conversations/{writer.conversation}/").raise_for_status()
    wait_for(lambda: [body["messages"] for body in fake.requests] == [read["messages"]])


@pytest.mark.parametrize(
    ("embedded", "in_study", "reads"), [(True, False, 1), (False, False, 0), (True, True, 0)]
)
def test_nothing_is_read_on_another_endpoint_or_in_a_study(
    client, conversation, researcher, fake, monkeypatch, embedded, in_study, reads
):
    if in_study:
        client.force_login(researcher)
        move(client, create_study(paper_design(), researcher), "open")
        conversation.setup = Setup.objects.first()
        conversation.save()
    begun = []
    monkeypatch.setattr(model, "_opened", replace(configured(), embedded=embedded))
    monkeypatch.setattr(reading_ahead, "call_here", lambda *call: begun.append(call))
    client.force_login(conversation.owner)
    body = {"draft": DRAFT, "revision": 0}
    assert (
        client.post(
            f"/api/conversations/{conversation.id}/draft/", body, "application/json"
        ).status_code
        == 200
    )
    assert len(begun) == reads
