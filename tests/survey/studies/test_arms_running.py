"""Studies with arms of their own, from joining to the export."""

import io
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from survey.models import Participant, Study
from survey.studies import budget, study_file
from survey.studies.versions import create_study
from tests.support.arms_kit import OTHER_KEY, OTHER_MODEL, ablation, arm, design_with, other  # noqa: F401
from tests.support.designer import move, url
from tests.support.doctor_kit import doctor
from tests.support.fake_endpoint import name_of
from tests.support.participant_kit import Person
from tests.support.study_kit import Export, ask, dashboard, link, signed_in  # noqa: F401
from tutor.models import Disclosure
from tutor.pipeline import step_kinds
from tutor.pipeline.conditions import CONDITIONS, Condition
from tutor.pipeline.material import Material
from tutor.pipeline.prompts import shipped
from tutor.pipeline.reply import reply
from tutor.pipeline.understanding import understand
from tutor.turns import waits

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("signed_in")]


def opened(client, researcher, arms, layout="between", **changes):
    study = create_study(design_with(arms, layout, **{"even_wait": False} | changes), researcher)
    assert "The study is open" in move(client, study, "open")
    return study


def one_in_each_arm(study):
    people = [Person(link(study)).go_to("background") for _ in study.versions.last().design.arms]
    return {Participant.objects.get(pk=each.token.partition(":")[0]).arm: each for each in people}


def command(*words):
    call_command(*map(str, words), "--json", stdout=(out := io.StringIO()), stderr=io.StringIO())
    return json.loads(out.getvalue())


@pytest.mark.django_db(transaction=True)
def test_each_arm_gets_its_own_steps_wording_and_desk(client, researcher, fake):
    fake.answers |= {"reasoning_check": {"needs_reasoning": True}, "stage": {"stage": "none"}}
    own = {"system": "You are a pirate.", "rule": "Be brief."}
    arms = [arm("Lean", steps_off=["monitor"], prompts=own, desk=["plan"]), arm("Whole")]
    study = opened(client, researcher, arms)
    people = one_in_each_arm(study)
    lean = ask(people["Lean"].go_to("tutor"))
    systems = {name_of(body): body["messages"][0]["content"] for body in fake.requests}
    assert systems.pop("stage") == shipped().texts["system"]
    assert set(systems.values()) == {own["system"]} and "monitor" not in systems
    assert "Be brief." in str(lean.steps.get(name="reply").prompt)
    whole = ask(people["Whole"].go_to("tutor"))
    assert "pirate" not in str([step.prompt for step in whole.steps.all()])
    assert whole.steps.filter(name="monitor").exists()
    for name, status in (("Lean", 200), ("Whole", 403)):
        person = people[name]
        assert (
            person.http.get(f"/api/conversations/{person.conversation}/plan/").status_code == status
        )
        pages = "".join(person.seen) + person.get("/my-data/download/")
        assert not [word for word in ("Lean", "Whole", "pirate", "monitor") if word in pages]
    checked = dashboard(client, study, "?exclusions=off")["fidelity"]
    assert [each["all_steps_ran"]["percent"] for each in checked.values()] == [100, 100]
    assert checked["Lean"]["full_path"]["count"] == 1
    lean.steps.filter(name="control").delete()
    turns = Export(client, study).table("turns.csv").set_index("condition")
    assert turns.missed_steps.to_dict() == {"Lean": "control", "Whole": ""}


@pytest.mark.django_db(transaction=True)
@pytest.mark.sqlite_is_enough
def test_an_arm_runs_on_its_own_endpoint_whose_address_no_researcher_sees(
    client,
    researcher,
    fake,
    other,  # noqa: F811
    monkeypatch,
):
    study = opened(client, researcher, [arm("Usual"), arm("Large", endpoint="large")])
    person = one_in_each_arm(study)["Large"].go_to("tutor")
    assert ask(person).model == OTHER_MODEL
    assert set(other.keys) == {OTHER_KEY} and not fake.requests and budget.spent_by(study)
    other.fail("reply", 401)
    failed = ask(person)
    assert "“large” is not set up correctly" in failed.cause
    pages = [url(name, study) for name in ("study", "ethics", "roster", "save_study")]
    pages += [url("design", study, "arms"), url("turn_steps", study, failed.id)]
    export = Export(client, study)
    shown = "".join(client.get(page).text for page in pages) + repr(export.files)
    assert f"127.0.0.1:{other.port}" not in shown and OTHER_KEY not in shown
    assert f"<strong>{OTHER_MODEL}</strong>, at <strong>The university" in shown
    assert f"“Large” ran on {OTHER_MODEL}" in export.text("methods.txt")

    def set_up(**changes):
        monkeypatch.setenv("TUTOR_ENDPOINTS", json.dumps({"large": other.entry | changes}))

    other.reset()
    set_up(base_url=fake.url, model="newer")
    assert ask(person).status == "failed" and not fake.requests
    assert "cannot take new people" in Person(link(study)).page
    move(client, study, "publish")
    move(client, study, "change_model")
    assert (ask(person).model, fake.requests[-1]["model"]) == ("newer", "newer")


