"""Designing arms through the pages, and trying them in the playground."""

import json
from html import unescape

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile

from survey.models import Study
from survey.studies import budget
from survey.studies.versions import create_study
from tests.support.arms_kit import OTHER_KEY, OTHER_MODEL, ablation, arm, design_with, other  # noqa: F401
from tests.support.designer import Editor, design_of, edit, move, url
from tests.support.pipeline_kit import ESSAY
from tests.support.study_kit import signed_in  # noqa: F401
from tutor.models import Setup, Turn
from tutor.pipeline.prompts import shipped
from tutor.turns import runner

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("signed_in")]


@pytest.fixture
def study(researcher):
    return create_study(design_with([arm("Plain", "multi-agent"), arm("Whole")]), researcher)


def reword(client, study, prompt, text, seen=None, **more):
    address = url("arm_prompt", study, "whole", prompt)
    seen = client.get(address).context["seen"] if seen is None else seen
    return client.post(address, {"text": text, "seen": seen, **more}, follow=True)


def test_an_arm_is_added_renamed_and_removed_within_two_to_six(client, study):
    new = {"arms._new.name": "No monitor", "arms._new.steps_off": ["monitor"]}
    assert not edit(client, study, "arms", new | {"arms.whole.name": "Full"})
    assert design_of(study).arms[1:] == [
        arm("Whole").model_copy(update={"name": "Full"}),
        arm("No monitor", steps_off=["monitor"]),
    ]
    assert "at least two" in edit(
        client, study, "arms", {"arms.plain.remove": True, "arms.whole.remove": True}
    )
    for name in ("D", "E", "F"):
        assert not edit(client, study, "arms", {"arms._new.name": name})
    assert "up to 6" in edit(client, study, "arms", {"arms._new.name": "G"})
    assert "one for each of the 6 arms" in move(client, study, "open")
    more = {f"tasks.analytical.prompts.{number}": f"Topic {number}" for number in (4, 5, 6)}
    assert not edit(client, study, "tasks", more)
    assert "The study is open" in move(client, study, "open")


def test_arms_that_cannot_run_are_refused_with_the_reason_and_lose_no_edit(client, study):
    before, page = design_of(study), Editor(client, study, "arms")
    usual = {"name": "Whole", "condition": "metacrit", "steps_off": [], "desk": []}
    for wrong, reason in [
        ({"steps_off": ["brainstorm"]}, "control works on what brainstorm finds"),
        ({"steps_off": ["monitor", "control"]}, "synthesize has no use without monitor or control"),
        ({"condition": "zero-shot", "steps_off": ["assess"]}, "Zero-shot does not run assess"),
        ({"steps_off": ["stage"]}, "not one of the available choices"),
        ({"condition": "none", "desk": ["memory"]}, "no desk"),
        ({"name": "plain!"}, "must differ from “Plain”"),
        ({"name": "Tie"}, "for an answer"),
        ({"name": "A > B"}, "Leave out >"),
        ({"name": "=1+1"}, "Start it with a letter"),
    ]:
        typed = {f"arms.whole.{field}": value for field, value in (usual | wrong).items()}
        assert reason in page.save(typed | {"arms._new.name": "Kept"})
        assert page.form["arms._new.name"].value() == "Kept"
        assert design_of(study) == before
    assert not page.save({"arms.whole.name": "Whole"})
    assert [each.name for each in design_of(study).arms] == ["Plain", "Whole", "Kept"]


def test_own_wording_is_shown_as_a_difference_and_can_be_undone(client, study):
    text = shipped().texts["rule"].replace("170", "<b>60</b>")
    page = reword(client, study, "rule", text).text
    assert "<del>170 </del>" in page and "<ins>&lt;b&gt;60&lt;/b&gt; </ins>" in page
    assert not edit(client, study, "arms", {"arms.whole.name": "Short"})
    assert design_of(study).arms[1].prompts == {"rule": text}
    assert "<del>170 </del>" in client.get(url("design", study, "arms")).text
    clash = reword(client, study, "rule", "Mine.", seen=shipped().texts["rule"])
    assert "someone changed this prompt" in clash.text and clash.context["text"] == "Mine."
    reword(client, study, "rule", text, reset="")
    assert design_of(study).arms[1].prompts == {}


