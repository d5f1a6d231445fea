import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string
from django.test import Client
from django.urls import reverse
from django.utils.html import escape

from accounts.models import User
from survey.editing import rules
from survey.editing.fields import ITEMS
from survey.editing.forms import SECTIONS
from survey.editing.template import paper_design
from survey.models import Study
from survey.studies.versions import create_study
from survey.taking_part import enrolment, progress
from survey.urls import designing, running
from tests.support.designer import Editor, design_of, edit, move, url
from tutor.models import Conversation, Setup
from tutor.project.settings import TEMPLATES

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("fake")]


@pytest.fixture
def study(client, researcher):
    client.force_login(researcher)
    return create_study(paper_design(), researcher)


@pytest.fixture
def other():
    client = Client()
    client.force_login(User.objects.create_user("other", is_researcher=True))
    return client


@pytest.fixture
def colleague(client, study, other):
    client.post(url("invite", study), {"username": " Other "})
    return other


def load(client, data):
    return client.post(
        reverse("survey:load_study"), {"file": SimpleUploadedFile("study.json", data)}, follow=True
    )


@pytest.mark.parametrize("layout", ["within", "between"])
def test_a_new_study_is_ready_to_open(client, study, layout):
    client.post(reverse("survey:new_study"), {"title": "你好", "layout": layout})
    new = Study.objects.exclude(pk=study.pk).get()
    assert "The study is open" in move(client, new, "open")
    assert (new.versions.get().design.title, new.versions.get().design.layout) == ("你好", layout)


def test_a_learner_is_told_that_studies_are_for_researchers(client, owner):
    client.force_login(owner)
    assert "Studies are for researchers" in client.get(reverse("survey:studies")).text
    assert (
        client.post(reverse("survey:new_study"), {"title": "A", "layout": "within"}).status_code
        == 403
    )


@pytest.mark.parametrize("section", SECTIONS)
def test_saving_an_untouched_page_changes_nothing(client, study, section):
    assert not edit(client, study, section, {})
    assert design_of(study) == paper_design()


def test_a_question_can_be_added_moved_and_counted_toward_a_new_aspect(client, study):
    assert not edit(client, study, "aspects", {"aspects._new.name": "Kind words"})
    assert "No question counts toward it" in move(client, study, "open")
    new = {"comparison": "Which was kindest?", "statement": "It was kind.", "aspect": "kind_words"}
    changes = {f"questions._new.{name}": value for name, value in new.items()}
    assert not edit(
        client,
        study,
        "questions",
        changes | {"questions.Q3.remove": True, "questions.Q26.position": 1},
    )
    design = design_of(study)
    assert design.questionnaire.aspects["kind_words"] == ["Q28"]
    assert [question.id for question in design.questions[:2]] == ["Q26", "Q4"]


def test_tasks_can_be_added_locked_and_followed_by_an_unaided_one(client, study):
    new = {f"tasks._new.prompts.{n}": f"Line\r\n{n}" for n in (1, 2, 3)} | {
        "tasks._new.title": "信"
    }
    changes = {"tasks.anecdote.lock_first_draft": True, "unaided.prompt": "Write alone."}
    assert not edit(client, study, "tasks", new | changes)
    design = design_of(study)
    assert [(task.key, task.lock_first_draft) for task in design.tasks[1:]] == [
        ("anecdote", True),
        ("task", False),
    ]
    assert (design.tasks[2].prompts[2], design.unaided.prompt) == ("Line\n3", "Write alone.")


def test_the_largest_questionnaire_can_still_be_saved(client, study):
    design = paper_design()
    spare = range(100, 100 + ITEMS["questions"].most - len(design.questions))
    design.questions += [design.questions[0].model_copy(update={"id": f"Q{n}"}) for n in spare]
    assert not edit(
        client,
        create_study(design, study.owner),
        "questions",
        {"questions.Q100.comparison": "Which?"},
    )


@pytest.mark.parametrize(
    ("section", "changes", "problem"),
    [
        (
            "basics",
            {"title": "x" * 201},
            "Title: This has 201 characters. The most you can use is 200.",
        ),
        ("basics", {"completion_code": "https://a.test/?cc=C1"}, "Give only the code"),
        ("plan", {"plan.size": "many"}, "Planned number of participants: Enter a whole number."),
        ("plan", {"plan.primary_outcome": []}, "plan’s ratings: Choose at least one"),
        ("tasks", {"tasks._new.title": "Letter"}, "New task, Prompt 1: This cannot be empty."),
        ("tasks", {"tasks.anecdote.remove": True, "tasks.analytical.remove": True}, "at least one"),
        ("ratings", {"ratings.R1.remove": True}, "plan’s ratings: It names 'R1'"),
        ("background", {"background.Q2.remove": True}, "It must stay"),
        (
            "background",
            {"background.Q1.options": "One"},
            "Background question Q1, Options: Give 2 to",
        ),
        (
            "questions",
            {"questions.Q26.aspect": "intelligence"},
            "Question Q26, Aspect: Only a scored question",
        ),
    ],
)
@pytest.mark.sqlite_is_enough
def test_an_error_names_its_field_and_keeps_what_was_typed(
    client, study, section, changes, problem
):
    page = Editor(client, study, section)
    assert problem in page.save(changes)
    assert all(page.form[name].value() == value for name, value in changes.items())
    assert design_of(study) == paper_design()


