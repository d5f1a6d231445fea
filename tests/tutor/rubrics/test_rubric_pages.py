"""A teacher keeps rubrics, and a learner writes to one."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.support.class_kit import Pupil, Room, signed_in, text_of
from tests.support.form_kit import forms_in
from tests.support.pipeline_kit import sent
from tests.support.revision_kit import SECOND, Writer, run
from tests.support.rubric_kit import HEADER, ROWS, answer, as_csv, table_of, tied
from tests.support.site import PASSWORD
from tutor.models import RubricVersion
from tutor.models.rubric import rubric_table, rubrics_for, store_rubric
from tutor.operating.retention import delete_due
from tutor.rubrics import versions

FIELDS = {"name": "Story", "0-name": "Plot", "0-weight": "2", "0-trait": ""} | {
    "0-0-score": "0-4",
    "0-1-score": "5",
    "0-1-label": "Good",
    "0-1-descriptor": "It surprises",
}


@pytest.fixture
def teacher(researcher):
    return signed_in(researcher)


def edit(teacher, version, base=None, **changes):
    address = reverse("rubrics:edit", args=[version.family])
    return teacher.post(address, FIELDS | {"base": base or version.key} | changes, follow=True)


def test_an_upload_is_previewed_and_only_then_saved(teacher, researcher):
    rows = [[*HEADER, "Notes"], ["<img src=x>", *ROWS[0][1:], "Mine"]]
    file = SimpleUploadedFile("Year_9.csv", as_csv(rows))
    preview = teacher.post(reverse("rubrics:upload"), {"file": file})
    assert "column F (“Notes”)" in text_of(preview) and "<img src=x>" not in preview.text
    assert 'value="Year 9"' in preview.text and not RubricVersion.objects.exists()
    action, hidden = forms_in(preview)[-1]
    assert "Thin support</textarea>" in teacher.post(action, hidden | {"edit": "1"}).text
    saved = teacher.post(action, hidden | {"name": "Essay"}, follow=True)
    assert "Excellent (4)" in text_of(saved) and "<img src=x>" not in saved.text
    assert researcher.rubrics.get().table == table_of(rows)


def test_bad_pasted_cells_are_kept_with_the_message(teacher):
    cells = as_csv([HEADER, ROWS[0], ROWS[0]], "\t").decode()
    page = text_of(teacher.post(reverse("rubrics:upload"), {"cells": cells}))
    assert "Row 3: “Content” is in row 2 too." in page and "Thin support" in page
    assert not RubricVersion.objects.exists()


def test_the_editor_loses_nothing_while_it_adds_or_refuses(teacher, researcher):
    new = reverse("rubrics:new")
    assert "Does its job fully" in teacher.get(f"{new}?from=email").text
    added = teacher.post(new, FIELDS | {"change": "add"}).text
    assert "It surprises" in added and 'name="1-name" value="" autofocus' in added
    refused = text_of(teacher.post(new, FIELDS | {"0-0-score": "low"}))
    assert "Criterion 1: “low” is not a score." in refused and "It surprises" in refused
    assert not RubricVersion.objects.exists()
    teacher.post(new, FIELDS | {"0-trait": "cohesion"})
    [plot] = researcher.rubrics.get().table.criteria
    assert [level.heading for level in plot.levels] == ["Good (5)", "0–4"]
    assert (plot.weight, plot.trait) == (2, "cohesion")


def test_a_used_rubric_is_frozen_and_a_change_is_a_new_version(teacher, researcher):
    edit(teacher, store_rubric(researcher, table_of()))
    [(key, name), *_] = rubrics_for(researcher)
    assert name == "Story"
    researcher.classes.create(name="7b").tasks.create(title="Zoos", rubric=key)
    used = RubricVersion.objects.get(key=key)
    page = text_of(edit(teacher, used, name="Tale"))
    assert "Tale (version 2)" in page and "Version 1, of" in page
    assert rubric_table(key).name == "Story"
    assert "changed in another tab" in text_of(edit(teacher, used, name="Late"))
    teacher.post(reverse("rubrics:delete", args=[used.family]))
    assert "no rubric of your own" in text_of(teacher.get(reverse("rubrics:rubrics")))
    delete_due()
    assert list(RubricVersion.objects.all()) == [used]


def test_a_teacher_downloads_their_rubrics_and_only_those_in_use_outlast_them(
    teacher, researcher, owner
):
    used, _ = store_rubric(researcher, table_of()), store_rubric(researcher, tied())
    conversation = owner.conversations.create(rubric=used.key)
    assert len(teacher.get(reverse("survey:download_my_data")).json()["rubrics"]) == 2
    teacher.post(reverse("survey:my_data"), {"password": PASSWORD, "sure": "on"})
    assert list(RubricVersion.objects.values_list("key", "owner")) == [(used.key, None)]
    conversation.delete()
    assert delete_due()["rubrics"] == 1


@pytest.mark.django_db(transaction=True)
def test_a_learner_writes_to_a_teachers_rubric(fake, owner, researcher):
    version = store_rubric(researcher, table_of())
    writer = Writer(owner, rubric=version.key)
    assert "Each part leads on" in writer.http.get(f"/{writer.path}/").text
    fake.answers["assess"] = answer(4, 2, 3)
    assert "from 0 to 12" in writer.send(estimate=13).json()["error"]
    waiting = writer.send(estimate=11).json()
    versions.revise(version, table_of([HEADER, ROWS[0]]))  # while the turn waits
    run(waiting["id"])
    panels = writer.http.get(f"/api/{writer.path}/").json()["turns"][0]["panels_html"]
    for words in ("<strong>9</strong> <span>out of 12", "Fair · 2 of 4", "2 points above"):
        assert words in panels
    fake.answers["assess"] = answer(4, 4, 3)
    writer.get_feedback(SECOND)
    assert writer.versions("score", "out_of") == [(9, 12), (11, 12)]
    assert "Score out of 12</dt><dd>9, then 11" in writer.page().text
    assert "11 out of 12" in text_of(writer.http.get(reverse("progress")))
    printed = writer.post(f"{writer.path}/printout", draft=SECOND).json()["html"]
    assert "Score: 11 out of 12" in printed and "Grammar: 3 out of 4 (Good). Reason 3." in printed
    assert Writer(owner).send(rubric=version.key).status_code == 400


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("show_scores", [True, False])
def test_an_assignment_shows_its_rubric_and_its_levels_only_with_its_scores(fake, show_scores):
    room = Room()
    task = room.set_task(rubric=store_rubric(room.teacher, table_of()).key)
    room.school_class.tasks.update(show_scores=show_scores)
    pupil = Pupil(room)
    writer = Writer(pupil.user, pupil.start(task))
    assert "Each part leads on" in writer.http.get(f"/{writer.path}/").text
    fake.answers["assess"] = answer(4, 2, 3)
    writer.get_feedback()
    assert "Reason 2." in sent(fake, "reply")
    assert ("2 out of 4" in sent(fake, "reply")) == show_scores
    assert ("2 of 4" in writer.http.get(f"/api/{writer.path}/").text) == show_scores
    assert ("9 of 12" in room.read("work", writer.conversation.id)) == show_scores


def test_the_page_says_who_proposes_a_level(fake, teacher, researcher, monkeypatch):
    address = reverse(
        "rubrics:rubric", args=[store_rubric(researcher, tied(Grammar="syntax")).family]
    )
    page = teacher.get(address).text
    assert "scorer proposes this level, from “Building sentences”" in page
    assert "The language scorer is off" in page and "too small" not in page
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    assert "too small to be believed" in teacher.get(address).text