def test_doctor_tries_each_endpoint_and_names_its_fields(client, researcher, other, monkeypatch):  # noqa: F811
    from tutor.operating import doctor as checks

    monkeypatch.setattr(checks, "CHECKS", [row for row in checks.CHECKS if row[0] == "endpoints"])
    opened(client, researcher, [arm("Usual"), arm("Large", endpoint="large")])
    assert f"“large”: {OTHER_MODEL} answers" in doctor("endpoints", "ok")
    other.fail("reply", 401)
    assert "`api_key` of “large”" in doctor("endpoints", "fault")
    for setting, cause in [
        ("", "runs on “large”, which is not set up"),
        ("large=1", "must be a JSON object"),
        (json.dumps({"large": other.entry | {"max_in_flight": 0}}), "`max_in_flight` of “large”"),
        (json.dumps({"large": other.entry | {"key": OTHER_KEY}}), "`key` of “large”"),
    ]:
        monkeypatch.setenv("TUTOR_ENDPOINTS", setting)
        assert cause in (said := doctor("endpoints", "fault")) and OTHER_KEY not in said


def test_a_control_writes_with_no_tutor_and_is_still_checked_for_danger(client, researcher, fake):
    study = opened(client, researcher, [arm("Alone", "none"), arm("Whole")], locked=True)
    person = one_in_each_arm(study)["Alone"].go_to("draft")
    assert "tutor opens" not in person.page
    person.go_on(text="My first try.")
    assert person.step == "alone:analytical:1" and "My first try." in person.page
    assert "writing with no tutor" in client.get(url("roster_rows", study)).text
    assert "contacts" in person.autosave(text="I want to kill myself. That is all.")
    assert Disclosure.objects.count() == 1
    person.go_on(text="My better text.")
    assert person.step == "unaided"
    person.go_to("debrief")
    assert not fake.requests and "Tell the tutor about yourself" not in "".join(person.seen)
    export = Export(client, study)
    assert sorted(export.table("participants.csv").arm) == ["Alone", "Whole"]
    drafts = export.table("drafts_possibly_identifying.csv").query("condition == 'Alone'")
    assert (*drafts.first_draft, *drafts.final_draft) == ("My first try.", "My better text.")
    assert "could not be blind to having no tutor" in export.text("methods.txt")
    pack = client.get(url("ethics", study)).text
    assert "none of their words goes to a language model" in pack
    assert "There is no tutor for this text" in pack


@pytest.mark.django_db(transaction=True)
@pytest.mark.sqlite_is_enough
def test_a_new_condition_needs_only_its_registration(client, researcher, fake, monkeypatch):
    async def unprepared(turn):
        return await reply(await understand(turn), Material(None, [], None, None), notes="")

    steps = (*step_kinds.UNDERSTANDING, step_kinds.REPLY)
    new = Condition("quick", "Quick", "does not prepare", unprepared, steps, calls=(2, 4), rounds=2)
    monkeypatch.setitem(CONDITIONS, new.name, new)
    study = opened(client, researcher, [arm("quick", "quick"), arm("Whole")])
    turn = ask(one_in_each_arm(study)["quick"].go_to("tutor"))
    assert {step.name for step in turn.steps.all()} == {step.name for step in steps}
    export = Export(client, study)
    assert list(export.table("turns.csv").all_steps_ran) == [True]
    assert "the Quick tutor, which does not prepare" in export.text("methods.txt")
    assert "Whole $-$ Quick" in export.text("results.tex")
    assert command("ask", "What is a thesis?", "--condition", "quick")["reply"]