def test_colleagues_who_edit_different_fields_keep_both_edits(client, study, colleague):
    mine, theirs = Editor(client, study, "ratings"), Editor(colleague, study, "ratings")
    assert not theirs.save(
        {"ratings.R1.statement": "Theirs.", "ratings._new.statement": "Their new one."}
    )
    assert not mine.save({"ratings.R2.statement": "Mine.", "ratings._new.statement": "My new one."})
    statements = [rating.statement for rating in design_of(study).ratings]
    assert statements[:2] + statements[3:] == ["Theirs.", "Mine.", "Their new one.", "My new one."]


@pytest.mark.parametrize(
    ("theirs", "warning"),
    [
        ({"questions.Q4.comparison": "Theirs?"}, "changed this to “Theirs?”"),
        ({"questions.Q4.remove": True}, "removed"),
    ],
)
def test_a_colleagues_edit_is_overwritten_only_after_a_warning(
    client, study, colleague, theirs, warning
):
    mine = Editor(client, study, "questions")
    edit(colleague, study, "questions", theirs)
    after_theirs = design_of(study)
    assert warning in mine.save({"questions.Q4.comparison": "Mine?"})
    assert design_of(study) == after_theirs
    assert not mine.save()
    assert [
        question.comparison for question in design_of(study).questions if question.id == "Q4"
    ] == ["Mine?"]


def test_an_edit_reaches_participants_only_as_a_new_version(client, study):
    move(client, study, "open")
    edit(client, study, "consent", {"consent": "New <words>."})
    early, _ = enrolment.join(study)
    assert "<ins>New &lt;words&gt;.</ins>" in move(client, study, "publish")
    late, _ = enrolment.join(study)
    assert (early.version.design.consent, late.version.design.consent) == (
        paper_design().consent,
        "New <words>.",
    )
    assert "Nothing has changed" in move(client, study, "publish")
    assert study.versions.count() == 2


def test_a_design_that_changed_after_it_was_shown_is_not_frozen(client, study, colleague):
    seen = client.get(url("move", study, "open")).context["seen"]
    edit(colleague, study, "plan", {"plan.size": 9})
    assert (
        "Someone changed the design"
        in client.post(url("move", study, "open"), {"seen": seen}, follow=True).text
    )
    assert not study.versions.exists()


@pytest.mark.parametrize(
    ("section", "changes"),
    [
        ("basics", {"layout": "between"}),
        ("tasks", {"tasks.anecdote.remove": True}),
        ("tasks", {"tasks.anecdote.rubric": "discussion"}),
        ("tasks", {"unaided.prompt": "Write."}),
        ("questions", {"questions.Q3.remove": True}),
    ],
)
def test_a_pilot_can_take_changes_that_an_open_study_refuses(client, study, section, changes):
    opened = create_study(paper_design(), study.owner)
    move(client, study, "pilot")
    move(client, opened, "open")
    assert not edit(client, study, section, changes)
    assert "could not be compared" in edit(client, opened, section, changes)


def test_a_closed_study_neither_changes_nor_opens_again(client, study):
    move(client, study, "open")
    move(client, study, "close")
    assert "closed" in edit(client, study, "plan", {"plan.size": 9})
    assert "cannot be done now" in move(client, study, "open")
    assert (study.status, design_of(study).plan.size) == ("closed", 60)


def test_the_overview_warns_when_the_server_has_another_model(client, study, monkeypatch):
    assert "but this server now has" not in move(client, study, "open")
    monkeypatch.setenv("TUTOR_MODEL", "a-newer-model")
    assert "but this server now has" in client.get(url("study", study)).text
    assert "but this server now has" not in move(client, study, "publish")


