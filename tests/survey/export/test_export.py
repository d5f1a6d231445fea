import io
import json
import zipfile
from datetime import timedelta
from io import StringIO

import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from survey import export
from survey.demo.simulating import simulate
from survey.editing.template import paper_design
from survey.export import archive
from survey.models import Answer
from survey.personal import erasure
from survey.results.results import results_of
from survey.studies.versions import create_study
from tutor.models import DraftPlan, DraftVersion, LanguageCheck, Note, NoteAction, Setup, Turn

pytestmark = pytest.mark.django_db


@pytest.fixture
def no_figures(monkeypatch):
    """They take most of an export's time."""
    monkeypatch.setattr(archive, "charts", lambda results: {})


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), "--json", stdout=out)
    return json.loads(out.getvalue())


def files(data):
    with zipfile.ZipFile(io.BytesIO(data)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def table(data):
    return pd.read_csv(io.BytesIO(data), keep_default_na=False)


def edit_aspects(study):
    version = study.versions.get()
    version.frozen_design["title"] = "50% of R&D_1"
    version.frozen_design["aspects"].append({"key": "trust", "name": "Trust & $"})
    for question in version.frozen_design["questions"][:3]:
        question |= {"aspect": "trust", "sub_dimension": "=Honesty"}
    version.save()


@pytest.mark.parametrize(("layout", "part"), [("within", "preference"), ("between", "statements")])
def test_analyze_on_the_export_gives_the_dashboards_numbers_with_edited_aspects(
    layout, part, tmp_path, no_figures
):
    study = simulate(participants=12, layout=layout)
    edit_aspects(study)
    study.participants.filter(pseudonym="P001").update(finished_at=None)
    run("export", study.name, "--out", tmp_path)
    shown, of_everyone = (
        results_of(study, exclusions)[part]["aspects"] for exclusions in (True, False)
    )
    assert "=Honesty" in shown["trust"]["sub_dimensions"]
    assert shown != of_everyone
    assert run("analyze", tmp_path / "answers.csv")["aspects"] == shown
    assert run("analyze", tmp_path / "tables.xlsx")["aspects"] == shown
    assert run("analyze", tmp_path / "answers_everyone.csv")["aspects"] == of_everyone
    assert (
        (tmp_path / "answers.csv")
        .read_text("utf-8-sig")
        .startswith("participant,task,question,choice,")
    )
    assert r"Trust \& \$" in (tmp_path / "results.tex").read_text("utf-8")
    assert r"50\% of R\&D\_1" in (tmp_path / "results.tex").read_text("utf-8")


def test_analyze_takes_the_primary_outcome_that_an_export_marks(tmp_path):
    rows = [
        f"P{person},t,{condition},{question},{value},{question == 'R2'}"
        for person in range(3)
        for condition, values in (("metacrit", (1, 5)), ("multi-agent", (5, 4 - person)))
        for question, value in zip(("R1", "R2"), values, strict=True)
    ]
    (tmp_path / "ratings.csv").write_text(
        "\n".join(["participant,task,condition,question,value,primary", *rows])
    )
    contrast = run("analyze", str(tmp_path / "ratings.csv"))["primary_contrast"]
    assert (contrast["questions"], contrast["value"]) == (["R2"], 2)


@pytest.mark.sqlite_is_enough
def test_every_file_is_marked_as_simulated_and_every_column_and_question_is_explained():
    study, told = simulate(participants=6), []
    found = files(export.build(study, told.append))
    assert told == list(found)
    assert {
        "figures/heatmap.svg",
        "figures/background.png",
        "versions/1.json",
        "methods.txt",
    } < set(found)
    assert [name for name, data in found.items() if b"simulated" not in data.lower()] == [
        "tables.xlsx"
    ]
    assert all(
        sheet.simulated.all()
        for sheet in pd.read_excel(io.BytesIO(found["tables.xlsx"]), None).values()
    )
    tables = {
        name: table(data)
        for name, data in found.items()
        if name.endswith(".csv") and name != "codebook.csv"
    }
    name = "transcripts_possibly_identifying.jsonl"
    tables[name] = pd.read_json(io.BytesIO(found[name]), lines=True)
    assert len(tables[name]) == Turn.objects.count() > 0
    explained = table(found["codebook.csv"]).query("meaning != ''")
    columns = {(name, column) for name, rows in tables.items() for column in rows}
    assert set(zip(explained.file, explained.column, strict=True)) == columns
    assert set(Answer.objects.values_list("question", flat=True)) <= set(
        tables["questions.csv"].question
    )


def test_what_participants_typed_is_only_in_the_marked_files_and_their_ids_are_nowhere(no_figures):
    study = simulate(participants=6)
    person = study.participants.filter(finished_at__isnull=False, withdrawn_at=None).first()
    study.participants.filter(pk=person.pk).update(
        prolific_id="secret-id", guardian="secret-parent"
    )
    person.trials.update(final_draft="I am Zhang")
    person.answers.update_or_create(
        task="analytical",
        question="Q26",
        defaults={"text": "=I am Zhang", "version": person.version},
    )
    Turn.objects.update(message="I am Zhang\u2028你好")
    DraftVersion.objects.update(text="=I am Zhang")
    Note.objects.update(quote="Zhang", hint="Is Zhang right?", help=["Zhang"])
    Setup.objects.update(desk=["plan"])
    DraftPlan.objects.create(conversation=person.trials.first().conversation, claim="=I am Zhang")
    found = files(export.build(study))
    assert table(found["plans_possibly_identifying.csv"]).plan_text[0] == "'=I am Zhang"
    assert set(table(found["draft_versions_possibly_identifying.csv"]).draft_text) == {
        "'=I am Zhang"
    }
    found |= {f"xlsx/{name}": data for name, data in files(found["tables.xlsx"]).items()}
    assert {name for name, data in found.items() if b"Zhang" in data} == {
        n for n in found if "identifying" in n
    }
    assert not [
        name
        for name, data in found.items()
        if b"secret-" in data or str(person.pk).encode() in data
    ]
    assert "'=I am Zhang" in list(table(found["comments_possibly_identifying.csv"]).text)
    lines = found["transcripts_possibly_identifying.jsonl"].decode().splitlines()
    assert {json.loads(line)["message"] for line in lines} == {"I am Zhang\u2028你好"}


def test_versions_notes_and_actions_are_exported_for_those_who_count(no_figures):
    study = simulate(participants=6)
    person, excluded, pilot, gone = study.participants.filter(
        finished_at__isnull=False, withdrawn_at=None
    )[:4]
    study.participants.filter(pk=excluded.pk).update(finished_at=None)
    study.participants.filter(pk=pilot.pk).update(pilot=True)
    erasure.withdraw(gone)
    trial = person.trials.exclude(condition="").last()
    version = trial.conversation.versions.create(
        number=2, text="He go home", score=3, slips={"Verb": 1}
    )
    note = version.notes.create(
        kind="language", title="Verb", start=3, end=5, quote="go", rank=7, status="done"
    )
    note.actions.create(action="done", created_at=version.created_at + timedelta(seconds=12))
    check = LanguageCheck.objects.create(conversation=trial.conversation, text="He go")
    unsent = check.notes.create(kind="language", title="Tense", start=3, end=5, quote="go", rank=0)
    unsent.actions.create(action="help")
    trial.conversation.turns.update(outcome={"detector": "fitted"})
    found = files(export.build(study))
    assert table(found["checked_notes.csv"])[["slip", "actions"]].values.tolist() == [
        ["Tense", "help"]
    ]
    assert set(table(found["turns.csv"]).errors_arrived) == {"fitted", ""}
    unsent.delete()
    place = {
        "participant": person.pseudonym,
        "task": trial.task,
        "condition": trial.condition,
        "version": 1,
    }
    for name, model, path, expected in [
        ("draft_versions", DraftVersion, "", {"words": 3, "slips": 1, "tutor_score": "3"}),
        (
            "notes",
            Note,
            "version__",
            {"note": 1, "slip": "Verb", "start": 3, "end": 5, "note_status": "done"},
        ),
        (
            "note_actions",
            NoteAction,
            "note__version__",
            {"note": 1, "action": "done", "seconds": 12},
        ),
    ]:
        rows = table(found[f"{name}.csv"])
        assert (
            len(rows) == model.objects.exclude(**{f"{path}conversation__owner": pilot.user}).count()
        )
        assert not {pilot.pseudonym, gone.pseudonym} & set(rows.participant)
        assert set(rows.excluded[rows.participant == excluded.pseudonym]) == {True}
        assert rows.query("draft_version == 2")[[*place, *expected]].to_dict("records") == [
            place | expected
        ]


def test_an_export_that_somebody_withdrew_from_meanwhile_is_made_again(no_figures):
    study = simulate(participants=6)
    person = study.participants.filter(finished_at__isnull=False, withdrawn_at=None).first()
    stored = export.build_and_store(
        study, lambda name: name == "methods.txt" and erasure.withdraw(person)
    )
    assert person.pseudonym not in set(
        table(files(stored.archive)["answers_everyone.csv"]).participant
    )
    assert study.exports.count() == 1


@pytest.mark.parametrize("layout", ["within", "between"])
def test_a_researcher_downloads_even_an_empty_study(client, researcher, layout):
    study = create_study(paper_design(layout=layout), researcher)
    client.force_login(researcher)
    url = reverse("survey:export", args=[study.name])
    found = files(client.post(url, follow=True).content)
    assert found["methods.txt"].startswith(b"PROVISIONAL")
    assert f"{layout} subjects".encode() in found["methods.txt"]
    assert reverse("survey:export_download", args=[study.name]) in client.get(url).text


def test_another_researcher_gets_no_export(client, researcher, owner):
    study = create_study(paper_design(), owner)
    study.exports.create(archive=b"zip")
    client.force_login(researcher)
    assert client.post(reverse("survey:export", args=[study.name])).status_code == 404
    assert client.get(reverse("survey:export_download", args=[study.name])).status_code == 404


def test_the_command_names_the_studies_when_it_finds_none(tmp_path):
    study = create_study(paper_design(), None)
    with pytest.raises(CommandError, match=study.name):
        run("export", "typo", "--out", tmp_path)


@pytest.mark.sqlite_is_enough
def test_the_command_names_what_is_left_of_an_earlier_export(tmp_path, no_figures):
    for name in ("codebook.csv", "waves.csv"):
        (tmp_path / name).write_text("earlier")
    study, notes = create_study(paper_design(), None), StringIO()
    call_command("export", study.name, "--out", tmp_path, stdout=StringIO(), stderr=notes)
    assert notes.getvalue().endswith("are not of this export: waves.csv.\n")
