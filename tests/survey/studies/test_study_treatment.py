"""Nothing changes a study's treatment silently."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.designer import move, url
from tests.support.fake_endpoint import MODEL
from tests.support.participant_kit import Person
from tests.support.revision_kit import Writer
from tests.support.study_kit import Export, ask, dashboard, link, signed_in, start  # noqa: F401
from tutor.language import proofreading
from tutor.turns import treatment

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("signed_in")]
CHANGES = {
    "code_version": lambda patch: patch.setattr(treatment, "code_version", lambda: "a later one"),
    "detector": lambda patch: patch.setattr(proofreading, "version_in_use", lambda: "a later one"),
    "scorer": lambda patch: patch.setattr(treatment, "scorer_in_use", lambda: "a later one"),
    "model_options": lambda patch: patch.setenv("TUTOR_EXTRA_BODY", '{"temperature": 2}'),
}


@pytest.fixture
def study(client, researcher):
    return start(client, researcher, unfinished=False)


@pytest.mark.parametrize("part", CHANGES)
@pytest.mark.sqlite_is_enough
def test_a_changed_server_takes_nobody_new_until_there_is_a_new_version(
    client, study, monkeypatch, part
):
    CHANGES[part](monkeypatch)
    assert "cannot take new people" in Person(link(study)).page and not study.participants.exists()
    assert f"What differs: {treatment.PARTS[part]}." in client.get(url("roster", study)).text
    assert "takes nobody new" not in move(client, study, "publish")
    assert Person(link(study)).step == "age"


def test_those_under_way_go_on_and_their_turns_are_marked(client, study, monkeypatch):
    person = Person(link(study)).go_to("tutor")
    ask(person)
    CHANGES["detector"](monkeypatch)
    assert ask(person).status == "done"
    export = Export(client, study)
    assert list(export.table("turns.csv").pipeline_changes) == ["", "detector"]
    assert (
        "1 turn of 1 participant in the analysis ran after a change to the error detector"
        in export.text("methods.txt")
    )
    assert (
        "1 turn of 1 participant ran on a changed pipeline"
        in client.get(url("results", study)).text
    )
    assert export.json("versions/1.json")["detector"] not in ("", "a later one")


def test_a_turn_that_the_danger_check_answers_is_marked_too(client, study, monkeypatch):
    Person(link(study)).go_to("tutor")
    CHANGES["detector"](monkeypatch)
    user = study.participants.get().user
    Writer(user, user.conversations.get()).send("", "I want to kill myself.")
    turns = Export(client, study).table("turns.csv")
    assert (list(turns.stage), list(turns.pipeline_changes)) == (["support"], ["detector"])


def test_the_setting_for_a_small_model_does_not_reach_an_open_study(client, study, monkeypatch):
    def the_model_chooses_the_stage():
        turn = ask(Person(link(study)).go_to("tutor"))
        assert (turn.status, turn.pipeline_changes) == ("done", "")
        return bool(turn.steps.get(name="stage").prompt)

    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    assert the_model_chooses_the_stage()
    move(client, study, "publish")
    assert not the_model_chooses_the_stage()


def test_a_study_moves_to_another_model_and_then_so_can_those_under_way(
    client, study, fake, monkeypatch
):
    person = Person(link(study)).go_to("tutor")
    monkeypatch.setenv("TUTOR_MODEL", "newer")
    move(client, study, "publish")
    assert ask(Person(link(study)).go_to("tutor")).model == fake.requests[-1]["model"] == "newer"
    assert ask(person).model == fake.requests[-1]["model"] == MODEL
    move(client, study, "change_model")
    assert ask(person).model == fake.requests[-1]["model"] == "newer"
    assert dashboard(client, study)["pipeline"]["parts"] == {"model": 1}


def test_the_roster_warns_while_the_model_refuses_every_call(client, study, fake):
    person = Person(link(study)).go_to("tutor")
    fake.fail("reply", 401)
    assert ask(person).status == "failed"
    assert "The model is not answering" in client.get(url("roster_rows", study)).text
    fake.reset()
    ask(person)
    page = client.get(url("roster_rows", study)).text
    assert (
        "is not answering" not in page and "1 participant sent a message that got no reply" in page
    )


@pytest.mark.sqlite_is_enough
def test_the_codes_fingerprint_follows_wording_in_the_code_but_not_comments(tmp_path):
    (tmp_path / "pipeline").mkdir()
    reply = Path(
        shutil.copy(
            Path(treatment.__file__).parent.parent / "pipeline" / "reply.py", tmp_path / "pipeline"
        )
    )
    source, found = reply.read_text(), []
    for text in (
        source,
        f'"""Other words."""\n{source}\n# A comment\n',
        f'{source}\nWORDING = "Be brief."\n',
    ):
        reply.write_text(text)
        found.append(treatment.code_version.__wrapped__(tmp_path))
    assert found[0] == found[1] != found[2]


@pytest.mark.sqlite_is_enough
def test_the_codes_fingerprint_follows_the_danger_check(tmp_path):
    shutil.copytree(
        Path(treatment.__file__).parent.parent / "safeguarding", tmp_path / "safeguarding"
    )
    before = treatment.code_version.__wrapped__(tmp_path)
    with (tmp_path / "safeguarding" / "contacts.py").open("a") as contacts:
        contacts.write('URGENT = "Ask for help."\n')
    assert treatment.code_version.__wrapped__(tmp_path) != before


def test_people_who_join_at_once_have_the_code_read_once(fake):
    treatment.code_version.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        versions = {
            each["code_version"] for each in pool.map(lambda _: treatment.pipeline_now(), range(4))
        }
    assert (len(versions), treatment.code_version.cache_info().misses) == (1, 1)