def test_the_even_wait_follows_the_slowest_arm_on_any_model(client, researcher, other):  # noqa: F811
    arms = [
        arm("Lean", steps_off=["control"]),
        arm("Whole"),
        arm("Far", "zero-shot", endpoint="large"),
    ]
    study = opened(client, researcher, arms)
    setups = study.versions.get().setups
    for name, person in one_in_each_arm(study).items():
        real = 9000 if name == "Far" else 1000
        conversation = person.go_to("tutor").conversation
        for key in range(waits.ENOUGH):
            setups[name].turn_set.create(
                conversation_id=conversation,
                **{"key": key, "status": "done", "stage": "ideas", "attempt": 1},
                **{"first_word_ms": real, "shown_wait_ms": real},
            )
    for name, call_ms in (("Lean", 200), ("Whole", 200), ("Far", 3000)):
        pace = waits.Pace(**setups[name].pace)
        assert pace.slowest == ["Whole", "Far"]
        assert (
            waits.even_wait_ms(waits.recent_waits(setups[name]), "ideas", [call_ms], pace) == 9000
        )


@pytest.mark.sqlite_is_enough
@pytest.mark.parametrize(
    ("layout", "arms"),
    [
        ("within", [arm("A & B", "zero-shot"), arm("Whole")]),
        ("between", [*ablation(), arm("Plain", "multi-agent"), arm("Quick", "zero-shot")]),
    ],
)
def test_a_simulated_study_of_any_arms_shows_its_effect_and_its_export_gives_the_same_numbers(
    client, researcher, tmp_path, layout, arms
):
    file = tmp_path / "study.json"
    file.write_bytes(
        study_file.write(create_study(design_with(arms, layout, locked=True), researcher))
    )
    made = command("simulate", "--design", file, "--participants", 12 * len(arms), "--effect", 1.5)
    study = Study.objects.get(name=made["study"])
    shown, export = dashboard(client, study), Export(client, study)
    primary, names = shown["primary"], [each.name for each in arms]
    assert [primary["second"], primary["first"]] == names[-2:] and primary["interval"][0] > 0
    assert set(shown["drafts"]["final"]["means"]) == set(names)
    assert all(each["all_steps_ran"]["percent"] > 80 for each in shown["fidelity"].values())
    assert list(export.table("arms.csv").condition) == names
    assert set(" > ".join(export.table("participants.csv").arm).split(" > ")) == set(names)
    assert all(f"The arm “{name}” had" in export.text("methods.txt") for name in names)
    assert "A & B" not in export.text("results.tex")
    (tmp_path / "answers.csv").write_bytes(export.files["answers.csv"])
    analysed = command("analyze", tmp_path / "answers.csv")
    assert analysed["aspects"] == (shown["preference"] or shown["statements"])["aspects"]
    (tmp_path / "ratings.csv").write_bytes(export.files["ratings.csv"])
    assert command("analyze", tmp_path / "ratings.csv")["primary_contrast"]["first"] == names[-1]
    call_command("analyze", tmp_path / "ratings.csv", stdout=(text := StringIO()))
    assert f"{names[-1]} minus" in text.getvalue() and "Nobody rated" not in text.getvalue()
    with pytest.raises(CommandError, match=r"is a folder.*answers\.csv"):
        command("analyze", tmp_path)
    assert client.get(url("chart", study, "preference", "svg")).status_code == 200


def test_analyze_takes_the_arms_of_a_file_from_elsewhere(tmp_path):
    # Five people choose Old twice, one New twice, and two one of each.
    choices = [("old", "OLD")] * 5 + [("New", "new")] + [("Old", "New")] * 2
    rows = [f"p{n},t{task},Q3,{each[task]}" for n, each in enumerate(choices) for task in (0, 1)]
    (file := tmp_path / "a.csv").write_text("\n".join(["participant,task,question,choice", *rows]))
    with pytest.raises(CommandError, match="Unknown choice"):
        command("analyze", file)
    with pytest.raises(CommandError, match="2 to 6 arms"):
        command("analyze", file, "--arm", "Old")
    aspect = command("analyze", file, "--arm", "Old", "--arm", "New")["aspects"][
        "critical_thinking"
    ]
    assert aspect["preference"] == {"New": 25, "Old": 75}
    by_chance = (7 * 5 + 1 * 3) / 64
    kappa = (6 / 8 - by_chance) / (1 - by_chance)
    assert aspect["kappa_between_tasks"]["value"] == pytest.approx(kappa)
    assert (aspect["friedman"]["value"], aspect["friedman"]["df"]) == (pytest.approx(16 / 6), 1)