def test_a_study_does_not_open_without_a_model(client, study, monkeypatch):
    monkeypatch.setattr("survey.studies.versions.current_endpoint", lambda: None)
    assert "No model is ready" in move(client, study, "open")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_study_loads_as_a_draft_with_its_design_and_seed(client, study, other, encoding):
    move(client, study, "open")
    enrolment.join(study, "prolific123")
    text = client.get(url("save_study", study)).text
    assert "prolific123" not in text and json.loads(text)["versions"][0]["prompts"]["system"]
    assert (
        "has the model and prompts" in load(other, text.replace("\n", "\r\n").encode(encoding)).text
    )
    copy = Study.objects.get(owner__username="other")
    assert (copy.status, copy.seed, design_of(copy)) == ("draft", study.seed, design_of(study))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:900], "cut short"),
        (lambda text: "[1]", "not a study file"),
        (
            lambda text: text.replace('"format_version": 1', '"format_version": 2'),
            "newer MetaCrit Tutor",
        ),
        (lambda text: text.replace('"size": 60', '"size": "many"'), "design.plan.size"),
        (lambda text: text.replace('"size": 60', '"size": 60, "size": 6'), "given twice"),
        (lambda text: text.replace('"id": "Q4"', '"id": "Q3"'), "Q3 is used twice"),
        (
            lambda text: text.replace('"rubric": "anecdote"', '"rubric": "poem"'),
            "Task anecdote, Rubric",
        ),
        (lambda text: text.replace('"aspect": "intelligence"', '"aspect": "wit"'), "And 3 more"),
    ],
)
@pytest.mark.sqlite_is_enough
def test_a_damaged_file_is_refused_with_its_cause(client, study, damage, message):
    assert message in load(client, damage(client.get(url("save_study", study)).text).encode()).text
    assert Study.objects.count() == 1


@pytest.mark.parametrize("layout", ["within", "between"])
def test_the_ethics_pack_has_every_text_that_a_participant_can_meet(client, study, fake, layout):
    edit(client, study, "basics", {"layout": layout})
    edit(
        client,
        study,
        "tasks",
        {"tasks.anecdote.lock_first_draft": True, "unaided.prompt": "Write alone."},
    )
    edit(client, study, "consent", {"minors_allowed": True})
    pack, design = client.get(url("ethics", study)).text, design_of(study)
    unused = {
        "too_young",
        "alone",
        "draft_alone",
        *("wave", "test", "time_is_up", "waiting", "reminders"),
        "statements" if layout == "within" else "comparison",
    }
    for path in (TEMPLATES[0]["DIRS"][0] / "survey/taking_part/words").glob("*.html"):
        words = render_to_string(f"survey/taking_part/words/{path.name}", {"design": design})
        assert bool(words.strip() and words in pack) == (path.stem not in unused), path.name
    asked = [
        question.comparison if layout == "within" else question.statement
        for question in design.questions
    ]
    own = [
        *design.consent.split("\n\n"),
        design.debrief,
        *design.tasks[1].prompts,
        *asked,
        "Write alone.",
    ]
    assert all(escape(text) in pack for text in own)
    assert (
        "local emergency number" in pack
        and fake.env["TUTOR_MODEL"] in pack
        and not rules.faults(design)
    )


def test_other_researchers_see_nothing_until_invited_and_after_removal(client, study, other):
    move(client, study, "open")
    enrolment.join(study)
    values = {"name": study.name, "section": "plan", "move": "close", "pseudonym": "P001"}
    values |= {"arm_key": "metacrit", "prompt_name": "rule"}
    routes = [
        route
        for route in designing.urlpatterns + running.urlpatterns
        if "name" in route.pattern.converters
    ]
    pages = [
        reverse(f"survey:{r.name}", kwargs={key: values[key] for key in r.pattern.converters})
        for r in routes
    ]
    client.post(url("invite", study), {"username": "other"})
    assert {other.get(page).status_code for page in pages} == {200, 403, 405}
    assert other.post(url("delete_study", study), {"name": study.name}).status_code == 403
    client.post(url("remove_colleague", study), {"username": "other"})
    assert {other.post(page).status_code for page in pages} == {404}
    assert study.name not in other.get(reverse("survey:studies")).text


def test_only_a_researcher_can_be_invited(client, study, owner):
    assert (
        "No researcher has this username"
        in client.post(url("invite", study), {"username": "owner"}).text
    )
    assert not study.colleagues.exists()


def test_deleting_a_study_with_participants_needs_its_name_and_leaves_nothing(client, study):
    move(client, study, "open")
    person, _ = enrolment.join(study)
    while not Conversation.objects.exists():
        progress.advance(person, progress.step_of(person))
    assert "nothing was deleted" in client.post(url("delete_study", study), {"name": "yes"}).text
    client.post(url("delete_study", study), {"name": study.name})
    assert [model.objects.count() for model in (Study, Conversation, Setup, User)] == [0, 0, 0, 1]
