"""A researcher makes questionnaires on the design's pages."""

import io
from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from survey.editing.questionnaires.table import read_items, write_items
from survey.studies import study_file
from survey.studies.versions import create_study, pending_changes
from tests.support.designer import design_of, edit, move, url
from tests.support.participant_kit import make_study, short_design
from tests.support.questionnaire_kit import feelings, scale
from tutor.lib.saved_files import BadFile
from tutor.lib.tables import BadTable

SAMPLE = Path(settings.STATICFILES_DIRS[0], "survey/sample_questionnaire.csv").read_bytes()
HEADER = "id,question,type,min,max,options,reversed,subscale\n"


class Page:
    """One open page, which keeps what a browser would between sends."""

    def __init__(self, client, address):
        self.client, self.address = client, address
        self.response = client.get(address)

    def send(self, **changes):
        """The problems that the page then lists."""
        context = self.response.context
        typed = {field.name: field.value() for field in context["form"]}
        hidden = {name: context.get(name) for name in ("seen", "previewed")}
        values = (typed | hidden | changes).items()
        sent = {name: value for name, value in values if value is not None and value is not False}
        for name in ("options", "subscales"):
            if isinstance(sent.get(name), list):
                sent[name] = "\n".join(sent[name])
        self.response = self.client.post(self.address, sent, follow=True)
        errors = self.response.context["form"].errors
        return " ".join(error for errors in errors.values() for error in errors)


@pytest.fixture
def study(client, researcher):
    client.force_login(researcher)
    return create_study(short_design(questionnaires=[feelings("start")]), researcher)


def items_of(study):
    return design_of(study).questionnaires[-1].items


def test_a_questionnaire_is_made_item_by_item(client, study):
    adding = Page(client, url("questionnaires", study))
    assert "cannot be empty" in adding.send(instructions="Think of today.")
    assert adding.send(title="Feelings", asked=["start", "end"]) == ""
    own = design_of(study).questionnaires[1]
    assert (own.key, own.instructions, own.asked) == (
        "feelings_2",
        "Think of today.",
        ["start", "end"],
    )

    page = Page(client, url("new_questionnaire_item", study, own.key))
    first = {"text": "I am calm.", "lowest": 0, "options": "No\n-\nYes", "subscales": "Calm"}
    assert "6 points and 3 labels" in page.send(**first)
    assert "I am calm." in page.response.text
    assert page.send(highest=2, another="") == ""
    assert page.send(text="I worry.", reversed=True, position=1) == ""
    assert [(item.id, item.reversed, item.labels, item.subscales) for item in items_of(study)] == [
        ("Q2", True, {0: "No", 1: "", 2: "Yes"}, ["Calm"]),
        ("Q1", False, {0: "No", 1: "", 2: "Yes"}, ["Calm"]),
    ]
    assert "used twice" in Page(client, url("questionnaire_item", study, own.key, "Q2")).send(
        id="q1"
    )
    assert Page(client, url("questionnaire_item", study, own.key, "Q2")).send(remove="") == ""
    assert [item.id for item in items_of(study)] == ["Q1"]
    assert Page(client, url("questionnaire", study, own.key)).send(remove="") == ""
    assert design_of(study).questionnaires == [feelings("start")]


def test_an_uploaded_table_is_previewed_and_then_saved(client, study):
    page = Page(client, url("questionnaire_table", study, "feelings"))
    assert page.send(file=SimpleUploadedFile("mine.csv", SAMPLE), save="") == ""
    assert "Preview: 8 items" in page.response.text
    assert "Every row and column is used." in page.response.text
    assert items_of(study) == feelings().items
    assert page.send(save="") == ""
    items = items_of(study)
    assert [item.kind for item in items] == [*["scale"] * 4, "single", "multiple", "number", "text"]
    assert [item.id for item in items if item.reversed] == ["C3"]
    assert [item.required for item in items] == [True] * 5 + [False] * 3
    assert items[3].labels == dict.fromkeys(range(11), "") | {0: "Very easy", 10: "Very hard"}
    download = client.get(url("download_questionnaire", study, "feelings"))
    assert read_items(download.content).items == items


def test_a_bad_file_comes_back_with_its_row_and_can_be_mended(client, study):
    table = f'My scale\n\n{HEADER}A,One,scale,1,5,,,\n\nB,"Two, too",scale,1,15,,,\n'
    page = Page(client, url("questionnaire_table", study, "feelings"))
    problem = page.send(file=SimpleUploadedFile("mine.csv", table.encode()))
    assert problem.startswith("Row 6, column max: A scale has 2 to 11 points")
    assert page.send() == problem
    mended = page.response.context["form"]["pasted"].value().replace("15", "7")
    assert page.send(pasted=mended) == page.send(save="") == ""
    assert [(item.text, item.highest) for item in items_of(study)] == [("One", 5), ("Two, too", 7)]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("B,Two,slider,,,,,", "column type: “slider” is no type"),
        ("B,,text,,,,,", "column question: The question cannot be empty"),
        ("a,Two,text,,,,,", "column id: The id 'a' is used twice"),
        ("B,Two,scale,2,6,,,", "column min: A scale starts from 0 or 1"),
        ("B,Two,scale,1,1,,,", "column max: A scale has 2 to 11 points"),
        ("B,Two,scale,0,11,,,", "column max: A scale has 2 to 11 points"),
        ("B,Two,scale,1,5,a|b|c,,", "column options: The scale has 5 points and 3 labels"),
        ("B,Two,scale,1,7,,,calm", "column subscale: The items of “calm” must have the same"),
        ("B,Two,scale,1,5,,maybe,", "column reversed: Write yes or no"),
        ("B,Two,single,,,Yes / No,,", "column options: A choice needs 2 to 300 options. Put |"),
        ("B,Two,number,5,1,,,", "column max: The highest value must be above"),
        ('B,Two,number,0,"1,500",,,', "column max: “1,500” is not a plain number"),
        ("B,Two,number,,,,yes,", "column reversed: Only a scale can be reversed"),
        ("B,Two,text,1,5,,,", "column min: Only a scale or a number"),
    ],
)
def test_a_bad_row_is_named(row, problem):
    with pytest.raises(BadTable) as refusal:
        read_items(f"{HEADER}A,One,scale,1,5,,,Calm\n{row}\n".encode())
    assert str(refusal.value).startswith(f"Row 3, {problem}")


