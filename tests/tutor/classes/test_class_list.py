"""A class list, from the pasted text or the file to the pupils' first sign-in."""

from itertools import count

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from accounts.models import User
from tests.support.class_kit import Pupil, Room, text_of
from tests.support.form_kit import browser, forms_in
from tests.support.workbook_kit import workbook
from tutor.models import SentForm

pytestmark = pytest.mark.django_db
NAMES = ["Ana García", "Bo O'Neil", "Иван Петров"]
PLAIN = "\n".join(NAMES)
TWO_COLUMNS = "Ana,García\nBo,O'Neil\nИван,Петров"
SURNAME_FIRST = "García, Ana\nO'Neil, Bo\nПетров, Иван"
NUMBERED = "Name,Student ID\nAna García,0101\nBo O'Neil,0102\nИван Петров,0103"
EXPORTED = [
    ["Pupils"],
    ["Printed on 1 September"],
    [],
    ["No.", "Surname", "Forename", "Date of birth", "Admission number"],
    [1, "García", "Ana", "2012-03-04", 101],
    [2, "O'Neil", "Bo", "2012-05-06", 102],
    [3, "Петров", "Иван", "2012-07-08", 103],
    ["Total: 3"],
]


@pytest.fixture
def room():
    return Room()


def preview(room, content):
    if isinstance(content, bytes):
        return room.post("class_list", file=SimpleUploadedFile("list.csv", content))
    return room.post("class_list", pasted=content)


def confirmation(shown):
    """The preview's second form, with the ticks that it came with."""
    ticked = [each.listed.row for each in shown.context["matches"] if not each.listed.doubtful]
    return list(forms_in(shown))[-1][1] | {"row": ticked, "enrol": ""}


def enrol(room, content, **changes):
    return room.post("class_list", **confirmation(preview(room, content)) | changes)


def members(room, *fields):
    rows = room.school_class.memberships.order_by("id")
    return list(rows.values_list(*fields) if fields else rows.values_list("name", flat=True))


def signs_in(username, password):
    form = {"login": username, "password": password}
    return Client().post(reverse("account_login"), form).status_code == 302


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        TWO_COLUMNS,
        SURNAME_FIRST,
        "Name\n" + SURNAME_FIRST,
        "Class 7b\n\n" + PLAIN + "\n\nTotal: 3",
        "Pupils\n" + TWO_COLUMNS,
        "Ana García\nO'Neil, Bo\nИван  Петров ",
        "1. Ana Garci\u0301a\n2. Bo O'Neil\n3. Иван Петров",
        "First name,Last name\n" + TWO_COLUMNS,
        "Name,Surname\n" + TWO_COLUMNS,
        "Name, Vorname\n" + SURNAME_FIRST,
        "1\tGarcía, Ana\tF\n2\tO'Neil, Bo\tM\n3\tПетров, Иван\tM",
        "Ana;García;Student\nBo;O'Neil;Student\nИван;Петров;Student",
        'Student,ID,Section\n    Points Possible,,\n"García, Ana",71,7b\n"O\'Neil, Bo",72,7b\n'
        '"Петров, Иван",73,7b',
        NUMBERED + "\nTotal,306",
        NUMBERED.replace(",", ";").encode("utf-16"),
        workbook(Notes=[["Ask the office"]], Pupils=EXPORTED),
        workbook(Pupils=[[name] for name in SURNAME_FIRST.split("\n")]),
    ],
    ids=count(),
)
def test_a_list_gives_the_same_pupils_however_it_is_laid_out(room, content):
    enrol(room, content)
    usernames = ["ana.garcia", "bo.oneil", "ivan.petrov"]
    assert members(room, "name", "pupil__username") == list(zip(NAMES, usernames, strict=True))


def test_the_preview_names_all_that_is_left_out_and_changes_nothing(room):
    Pupil(room, "Zoe")
    shown = text_of(preview(room, workbook(Notes=[["Ask the office"]], Pupils=EXPORTED)))
    for notice in (
        "Only “Pupils” was read, and not “Notes”.",
        "Rows above the header, which were left out: 1, 2.",
        "Rows with no name, which were left out: 8.",
        "which were left out: “No.”, “Date of birth”.",
        "not on the list, and they stay: Zoe.",
        "3 new pupils",
    ):
        assert notice in shown
    assert members(room) == ["Zoe"]


def test_the_teacher_has_the_last_word_on_columns_and_rows(room):
    shown = preview(room, "Class 7b\nGarcía,Ana\nO'Neil,Bo\nLi,Wei")
    assert "1 row does not look like a pupil" in text_of(shown)
    swapped = room.post("class_list", previewed=shown.context["previewed"], name=1, surname=0)
    room.post("class_list", **confirmation(swapped) | {"row": [2, 3]})
    assert members(room) == NAMES[:2]