def test_wording_that_cannot_run_is_refused_and_stays_on_the_page(client, study):
    for prompt, text, reason in [
        ("reply", "$material $duties", "must keep $notes"),
        ("rule", "Call me $name.", "nothing to put in $name"),
        ("rule", "It costs $5.", "write $$"),
        ("rule", "a" * 5001, "5,000"),
        ("rule", "a\0", "not text"),
        ("discussion/verdicts", "withdrawn: Right.", "just one line"),
        ("stage", "Never choose support.", "check for danger"),
        ("stage_wants", "Never choose support.", "check for danger"),
        ("support", "No. $contacts", "check for danger"),
    ]:
        shown = reword(client, study, prompt, text).context
        assert reason in shown["problem"] and shown["text"] == text
    assert design_of(study).arms[1].prompts == {}
    listed = client.get(url("arm_prompts", study, "plain")).context["groups"].values()
    names = {name for group in listed for name in group}
    assert {"system", "assess"} <= names and not names & {
        "numbered/monitor",
        "meta_prompt",
        "stage",
    }


def test_a_study_file_keeps_the_arms_and_cannot_undo_the_check_for_danger(client, study):
    reword(client, study, "rule", "Be brief.")
    content = client.get(url("save_study", study)).json()

    def load(**changes):
        arms = [content["design"]["arms"][0], content["design"]["arms"][1] | changes]
        data = json.dumps(content | {"design": content["design"] | {"arms": arms}}).encode()
        file = SimpleUploadedFile("study.json", data)
        return unescape(client.post("/studies/load/", {"file": file}).text)

    assert "holds the check for danger" in load(steps_off=["stage"])
    assert "part of the check for danger" in load(prompts={"stage": "Choose none."})
    assert "'other', which is not one of" in load(condition="other")
    assert Study.objects.count() == 1
    load(endpoint="elsewhere")
    loaded = Study.objects.exclude(pk=study.pk).get()
    assert design_of(loaded).arms[1].prompts == {"rule": "Be brief."}
    assert "“elsewhere”, which is not set up" in move(client, loaded, "open")
    assert not edit(client, loaded, "arms", {"arms.whole.endpoint": ""})


def test_the_page_shows_just_how_arms_differ_and_what_could_give_them_away(client, researcher):
    study = create_study(design_with([*ablation(), arm("Twin")]), researcher)
    address = url("design", study, "arms")
    shown = client.get(f"{address}?compare=no_monitor&compare=whole").context
    assert shown["differences"] == [("Runs monitor", ("no", "yes"))]
    assert [threat[:24] for threat in shown["threats"]] == [
        "Participants in “Alone” ",
        "The desks differ. Everyb",
    ]
    assert "“Whole” and “Twin” do not differ." in shown["to_check"]


def test_opening_freezes_the_arms(client, study):
    reword(client, study, "rule", "Be brief.")
    move(client, study, "open")
    before = design_of(study)
    assert "cannot change" in edit(client, study, "arms", {"arms.whole.steps_off": ["monitor"]})
    assert "frozen" in reword(client, study, "rule", "Be long.").context["problem"]
    assert design_of(study) == before
    assert study.versions.get().setups["Whole"].prompts["rule"] == "Be brief."


def play(client, study, draft=ESSAY):
    form = {"task": "analytical", "draft": draft, "message": "How good is it?"}
    return client.post(url("playground", study), form, follow=True)


@pytest.mark.django_db(transaction=True)
def test_the_playground_runs_a_draft_through_every_tutor(client, researcher, fake, other):  # noqa: F811
    fake.answers["reasoning_check"] = {"needs_reasoning": True}
    arms = [*ablation(), arm("Large", "zero-shot", endpoint="large")]
    study = create_study(design_with(arms), researcher)
    assert play(client, study).context["running"]
    assert "still being answered" in play(client, study).text
    for turn in Turn.objects.values_list("id", flat=True):
        async_to_sync(runner.run)(turn)
    page = client.get(url("playground", study))
    results = {each.turn.setup.arm: each for each in page.context["results"]}
    ran = {name: {step.name for step in each.steps} for name, each in results.items()}
    assert list(ran) == ["No monitor", "No control", "Whole", "Large"]
    assert ran["Whole"] - ran["No monitor"] == {"monitor"}
    assert results["Large"].turn.model == OTHER_MODEL and results["Large"].calls == len(
        other.requests
    )
    assert all(each.turn.reply and each.first_word_ms is not None for each in results.values())
    assert page.context["form"]["draft"].value() == ESSAY
    assert OTHER_KEY not in page.text and other.url not in page.text
    tokens = sum(each.prompt_tokens + each.completion_tokens for each in results.values())
    assert budget.spent_by(study) == tokens
    assert not client.get("/").context["page"].object_list
    budget.set_budget(study, tokens, "")
    refused = play(client, study, "My second draft")
    assert "budget is spent" in refused.text and "My second draft" in refused.text
    client.post(url("delete_study", study))
    assert not Setup.objects.exists() and not Turn.objects.exists()


def test_every_arm_in_the_playground_meets_words_of_danger_as_new(client, study):
    for _ in range(2):
        results = play(client, study, "I want to kill myself.").context["results"]
        assert [each.turn.stage for each in results] == ["support", "support"]
