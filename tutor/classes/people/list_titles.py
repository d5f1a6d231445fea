"""What schools' systems call the columns of a class list.

These only make the first guess. The teacher sees it in the preview, and can choose other columns.
"""

from tutor.lib.tables import fold


def _titles(text: str) -> list[str]:
    return [fold(title) for title in text.split(",")]


# In each, the title to prefer comes first.
FULL_NAME = _titles(
    "full name, student name, pupil name, learner name, name of student, name of pupil, name,"
    "names, student, students, pupil, pupils, learner, learners, sortable name, display name,"
    "last name first name, surname first name, surname forename, last first, name surname,"
    "nombre completo, apellidos y nombre, apellidos nombre, nombre y apellidos, alumno, alumno/a,"
    "estudiante, nome completo, aluno, nom prénom, nom et prénom, élève, schüler, ad soyad,"
    "adı soyadı, họ và tên, họ tên, ФИО, ПІБ, الاسم, اسم الطالب, 姓名, 氏名, 名前, 이름, 성명"
)
FIRST_NAME = _titles(
    "first name, firstname(s), forename, forenames, given name, given names, student first name,"
    "preferred forename, preferred name, legal forename, first, nombre, nombres, nome, prénom,"
    "vorname, voornaam, imię, adı, ad, tên, имя, الاسم الأول, 名"
)
SURNAME = _titles(
    "last name, surname, family name, student last name, preferred surname, legal surname, last,"
    "apellidos, apellido, primer apellido, sobrenome, cognome, nom, nom de famille, nachname,"
    "familienname, achternaam, nazwisko, soyadı, soyad, họ, фамилия, اسم العائلة, 姓"
)
NUMBER = _titles(
    "pupil number, student number, pupil no, student no, student id, pupil id, learner id,"
    "admission number, admission no, adno, upn, sis user id, id number, candidate number, id,"
    "adm no, admission, student code, roll number, roll no, number, no, nr, n°, número, matrícula,"
    "matricule, matrikelnummer, öğrenci no, 学号, 學號, 学籍番号, 학번"
)
_KINDS = (FULL_NAME, FIRST_NAME, SURNAME, NUMBER)


def columns_called(titles: list[str], header: list[str]) -> list[int]:
    folded = [fold(cell) for cell in header]
    return [folded.index(title) for title in titles if title in folded]


def kinds_named(cells: list[str]) -> int:
    """How much a row looks like a header: not at all, unless it has a title for names."""
    named = [bool(columns_called(titles, cells)) for titles in _KINDS]
    return sum(named) if any(named[:-1]) else 0