def test_names_in_other_scripts_and_markup_stay_text(room):
    sheet = enrol(room, "姓,名\n王,伟\nالحسن,محمد\n<b>Li</b>,=Bo\n,Sukarno")
    assert members(room) == ["王 伟", "محمد الحسن", "=Bo <b>Li</b>", "Sukarno"]
    assert "<b>Li" not in sheet.text and "wang.wei" in sheet.text


def test_sending_it_again_makes_only_the_newcomers_and_counts_namesakes(room):
    Pupil(room, "Sam")
    enrol(room, "Wei Wang\nsam\nWei Wang")
    before = members(room, "pupil__username", "pupil__password")
    assert [username for username, _ in before] == ["sam", "wei.wang", "wei.wang2"]
    assert enrol(room, "Wang, Wei\nWEI WANG").status_code == 302
    assert "Another pupil has this name" in text_of(preview(room, "Wei Wang\n" * 3))
    assert len(enrol(room, "Wei Wang\n" * 3).context["sign_ins"]) == 1
    assert members(room, "pupil__username", "pupil__password")[:3] == before


def test_a_number_tells_a_namesake_from_a_pupil_whose_name_changed(room):
    enrol(room, PLAIN)
    enrol(room, NUMBERED)
    enrol(room, "Name,ID\nAna García López,101.0\nBo O'Neil,200\nBo O'Neil,200")
    numbered = [*zip(NAMES, ["0101", "0102", "0103"], strict=True), ("Bo O'Neil", "200")]
    assert members(room, "name", "pupil_number") == numbered
    assert "in this class it is Ana García’s" in text_of(preview(room, "Name,ID\nKim Lee,101"))


def test_an_admission_number_is_kept(room):
    enrol(room, "Adm No;Legal Surname;Legal Forename\n004214;Khan;Ali\n004215;Khan;Ali")
    assert members(room, "name", "pupil_number") == [("Ali Khan", "004214"), ("Ali Khan", "004215")]


def test_a_column_that_only_counts_the_rows_is_no_pupil_number(room):
    enrol(room, "No.,Name\n1,Bo Li\n2,Kim Lee")
    enrol(room, "No.,Name\n1,Ana Li\n2,Bo Li\n3,Kim Lee")
    assert members(room) == ["Bo Li", "Kim Lee", "Ana Li"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (NUMBERED + "\n,0104", "Row 5 has no name"),
        (NUMBERED + "\nKim Lee,102", "Rows 3 and 5 give the number 102 to two pupils"),
        (NUMBERED + "\nLee, Kim,0104", "Row 5 has more cells than the header"),
        (PLAIN + "\n" + "Kim " * 30, "The name in row 4 has 119 characters"),
        (PLAIN + '\n"Kim Lee', "Row 4 opens a quote"),
        ("101\n102", "No column of the list holds names. Row 1"),
        ("First name,Surname", "a header but no pupils"),
        ("Ana Li\n" * 901, "more than 900 rows"),
        (b"\xd0\xcf\x11\xe0 and so on", "old Excel file"),
        (",,\n,,", "The list is empty"),
        (" \n", "Please paste a list"),
    ],
    ids=count(),
)
def test_a_bad_list_gets_a_message_and_no_way_on(room, content, problem):
    shown = text_of(preview(room, content))
    assert problem in shown and "Make the accounts" not in shown


def test_a_list_that_overfills_the_class_makes_nobody(room, monkeypatch):
    monkeypatch.setattr("tutor.classes.people.enrolling.MOST_PUPILS", 2)
    assert "no room from row 3" in text_of(enrol(room, PLAIN))
    assert User.objects.count() == 1


def test_passwords_are_hashed_cheaply_until_they_are_used_and_kept_nowhere(room, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    room.client = browser(room.teacher)
    page = room.client.get(room.url("class_list"))
    shown = room.post("class_list", **list(forms_in(page))[-1][1], pasted=PLAIN)
    sheet = room.post("class_list", **confirmation(shown))
    password = sheet.context["sign_ins"][0].password
    assert password in room.post("class_list", **confirmation(shown)).text  # a reload
    assert password not in str([*User.objects.values(), *SentForm.objects.values()])
    assert "$2000$" in User.objects.get(username="ana.garcia").password
    assert signs_in("ana.garcia", password)
    assert (
        f"${PBKDF2PasswordHasher.iterations}$" in User.objects.get(username="ana.garcia").password
    )


def test_a_new_sheet_is_only_for_those_who_never_signed_in(room):
    ana, bo, _ = enrol(room, PLAIN).context["sign_ins"]
    assert signs_in("ana.garcia", ana.password)
    User.objects.filter(username="ivan.petrov").update(is_teacher=True)
    assert "1 pupil has never signed in" in room.read("class_list")
    (again,) = room.post("new_sign_ins").context["sign_ins"]
    assert not signs_in("bo.oneil", bo.password) and signs_in("bo.oneil", again.password)
    assert signs_in("ana.garcia", ana.password)
