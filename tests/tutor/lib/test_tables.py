import io
import zipfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from tests.support.workbook_kit import workbook
from tutor.lib import sheets
from tutor.lib.spreadsheets import to_csv, to_xlsx
from tutor.lib.tables import BadTable, read_table

CLEAN = 'id,text\n007,"Café, ""NA""\nline two"\nNA,plain\n'
CELLS = [("007", 'Café, "NA"\nline two'), ("NA", "plain")]


def cells(data):
    table = read_table(data, ["id", "text"])
    return [(row.cells[table.find("id")], row.cells[table.find("text")]) for row in table.rows]


def zipped(name, content):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return data.getvalue()


SAVED = {
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")
    },
    "Windows line ends": CLEAN.replace("\n", "\r\n").encode(),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "semicolons": 'id;text\n007;"Café, ""NA""\nline two"\nNA;plain'.encode(),
    "tabs": 'id\ttext\n007\t"Café, ""NA""\nline two"\nNA\tplain'.encode(),
    "a sep line": 'sep=:\nid:text\n007:"Café, ""NA""\nline two"\nNA:plain'.encode(),
    "titles and empty rows": f"My essays; 2026\n\n{CLEAN},\n  \n".encode(),
    "other columns": ',TEXT ,x, Id\n, "Café, ""NA""\nline two",1,007\n,plain\xa0,2, NA'.encode(),
    "a repeated header": CLEAN.replace("NA,plain", "id,text\nNA,plain").encode(),
    "a workbook": workbook(
        notes=[["Read me"]],
        data=[["Title"], [], [None, "id", "text"], *([None, *r] for r in CELLS)],
    ),
    "a zip": zipped("Survey.csv", CLEAN),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way):
    assert cells(SAVED[way]) == CELLS


def test_rows_have_the_numbers_that_a_spreadsheet_shows():
    assert [row.number for row in read_table(f"Title\n\n{CLEAN}".encode(), ["id"]).rows] == [4, 5]


def test_a_comma_in_a_table_of_one_column_is_only_a_comma():
    assert read_table(b"text\nYes, I do; mostly\n", ["text"]).rows[0].cells == ["Yes, I do; mostly"]


def test_a_csv_that_was_saved_into_one_column_of_a_workbook_is_read():
    assert cells(workbook(data=[["id,text"], ["1,a"]])) == [("1", "a")]


REFUSED = {
    "empty": b"",
    "old Excel": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 rest",
    "not a text file": b"\x01\x02\x03 picture",
    "damaged": SAVED["a workbook"][:900],
    "neither CSV nor XLSX": zipped("content.xml", "<x/>"),
    "the columns id, text. It begins: name, essay": b"name,essay\na,b\n",
    "no rows": b"id,text\n",
    "Row 3 opens a quote": b'id,text\n1,a\n2,"b\n3,c\n',
    "Row 2 has more cells": b"id,text\n1,Yes, I do\n",
    "Two different columns": b"id,text,Text\n1,a,b\n",
    "“one”, “two”": workbook(one=[["id", "text"], [1, "a"]], two=[["id", "text"], [2, "b"]]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_broken_or_ambiguous_file_is_refused_with_the_cause(cause):
    with pytest.raises(BadTable, match=cause):
        cells(REFUSED[cause])


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MAX_BYTES", "larger than"), ("MAX_UNPACKED_BYTES", "unpacks to"), ("MAX_CELLS", "cells")],
)
def test_each_limit_of_size_is_kept(monkeypatch, limit, cause):
    monkeypatch.setattr(sheets, limit, 5)
    with pytest.raises(BadTable, match=cause):
        cells(SAVED["a workbook"])


TRICKY = pd.DataFrame(
    {
        "text": ["你好", "=1+1", 'a,"b"\nc', "@x", "bell\x07s"],
        "kappa": [-0.2, None, 1, 2, 3],
        "ok": [True] * 5,
    }
)


def test_a_csv_guards_text_against_formulas_but_not_numbers():
    data = to_csv(TRICKY)
    read = pd.read_csv(io.BytesIO(data))
    assert data.startswith(b"\xef\xbb\xbf")
    assert list(read.text) == ["你好", "'=1+1", 'a,"b"\nc', "'@x", "bell s"]
    assert (read.kappa[0], read.kappa.isna()[1], read.ok.dtype) == (-0.2, True, bool)


def test_a_workbook_holds_no_formula_and_no_cell_too_long_for_excel():
    book = load_workbook(
        io.BytesIO(to_xlsx({"a/b": TRICKY, "long": pd.DataFrame({"text": ["😀" * 20_000]})}))
    )
    assert [(cell.value, cell.data_type) for cell in (book["a b"]["A3"], book["a b"]["B2"])] == [
        ("=1+1", "s"),
        (-0.2, "n"),
    ]
    assert len(book["long"]["A2"].value.encode("utf-16-le")) <= 2 * 32_767
    assert book["long"]["A2"].value.endswith("too long for Excel]")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text("a1'\"=+-@,;#\n\t 你é").map(str.strip), min_size=1, max_size=5))
def test_we_read_our_own_files_back(texts):
    frame = pd.DataFrame({"id": "x", "text": texts})
    assert (
        cells(to_csv(frame)) == cells(to_xlsx({"sheet": frame})) == [("x", text) for text in texts]
    )


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1250", "Jiří Dvořák"),
        ("cp1252", "Iñaki Ibáñez"),
        ("cp1252", "José Muñoz / Jürgen Müller / João / Hélène"),
        ("cp1254", "Ayşe Yılmaz Çağlar"),
        ("cp1253", "Γιώργος"),
        ("cp874", "สมชาย ใจดี"),
    ],
)
@pytest.mark.parametrize("sentences", [1, 2000])
def test_a_name_in_a_local_code_page_is_read_and_the_guess_is_said(encoding, name, sentences):
    essay = " ".join(["I like my school."] * sentences)
    text = f"id,text\ns1,{essay}\n{name},{essay}\n"
    assert cells(text.encode(encoding)) == [("s1", essay), (name, essay)]
    assert "does not name its encoding" in read_table(text.encode(encoding), ["id"]).notices[0]
    assert not read_table(text.encode(), ["id"]).notices


@pytest.mark.parametrize(
    ("separator", "texts"),
    [
        ("\t", ['"Never give up, she says.', "No quotes.", 'He said "well done"']),
        ("\t", ['"Never give up, she says.', 'I am 60"']),
        ("\t", ['"Go," she said. "Now."', '"Open']),
        (";", ['"Go," she said. "Now."', "No quotes."]),
    ],
)
def test_quotes_in_a_file_that_quotes_nothing_are_text(separator, texts):
    lines = [separator.join(row) for row in [("id", "text"), *(("s", text) for text in texts)]]
    assert cells("\n".join(lines).encode()) == [("s", text) for text in texts]


def test_a_quoted_text_keeps_its_indented_paragraphs_and_may_have_spaces_after_it():
    assert cells(b'id\ttext\n1\t"One\n\tTwo"\n2\t"a\n""b""" \n') == [
        ("1", "One\n\tTwo"),
        ("2", 'a\n"b"'),
    ]


def test_what_else_a_file_holds_is_named():
    assert read_table(SAVED["a workbook"], ["id"]).notices == [
        "Only “data” was read, and not “notes”.",
        "Rows above the header, which were left out: 1.",
    ]
    assert (
        "fewer cells than the header: 2, 3."
        in read_table(b"id\ttext\tmark\n1\tOne\nTwo\t3\n", ["id"]).notices[0]
    )