def test_a_workbook_with_its_own_headings_says_what_was_left_out():
    book, data = Workbook(), io.BytesIO()
    book.active.append(["Our scale"])
    book.active.append(["Source", "TYPE", " Statement ", "Item", "Labels", "Reverse-scored"])
    book.active.append(["ours", "Likert", "I am\ncalm.", 1, "No\nA bit\nYes", True])
    book.active.append(["See the manual."])
    book.active.append([None, "Free text", "Why?"])
    book.save(data)
    reading = read_items(data.getvalue())
    calm = scale(
        "1",
        text="I am calm.",
        highest=3,
        options=["No", "A bit", "Yes"],
        reversed=True,
        subscales=[],
    )
    assert reading.items[0] == calm
    assert reading.notices == [
        "Rows above the header, which were left out: 1.",
        "Columns that were left out: “Source”.",
        "Rows with no item, which were left out: 4.",
        "Rows with no id, which were given one: 5.",
    ]


def test_limits_can_be_written_as_spreadsheets_write_them():
    (item,) = read_items(b"question;type;min;max\nHow long?;number;-0,5;1,5E+03\n").items
    assert item.limits == "from -0.5 to 1500"


def test_a_download_guards_formulas_and_reads_back():
    items = [scale("A", text="=1+1", highest=3, options=["", "-", ""]), *feelings().items[3:]]
    assert b"'=1+1" in write_items(items)
    assert read_items(write_items(items)).items == items


def test_a_colleagues_edit_is_never_undone_unseen(client, study):
    address = url("questionnaire_item", study, "feelings", "A")
    mine, other = (
        Page(client, address),
        Page(client, url("questionnaire_item", study, "feelings", "B")),
    )
    assert Page(client, address).send(text="Theirs.") == other.send(text="Another.") == ""
    assert "Enter a number" in mine.send(text="Mine.", highest="five")
    assert "someone changed this" in mine.send(highest=5)
    assert mine.send() == edit(client, study, "basics", {"title": "New"}) == ""
    assert [item.text for item in items_of(study)[:2]] == ["Mine.", "Another."]


def test_an_open_study_takes_only_comparable_edits(client, researcher):
    client.force_login(researcher)
    study = make_study(short_design(questionnaires=[feelings("start")]), owner=researcher)
    item = url("questionnaire_item", study, "feelings", "hours")
    heading = url("questionnaire", study, "feelings")
    assert "limits of item hours" in Page(client, item).send(highest=12)
    assert "cannot be removed" in Page(client, item).send(remove="")
    assert "cannot be removed" in Page(client, heading).send(remove="")
    assert "No point" in Page(client, heading).send(asked=["end"])
    assert Page(client, item).send(text="How many hours?") == ""
    study.refresh_from_db()
    assert [change.what for change in pending_changes(study)] == [
        "Questionnaire feelings, item hours"
    ]


def test_the_items_of_the_primary_outcome_are_fixed_with_the_plan(client, researcher):
    client.force_login(researcher)
    design = short_design("between", questionnaires=[feelings("end")])
    study = create_study(design, researcher)
    assert edit(client, study, "plan", {"plan.outcome": "questionnaire:feelings:calm"}) == ""
    assert "The plan names" in Page(client, url("questionnaire", study, "feelings")).send(remove="")
    study = make_study(design_of(study), owner=researcher)
    item = Page(client, url("questionnaire_item", study, "feelings", "B"))
    assert "The plan was fixed" in item.send(reversed=False)


def test_a_study_cannot_start_with_a_questionnaire_that_is_empty_or_never_asked(
    client, study, fake
):
    Page(client, url("questionnaires", study)).send(title="Later")
    page = move(client, study, "pilot")
    assert study.status == "draft"
    assert "“Later” has no items" in page and "“Later” is never asked" in page


def test_the_ethics_pack_and_the_study_file_hold_the_items(client, study):
    pack = client.get(url("ethics", study)).text
    assert "Statement A." in pack and "1 Never / 5 Always" in pack and "Pen / Phone / PC" in pack
    assert "Your answers are saved as you give them." in pack and "No answer" in pack
    file = study_file.write(study)
    assert study_file.read(file).design.questionnaires == [feelings("start")]
    with pytest.raises(BadFile, match="end:gone"):
        study_file.read(file.replace(b'"start"', b'"end:gone"'))
